// How far a join travels in a settled world, with the DHT and without. Arguments are world sizes, in peers.
import { seededRandom } from '../dist/overlay/index.js'
import { createSimulation, sizeFor } from '../dist/sim/index.js'

const JOINS = 100
const PATIENCE_MS = 60_000

/** A standing town whose peers each joined through a near one, so that no link is left over from a long walk. */
function settledTown(/** @type {number} */ peers, /** @type {boolean} */ dht) {
  const sim = createSimulation({ dht, maxSpeed: 3.5 })
  const random = seededRandom(peers)
  const side = sizeFor(peers, sim.settings.aoi)
  /** @type {() => [number, number, number]} */
  const anywhere = () => [side * random(), 0, side * random()]
  const town = [sim.add(anywhere())]
  while (town.length < peers) {
    const placed = town.filter(peer => peer.overlay.isPlaced).map(peer => ({ peer, at: peer.position }))
    for (let batch = Math.min(placed.length, peers - town.length); batch > 0; batch--) {
      const [x, , z] = anywhere()
      const away = (/** @type {number[]} */ at) => (at[0] - x) ** 2 + (at[2] - z) ** 2
      town.push(sim.add([x, 0, z], { via: placed.reduce((a, b) => (away(b.at) < away(a.at) ? b : a)).peer }))
    }
    sim.runFor(2000)
  }
  sim.runFor(15_000)
  return { sim, anywhere, anyone: () => town[Math.floor(random() * peers)] }
}

/** Joiners come in small groups and leave once placed, so that they are no short cut for each other. */
function measure(/** @type {ReturnType<typeof settledTown>} */ world, /** @type {boolean} */ isBrowser) {
  const { sim, anywhere, anyone } = world
  const atOnce = Math.max(1, sim.peers.length / 200)
  const startedAt = new Map()
  const joins = []
  for (let started = 0; joins.length < JOINS; sim.runFor(20)) {
    for (; started < JOINS && startedAt.size < atOnce; started++) {
      startedAt.set(sim.add(anywhere(), { via: anyone(), isBrowser }), sim.now)
    }
    for (const [joiner, since] of startedAt) {
      if (sim.now - since > PATIENCE_MS) throw new Error('a join did not finish')
      if (!joiner.overlay.isPlaced) continue
      joins.push({ hops: joiner.joinHops, seconds: (sim.now - since) / 1000 })
      startedAt.delete(joiner)
      sim.leave(joiner)
    }
  }
  const spread = (/** @type {number[]} */ values) =>
    `${(values.reduce((a, b) => a + b) / JOINS).toFixed(1)} (${Number(Math.max(...values).toFixed(1))})`
  return `${spread(joins.map(join => join.hops))} | ${spread(joins.map(join => join.seconds))}`
}

console.log('| peers | joiner | hops with the DHT | seconds | hops without | seconds |')
for (const peers of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 10_000]) {
  const [helped, unhelped] = [true, false].map(dht => {
    const world = settledTown(peers, dht)
    return [false, true].map(isBrowser => measure(world, isBrowser))
  })
  for (const [i, joiner] of ['Node', 'browser'].entries()) {
    console.log(`| ${peers.toLocaleString('en')} | ${joiner} | ${helped[i]} | ${unhelped[i]} |`)
  }
}
