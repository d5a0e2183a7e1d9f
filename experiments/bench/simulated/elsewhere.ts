// What objects cost a peer that cannot see them: the same town twice, the second time with ten times as many.
import type { Vector3 } from '../../../src/world/index.js'
import { distance } from '../../../src/model/maths.js'
import {
  between,
  oneOf,
  streamFor,
  createSimulation,
  STEP_MS,
  ratesDuring,
  mean,
  type Random,
  type SimulatedPeer,
  type Simulation
} from '../../../sim/index.js'
import { AOI, MAX_SPEED, Walkers } from './walkers.js'

const SIDE = 6 * AOI
const IN_SIGHT = 100
const EDIT_EVERY_MS = 10_000
const ROOM = { position: [20, 5, 0] as Vector3, size: [20, 10, 20] as Vector3 }
const INSIDERS = 4

interface ElsewhereOptions {
  seed: number
  walkers: number
  seconds: number
  /** How many objects the watcher cannot see, and where: beyond so many radii, or in a container beside it. */
  hidden: number
  beyond: number | 'container'
  /** Nobody edits those. */
  areHiddenStill?: boolean
}

/** Bytes a second, sent and received, while objects are edited now and then. */
interface ElsewhereResult {
  /** Of a peer that stands in the middle. */
  watcher: number
  /** On keepers' streams, for the average peer: which peers hold replicas is a matter of chance. */
  keeping: number
}

export function watcherTraffic(options: ElsewhereOptions): ElsewhereResult {
  const { seed, walkers: count, seconds, hidden, beyond, areHiddenStill } = options
  const simulation = createSimulation({ seed, aoi: AOI, maxSpeed: MAX_SPEED, objects: {} })
  const watcher = simulation.add([0, 0, 0])
  const walkers = new Walkers(simulation, streamFor(seed, 'walkers'), SIDE)
  walkers.enter(count)
  const indoors = beyond === 'container'
  if (indoors) watcher.world.spawn(watcher.now, { ...ROOM, container: true, shape: 'none' })
  const insiders = Array.from({ length: indoors ? INSIDERS : 0 }, (_, i) => simulation.add([14 + 4 * i, 0, 3 * i - 4]))
  walkers.walk(10_000)

  const others = simulation.peers.filter(peer => peer !== watcher && !insiders.includes(peer))
  const isInRoom = (point: Vector3): boolean =>
    point.every((part, axis) => Math.abs(part - ROOM.position[axis]) <= ROOM.size[axis] / 2)
  const seen = new Things(
    streamFor(seed, 'seen'),
    others,
    IN_SIGHT,
    point => Math.hypot(...point) < AOI && !isInRoom(point)
  )
  const unseen = new Things(streamFor(seed, 'hidden'), indoors ? insiders : others, hidden, point =>
    indoors ? isInRoom(point) : Math.hypot(...point) > beyond * AOI
  )
  const edit = (): void => (areHiddenStill ? [seen] : [seen, unseen]).forEach(things => things.edit(simulation))
  walkers.walk(10_000, edit)
  const rates = ratesDuring(simulation, () => walkers.walk(1000 * seconds, edit))
  return { watcher: rates.sent[0] + rates.received[0], keeping: mean(rates.onStreams) }
}

class Things {
  private readonly all: Array<{ id: string; position: Vector3 }> = []
  private owed = 0

  constructor(
    private readonly random: Random,
    private readonly editors: readonly SimulatedPeer[],
    count: number,
    isAllowed: (point: Vector3) => boolean
  ) {
    while (this.all.length < count) {
      const position: Vector3 = [between(random, -SIDE / 2, SIDE / 2), 0.5, between(random, -SIDE / 2, SIDE / 2)]
      if (!isAllowed(position)) continue
      const [maker] = this.nearestTo(position)
      this.all.push({ position, id: maker.world.spawn(maker.now, { position, shared: true }) })
    }
  }

  edit({ now }: Simulation): void {
    for (this.owed += (this.all.length * STEP_MS) / EDIT_EVERY_MS; this.owed >= 1; this.owed--) {
      const { id, position } = oneOf(this.random, this.all)
      const editor = this.nearestTo(position).find(peer => peer.world.find(peer.now, id))
      editor?.world.set(editor.now, id, { props: { touched: now } })
    }
  }

  private nearestTo(position: Vector3): SimulatedPeer[] {
    return this.editors.toSorted((a, b) => distance(a.position, position) - distance(b.position, position))
  }
}
