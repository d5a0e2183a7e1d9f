import { describe, expect, test, vi } from 'vitest'
import type { Vector3 } from '../../overlay/index.js'
import { checkSettled, createSimulation } from '../../sim/index.js'
import type { Peer } from '../../sim/engine/peer.js'
import { apart, bytesSentDuring, circle, errorOf, mean, populate, SEEDS, sighting, stop } from './scenes.js'

describe.each(SEEDS)('seed %i', seed => {
  test.each([
    ['in two', { dht: true, oneWay: false }],
    ['in two, with no DHT', { dht: false, oneWay: false }],
    ['one way', { dht: true, oneWay: true }]
  ])('a town that was split %s for a minute merges within 30 s', (_, { dht, oneWay }) => {
    const sim = createSimulation({ seed, dht })
    populate(sim, 50, 160)
    sim.partition({ oneWay })
    sim.runFor(60_000)
    expect(checkSettled(sim)).not.toEqual([])
    sim.heal()
    sim.runFor(30_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test('the survivors of a crash of four fifths find each other', () => {
    const sim = createSimulation({ seed })
    for (const peer of populate(sim, 150, 270).slice(30)) sim.crash(peer)
    // As a minimap does. Whoever recomputes the enclosing neighbours, the links must get their new hints.
    for (let step = 0; step < 400; step++) {
      sim.runFor(50)
      for (const peer of sim.peers) peer.overlay.neighbourhood()
    }
    expect(checkSettled(sim)).toEqual([])
  })

  test('one who leaves is gone in a second and one who crashes in six, and late news brings neither back', () => {
    const sim = createSimulation({ seed, maxSpeed: 3.5, transport: 'webrtc' })
    const [leaver, crasher, ...rest] = populate(sim, 50, 40)
    circle(sim, sim.peers, 2)
    sim.setConditions({ jitterMs: 100 })
    sim.leave(leaver)
    sim.crash(crasher)
    circle(sim, rest, 1)
    circle(sim, rest, 5, () => expect(rest.filter(peer => sighting(peer, leaver))).toEqual([]))
    circle(sim, rest, 3, () => expect(rest.filter(peer => sighting(peer, crasher))).toEqual([]))
  })

  test('a peer that crashes and is back at once is never seen twice, and soon in its new place', () => {
    const sim = createSimulation({ seed })
    const [old, ...rest] = populate(sim, 40, 30)
    const reborn = sim.restart(old, { position: [15, 0, 15] })
    for (let step = 0; step < 80; step++) {
      sim.runFor(100)
      for (const peer of rest) expect(sim.look(peer).filter(({ id }) => id === old.id).length).toBeLessThan(2)
      if (step >= 30) expect(Math.max(...rest.map(peer => errorOf(peer, reborn)))).toBeLessThan(0.02)
    }
  })

  test.each([2000, 4500, 20_000])('a peer frozen for %i ms returns without a burst, and evicts nobody', durationMs => {
    const sim = createSimulation({ seed, maxSpeed: 3.5 })
    const [sleeper, ...rest] = populate(sim, 25, 25)
    const usual = bytesSentDuring(sleeper, () => circle(sim, sim.peers, 3)) / 3
    const expectRestInTouch = (): void => expect(rest.filter(peer => sim.look(peer).length < 23)).toEqual([])
    stop(sim)
    sim.freeze(sleeper)
    circle(sim, rest, durationMs / 1000)
    const burst = bytesSentDuring(sleeper, () => {
      sim.thaw(sleeper)
      circle(sim, rest, 0.3, expectRestInTouch)
    })
    expect(burst).toBeLessThan(2 * usual)
    circle(sim, rest, 3, expectRestInTouch)
    expect(sim.look(sleeper)).toHaveLength(24)
    expect(rest.filter(peer => !sighting(peer, sleeper))).toEqual([])
  })

  test('a hidden tab, which wakes once a second, keeps its links and stays in view', () => {
    const sim = createSimulation({ seed })
    const [hidden, ...rest] = populate(sim, 20, 30)
    sim.runFor(10_000)
    const links = hidden.linked
    for (let second = 0; second < 30; second++) {
      sim.freeze(hidden, 999)
      sim.runFor(1000)
      expect(sim.peers.map(peer => sim.look(peer).length)).toEqual(Array(20).fill(rest.length))
    }
    expect(hidden.linked).toEqual(links)
  })

  test.each(['tcp', 'webrtc'] as const)('on %s, with loss and jitter, nobody drops out of view', transport => {
    const sim = createSimulation({ seed, transport, maxSpeed: 3.5 })
    const peers = populate(sim, 30, 28)
    sim.setConditions({ loss: 0.1, jitterMs: 40 })
    const errors: number[] = []
    circle(sim, peers, 10, () => errors.push(...peers.slice(1).map(other => errorOf(peers[0], other))))
    expect(mean(errors)).toBeLessThan(0.6)
  })
})

test('a peer that keeps stalling still lets the crashed go', () => {
  const sim = createSimulation()
  const [staller, crasher] = populate(sim, 6, 20)
  sim.crash(crasher)
  for (let stall = 0; stall < 5; stall++) {
    sim.freeze(staller, 1700)
    sim.runFor(2500)
  }
  expect(sim.look(staller)).toHaveLength(4)
})

test.each([1, 10, 16])('a peer that was renamed %i times while away is seen by its new name', times => {
  const sim = createSimulation()
  const [mover, ...rest] = populate(sim, 30, 30)
  sim.teleport(mover, [1000, 0, 0])
  sim.runFor(10_000)
  for (let i = 1; i <= times; i++) sim.rename(mover, `Name ${i}`)
  sim.teleport(mover, [15, 0, 15])
  sim.runFor(4000)
  expect(rest.map(peer => sighting(peer, mover)?.peerRecord.name)).toEqual(Array(29).fill(`Name ${times}`))
})

test('a browser that jumps just as all whom it knows crash finds the rest through the DHT', () => {
  const sim = createSimulation()
  const centre: Vector3 = [1000, 0, 1000]
  const peers = populate(sim, 150, 2000).sort((a, b) => apart(a.position, centre) - apart(b.position, centre))
  const jumper = sim.add(centre, { via: peers[0], isBrowser: true })
  sim.runFor(8000)
  for (const peer of peers.slice(0, 60)) sim.crash(peer)
  // Its links are all suspect by then, so the walk has nowhere to begin.
  sim.runFor(3500)
  sim.teleport(jumper, peers[100].position)
  sim.runFor(40_000)
  expect(errorOf(peers[100], jumper)).toBeLessThan(0.02)
})

test('a peer with no link left asks the DHT every few seconds, and after some minutes rarely', () => {
  const sim = createSimulation()
  const [survivor, ...rest] = populate(sim, 30, 200)
  for (const peer of rest) sim.crash(peer)
  const lookUpsIn = (seconds: number): number => {
    const before = survivor.overlay.stats.lookUps
    sim.runFor(1000 * seconds)
    return survivor.overlay.stats.lookUps - before
  }
  sim.runFor(10_000)
  expect(lookUpsIn(30)).toBeGreaterThanOrEqual(10)
  sim.runFor(120_000)
  expect(lookUpsIn(60)).toBeLessThanOrEqual(4)
})

test.each(SEEDS)('two survivors who never met find each other as servers of the DHT, with nobody listed (%i)', seed => {
  const sim = createSimulation({ seed })
  const peers = populate(sim, 30, 3000)
  const westFirst = peers.toSorted((a, b) => a.position[0] - b.position[0])
  for (const peer of peers) vi.spyOn(peer as Peer, 'register').mockReturnValue()
  // Long enough for every listing to lapse.
  sim.runFor(200_000)
  for (const peer of westFirst.slice(1, -1)) sim.crash(peer)
  sim.runFor(40_000)
  expect(checkSettled(sim)).toEqual([])
})

test('a peer that loses its last link during a jump does not ask the DHT every few seconds for ever', () => {
  const sim = createSimulation()
  const [survivor, ...rest] = populate(sim, 30, 200)
  for (const peer of rest) sim.crash(peer)
  sim.runFor(3500)
  sim.teleport(survivor, [5000, 0, 0])
  sim.runFor(120_000)
  expect(survivor.overlay.isPlaced).toBe(false)
  const before = survivor.overlay.stats.lookUps
  sim.runFor(60_000)
  expect(survivor.overlay.stats.lookUps - before).toBeLessThanOrEqual(10)
})

test('two who survive together search as hard as one who survives alone', () => {
  const dialsOf = (survivors: number, seed: number): number => {
    const sim = createSimulation({ seed, dht: false })
    const [first, ...rest] = populate(sim, 40, 60)
    for (const peer of rest
      .sort((a, b) => apart(first.position, a.position) - apart(first.position, b.position))
      .slice(survivors - 1))
      sim.crash(peer)
    sim.runFor(12_000)
    const before = first.overlay.stats.dials
    sim.runFor(18_000)
    return first.overlay.stats.dials - before
  }
  // Dials come in batches of six at random times, so one seed says little.
  const totalOf = (survivors: number) => [1, 2, 3, 4].reduce((total, seed) => total + dialsOf(survivors, seed), 0)
  expect(totalOf(2)).toBeGreaterThan(0.8 * totalOf(1))
})
