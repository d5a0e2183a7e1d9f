import { expect, test } from 'vitest'
import { delaunayEdges, MAX_LINKS, type Vector3 } from '../../overlay/index.js'
import { checkSettled, createSimulation, runMovement, sizeFor, wander } from '../../sim/index.js'
import { apart, bytesSentDuring, circle, errorOf, mean, populate, settle, sighting, stop, SEEDS } from './scenes.js'

test('in a crowd everyone sees everyone, mostly through others, and the near more exactly than the far', () => {
  const sim = createSimulation({ maxSpeed: 3.5 })
  const peers = populate(sim, 120, 33)
  const [near, far]: number[][] = [[], []]
  circle(sim, peers, 2)
  circle(sim, peers, 2, () => {
    for (const other of peers.slice(1)) {
      const distance = apart(peers[0].position, other.position)
      ;(distance < 8 ? near : distance > 20 ? far : []).push(errorOf(peers[0], other))
    }
  })
  expect(mean(near)).toBeLessThan(mean(far) / 2)
  expect(mean(far)).toBeLessThan(1)
  expect(Math.max(...peers.map(peer => peer.mostLinks))).toBeLessThanOrEqual(MAX_LINKS)
  stop(sim)
  sim.runFor(6000)
  expect(checkSettled(sim)).toEqual([])
})

test('a speaker inside a ring of 90 keeps to the cap, and is seen and heard by all', () => {
  const sim = createSimulation({ aoi: 1000, maxSpeed: 3 })
  const enclosing = Array.from({ length: 90 }, (_, i): Vector3 => [
    900 * Math.cos(i * 0.0698),
    0,
    900 * Math.sin(i * 0.0698)
  ])
  const [primary, ...listeners] = settle(sim, [[0, 0, 0], ...enclosing])
  sim.runFor(10_000)
  primary.overlay.sendToRange(primary.now, Uint8Array.of(1))
  sim.runFor(1000)
  expect(primary.mostLinks).toBeLessThanOrEqual(MAX_LINKS)
  expect(listeners.filter(peer => !sighting(peer, primary) || !sighting(primary, peer))).toEqual([])
  expect(listeners.map(peer => peer.deliveries.length)).toEqual(Array(90).fill(1))
})

test('a hub whose cell borders more peers than the cap keeps to it, and still reaches each', () => {
  const sim = createSimulation()
  const enclosing = Array.from({ length: 70 }, (_, i): Vector3 => [
    5000 * Math.cos(i * 0.08976),
    0,
    5000 * Math.sin(i * 0.08976)
  ])
  const [hub, ...rim] = settle(sim, [[0, 0, 0], ...enclosing])
  sim.runFor(20_000)
  const sites = sim.peers.map(peer => peer.overlay.neighbourhood().site)
  expect(delaunayEdges(sites).filter(([first]) => first === 0)).toHaveLength(70)
  for (const peer of rim) {
    hub.overlay.sendToPoint(hub.now, [peer.position[0], peer.position[2]], Uint8Array.of(1))
    peer.overlay.sendToPoint(peer.now, [0, 0], Uint8Array.of(2))
  }
  sim.runFor(5000)
  expect(hub.mostLinks).toBeLessThanOrEqual(MAX_LINKS)
  expect(sim.peers.map(peer => peer.deliveries.length)).toEqual([70, ...Array(70).fill(1)])
})

test('fifty who rush in on tight budgets form no islands', () => {
  const sim = createSimulation({ uploadBudget: 1500 })
  const peers = populate(sim, 50, 40)
  sim.runFor(60_000)
  expect(peers.map(peer => sim.look(peer).length)).toEqual(Array(50).fill(49))
})

test('an upload budget is kept, at the cost of the far before the near', () => {
  const run = (uploadBudget?: number) => {
    const sim = createSimulation({ maxSpeed: 3.5, uploadBudget })
    const peers = populate(sim, 40, 40)
    sim.runFor(20_000)
    circle(sim, peers, 8)
    const [near, far]: number[][] = [[], []]
    sim.startMeasuring()
    circle(sim, peers, 5, () => {
      for (const watcher of peers.slice(0, 5)) {
        for (const other of peers.slice(5)) {
          const distance = apart(watcher.position, other.position)
          ;(distance < 5 ? near : distance > 25 && distance < 45 ? far : []).push(errorOf(watcher, other))
        }
      }
    })
    return { near: mean(near), far: mean(far), bytes: sim.usage().bytesPerPeerSecond }
  }
  const [free, bound] = [run(), run(1500)]
  expect(free.bytes.mean).toBeGreaterThan(1800)
  // A little may be saved up, or borrowed.
  expect(bound.bytes.max).toBeLessThan(1500 * 1.1)
  expect(bound.far).toBeLessThan(3)
  expect(bound.near - free.near).toBeLessThan((bound.far - free.far) / 2)
})

