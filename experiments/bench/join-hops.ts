// How far a join travels in a settled world, with the DHT and without. Arguments are world sizes, in peers.
import { seededRandom, type Vector3 } from '../../overlay/index.js'
import { createSimulation, oneOf, sizeFor, mean, type SimulatedPeer, type Simulation } from '../../sim/index.js'

const JOINS = 100
const PATIENCE_MS = 60_000

/** For a Node peer and for a browser. Residents join through a near peer, so that no long link is left over. */
function measureJoins(peers: number, dht: boolean): string[] {
  const sim = createSimulation({ dht, maxSpeed: 3.5 })
  const random = seededRandom(peers)
  const side = sizeFor(peers, sim.settings.aoi)
  const anywhere = (): Vector3 => [side * random(), 0, side * random()]
  const town = [sim.add(anywhere())]
  while (town.length < peers) {
    const placed = town.filter(peer => peer.overlay.isPlaced).map(peer => ({ peer, at: peer.position }))
    for (let batch = Math.min(placed.length, peers - town.length); batch > 0; batch--) {
      const [x, , z] = anywhere()
      const away = (at: Vector3): number => (at[0] - x) ** 2 + (at[2] - z) ** 2
      town.push(sim.add([x, 0, z], { via: placed.reduce((a, b) => (away(b.at) < away(a.at) ? b : a)).peer }))
    }
    sim.runFor(2000)
  }
  sim.runFor(15_000)
  const addJoiner = (isBrowser: boolean): SimulatedPeer => sim.add(anywhere(), { via: oneOf(random, town), isBrowser })
  return [false, true].map(isBrowser => measure(sim, () => addJoiner(isBrowser)))
}

/** Joiners come in small groups and leave once placed, so that they are no short cut for each other. */
function measure(sim: Simulation, addJoiner: () => SimulatedPeer): string {
  const atOnce = Math.max(1, sim.peers.length / 200)
  const startedAt = new Map<SimulatedPeer, number>()
  const joins: Array<{ hops: number; seconds: number }> = []
  for (let started = 0; joins.length < JOINS; sim.runFor(20)) {
    for (; started < JOINS && startedAt.size < atOnce; started++) startedAt.set(addJoiner(), sim.now)
    for (const [joiner, since] of startedAt) {
      if (sim.now - since > PATIENCE_MS) throw new Error('a join did not finish')
      if (!joiner.overlay.isPlaced) continue
      joins.push({ hops: joiner.joinHops, seconds: (sim.now - since) / 1000 })
      startedAt.delete(joiner)
      sim.leave(joiner)
    }
  }
  const spread = (values: number[]): string => `${mean(values).toFixed(1)} (${Number(Math.max(...values).toFixed(1))})`
  return `${spread(joins.map(join => join.hops))} | ${spread(joins.map(join => join.seconds))}`
}

console.log('| peers | joiner | hops with the DHT | seconds | hops without | seconds |')
for (const peers of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 10_000]) {
  const [helped, unhelped] = [true, false].map(dht => measureJoins(peers, dht))
  for (const [i, joiner] of ['Node', 'browser'].entries()) {
    console.log(`| ${peers.toLocaleString('en')} | ${joiner} | ${helped[i]} | ${unhelped[i]} |`)
  }
}
