// What changed land costs: three people work on one tile, and then a fourth comes.
import { seededRandom } from '../../../overlay/index.js'
import { createSimulation, type SimulatedPeer, type Simulation } from '../../../sim/index.js'
import { ignore } from '../../../src/async/signals.js'
import type { StrokeKind } from '../../../src/world/index.js'
import { Terrain } from '../../../src/world/terrain/terrain.js'

const SETTLE_MS = 20_000
const DAB_MS = 100
const PAINTS = ['#c2b280', '#4d7c0f', '#78716c']

function gather(seed: number): { sim: Simulation; people: SimulatedPeer[] } {
  const sim = createSimulation({ seed, aoi: 100, objects: {} })
  const people = [0, 1, 2].map(at => {
    const peer = sim.add([4 * at, 0, at ** 2])
    sim.runFor(2000)
    peer.world.useTerrain(peer.now, Terrain)
    return peer
  })
  return { sim, people }
}

interface Cost {
  layers: number
  /** All that a newcomer receives in 20 s. */
  newcomerBytes: number
  diskBytes: number
}

/** Strokes fall at random on a tile of 25 m. If they are mixed, one in five flattens and one paints. */
export function landCost(strokes: number, isMixed: boolean, seed: number): Cost {
  const [{ sim, people }, random] = [gather(seed), seededRandom(seed)]
  for (let count = 0; count < strokes; count++) {
    const peer = people[count % people.length]
    const brush = { position: [6 + 13 * random(), 0, 6 + 13 * random()], radius: 3 + 3 * random() }
    const kinds: Array<[StrokeKind, object]> = [
      ['flatten', brush],
      ['paint', { ...brush, color: PAINTS[count % people.length] }]
    ]
    const [kind, stroke] = (isMixed && kinds[count % 5]) || ['sculpt', { ...brush, by: random() - 0.5 }]
    peer.world.stroke(peer.now, kind, stroke, ignore)
    if (count % 10 === 9) sim.runFor(DAB_MS)
  }
  sim.runFor(SETTLE_MS)
  const diskBytes = people[0].world.keeping.stats.bytes
  const newcomer = sim.add([5, 0, 5])
  sim.runFor(SETTLE_MS)
  return { layers: newcomer.world.stats.held, newcomerBytes: newcomer.traffic.received, diskBytes }
}

/** Bytes a second that an onlooker receives while a brush of 6 m goes round the corner of four patches. */
export function heldBrushBytes(seed: number, seconds = 20): number {
  const { sim, people } = gather(seed)
  const [peer, , onlooker] = people
  const before = onlooker.traffic.received
  for (let ms = 0; ms < 1000 * seconds; ms += DAB_MS) {
    const position = [5 * Math.cos(ms / 1000), 0, 5 * Math.sin(ms / 1000)]
    peer.world.stroke(peer.now, 'sculpt', { position, radius: 6, by: 0.2, continues: true }, ignore)
    sim.runFor(DAB_MS)
  }
  return (onlooker.traffic.received - before) / seconds
}
