// An honest peer that is asked for too much waits, and is never blamed.
import { expect, test } from 'vitest'
import { TELEPORTS } from '../../overlay/guards/rates.js'
import { createOverlay, MAX_LINKS, MAX_PAYLOAD_BYTES, seededRandom } from '../../overlay/index.js'
import { createSimulation, type Simulation } from '../../sim/index.js'
import { errorOf, populate, sighting, tapped } from './scenes.js'

const offences = (sim: Simulation): unknown[] => sim.peers.flatMap(peer => peer.offences)

test('an avatar on a fast ride teleports within its rate limit, and is seen where it stops, also through a neighbour', () => {
  const sim = createSimulation({ maxSpeed: 2, transport: 'webrtc', loss: 0.1, jitterMs: 50, clockSkew: 0.01 })
  const [rider, relay] = populate(sim, 2, 10)
  const watcher = sim.add([20, 0, 0], { via: relay })
  sim.block(watcher, rider)
  sim.runFor(5000)
  for (let step = 0; step < 1000; step++) {
    // 40 m/s, in steps that are each too short to be a jump.
    sim.move(rider, { position: [20 * Math.cos(step / 25), 0, 20 * Math.sin(step / 25)], velocity: [0, 0, 0] })
    sim.runFor(20)
  }
  expect(rider.peerRecord.revision).toBeGreaterThan(40)
  expect(rider.peerRecord.revision).toBeLessThanOrEqual(TELEPORTS.burst + 20.2 * TELEPORTS.perSecond)
  sim.setConditions({ loss: 0 })
  sim.runFor(3000)
  expect(Math.max(errorOf(relay, rider), errorOf(watcher, rider))).toBeLessThan(0.1)
  expect([sighting(watcher, rider)?.linked, offences(sim)]).toEqual([false, []])
})

test('a teleport beyond the rate limit waits for it', () => {
  const sim = createSimulation()
  const [jumper, watcher] = populate(sim, 2, 10)
  for (let i = 0; i <= TELEPORTS.burst; i++) sim.teleport(jumper, [i, 0, 40])
  expect(jumper.overlay.isPlaced).toBe(false)
  sim.runFor(1500)
  expect([jumper.overlay.isPlaced, errorOf(watcher, jumper), offences(sim)]).toEqual([true, 0, []])
})

test('in a world without teleports, an honest avatar runs, and one that jumps is dropped', () => {
  const sim = createSimulation({ maxSpeed: 5 }, options =>
    createOverlay({ ...options, rules: { ...options.rules, teleports: options.peerRecord.name === 'Peer 2' } })
  )
  const [watcher, runner, jumper] = populate(sim, 3, 1)
  sim.teleport(runner, [0, 0, 30])
  sim.runFor(1000)
  expect(runner.overlay.self(runner.now).position[2]).toBeLessThan(1)
  sim.move(runner, { position: [30, 0, 0], velocity: [0, 0, 0] })
  sim.runFor(2000)
  expect(sighting(watcher, runner)?.position[0]).toBeCloseTo(10, -0.6)
  sim.runFor(6000)
  expect([errorOf(watcher, runner), offences(sim)]).toEqual([0, []])
  sim.teleport(jumper, [0, 0, 30])
  sim.runFor(500)
  expect(watcher.offences).toMatchObject([
    { offence: 'teleport', peerRecord: { incarnation: jumper.peerRecord.incarnation } }
  ])
})

test('link messages and broadcasts as fast as they are taken all arrive, through a stall too', () => {
  const sim = createSimulation()
  const [sender, receiver] = populate(sim, 2, 10)
  const { overlay } = sender
  const payload = new Uint8Array(MAX_PAYLOAD_BYTES)
  let taken = 0
  for (let step = 0; step < 800; step++) {
    if (step === 400) sim.freeze(receiver, 1500)
    while (overlay.sendToLink(sender.now, receiver.peerRecord.incarnation, payload) === 'sent') taken++
    sim.runFor(10)
  }
  sim.runFor(1000)
  for (let step = 0; step < 500; step++) {
    for (let i = 0; i < 20; i++) taken += Number(overlay.sendToRange(sender.now, Uint8Array.of(1)))
    sim.runFor(10)
  }
  sim.runFor(1000)
  expect(taken).toBeGreaterThan(3000)
  expect([receiver.deliveries.length, offences(sim)]).toEqual([taken, []])
})

test('connections that never say hello, each under a new key, do not keep a newcomer out', () => {
  // The simulator knows nothing of these links.
  const silent = new Set<number | undefined>()
  const sim = createSimulation(
    { dht: false },
    tapped(host => ({
      send: (link, ...rest) => silent.has(link) || host.send(link, ...rest),
      close: (link, reason) => silent.has(link) || host.close(link, reason)
    }))
  )
  const [host] = populate(sim, 1, 1)
  const random = seededRandom(1)
  const key = (): Uint8Array => Uint8Array.from({ length: 32 }, () => 256 * random())
  const knock = (): unknown => silent.add(host.overlay.accept(host.now, key()))
  for (let i = 0; i < MAX_LINKS; i++) knock()
  const newcomer = sim.add([5, 0, 0], { via: host })
  for (let step = 0; step < 30; step++) {
    knock()
    sim.runFor(100)
  }
  expect(sighting(host, newcomer)).toBeDefined()
})