test.each(SEEDS)('a crowd on a tight budget gives up links, and not sight of each other (seed %i)', seed => {
  const sim = createSimulation({ seed, maxSpeed: 3.5, uploadBudget: 1500 })
  const peers = populate(sim, 40, 25)
  sim.runFor(20_000)
  circle(sim, peers, 10)
  expect(mean(peers.map(peer => sim.look(peer).length))).toBeGreaterThan(0.99 * 39)
})

test('a slow uplink sheds old poses, so that what arrives stays recent', () => {
  const sim = createSimulation({ maxSpeed: 3.5 })
  const peers = populate(sim, 12, 10)
  const wanted = bytesSentDuring(peers[0], () => circle(sim, peers, 5)) / 5
  sim.setConditions({ uploadCap: wanted / 2 })
  const ages: number[] = []
  circle(sim, peers, 30, () => ages.push(...peers.slice(1).map(other => sighting(peers[0], other)?.ageMs ?? Infinity)))
  expect(mean(ages.slice(-500))).toBeLessThan(800)
  expect(Math.max(...ages)).toBeLessThan(3000)
})

test('a peer that is cut off from all who are nearer to another still sees it', () => {
  const sim = createSimulation({ maxSpeed: 3.5 })
  const hub = sim.add([25, 0, 10])
  const [subject, near, far, watcher] = (
    [
      [0, 0, 0],
      [45, 0, -3],
      [60, 0, 30],
      [35, 0, 0]
    ] satisfies Vector3[]
  ).map((position, i) => sim.add(position, { via: i === 0 || i === 2 ? hub : 'found' }))
  // Only `far` hears of the subject from upstream, but `near` has the subject in its cell.
  for (const [a, b] of [
    [watcher, subject],
    [watcher, hub],
    [near, subject],
    [near, hub],
    [far, subject]
  ])
    sim.block(a, b)
  for (const peer of [near, watcher]) peer.overlay.join(peer.now, [far.peerRecord])
  sim.runFor(30_000)
  expect(errorOf(watcher, subject)).toBeLessThan(0.02)
})

test('two Voronoi neighbours that cannot connect see each other through a third', () => {
  const sim = createSimulation({ maxSpeed: 3.5 })
  const third = sim.add([0, 0, 40])
  const [a, b] = [sim.add([-5, 0, 0], { via: third }), sim.add([5, 0, 0], { via: third })]
  sim.block(a, b)
  sim.runFor(5000)
  const errors: number[] = []
  circle(sim, [a, b], 20, () => errors.push(errorOf(a, b), errorOf(b, a)))
  expect(sighting(a, b)?.linked).toBe(false)
  expect(mean(errors)).toBeLessThan(0.4)
})

test.each(SEEDS)('a town on uplinks of 1.5 kB/s gets over its rush of joins, untold (seed %i)', seed => {
  const movement = wander({ peers: 50, durationSeconds: 50, speed: 3, size: sizeFor(50, 50), seed })
  const { consistency, drift } = runMovement(movement, {
    settings: { seed, maxSpeed: 3.5, uploadCap: 1500 },
    measureFrom: 40
  })
  expect(consistency.recall).toBeGreaterThan(0.995)
  expect(drift.mean).toBeLessThan(0.3)
})

test('lost packets are not taken for a full uplink', () => {
  const sim = createSimulation({ maxSpeed: 3.5, loss: 0.1 })
  const peers = populate(sim, 20, 60)
  const coarseness: number[] = []
  circle(sim, peers, 20, () => coarseness.push(...peers.map(peer => peer.overlay.stats.coarseness)))
  expect(mean(coarseness)).toBeLessThan(1.05)
})

test.each(SEEDS)(
  'a room where all are linked sends fewer heartbeats, and still drops the crashed in 6 s (seed %i)',
  seed => {
    const sim = createSimulation({ seed })
    const [crasher, ...rest] = populate(sim, 8, 20)
    sim.startMeasuring()
    for (let step = 0; step < 200; step++) {
      sim.runFor(100)
      expect(rest.filter(peer => !sighting(peer, crasher))).toEqual([])
    }
    expect(sim.usage().framesPerPeerSecond.mean).toBeLessThan(7 / 3)
    sim.crash(crasher)
    sim.runFor(6000)
    expect(rest.map(peer => sim.look(peer).length)).toEqual(Array(7).fill(6))
  }
)

test('over long delays, where a relay would show a runner too late, peers link to more of those in sight', () => {
  const linksAt = (delayMs: number) => {
    const sim = createSimulation({ maxSpeed: 6, latencyMs: [delayMs, delayMs] })
    const peers = populate(sim, 30, 30)
    sim.runFor(15_000)
    return mean(peers.map(peer => peer.overlay.stats.links))
  }
  expect(linksAt(100)).toBeGreaterThan(1.4 * linksAt(20))
})
