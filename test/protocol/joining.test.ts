import { describe, expect, test } from 'vitest'
import { MAX_LINKS, seededRandom, type Vector3 } from '../../overlay/index.js'
import { checkSettled, createSimulation } from '../../sim/index.js'
import { apart, errorOf, populate, SEEDS, settle, sighting } from './scenes.js'

describe.each(SEEDS)('seed %i', seed => {
  test('a world grows from one peer to three, loses its founder, and shrinks to one', () => {
    const sim = createSimulation({ seed })
    const peers = [0, 10, 20].map(x => {
      const [peer] = settle(sim, [[x, 0, 0]])
      expect(checkSettled(sim)).toEqual([])
      return peer
    })
    for (const peer of peers.slice(0, 2)) {
      sim.crash(peer)
      sim.runFor(6000)
      expect(checkSettled(sim)).toEqual([])
    }
    const [late] = settle(sim, [[5, 0, 5]])
    expect(errorOf(late, peers[2])).toBeLessThan(0.01)
  })

  test('sixty who join in one instant, through one peer or through each other, form no islands', () => {
    const sim = createSimulation({ seed, dht: false })
    const random = seededRandom(seed)
    const peers = [sim.add([0, 0, 0])]
    for (let i = 0; i < 60; i++) {
      peers.push(sim.add([600 * random(), 0, 600 * random()], { via: i % 3 === 0 ? peers[0] : peers[i] }))
    }
    sim.runFor(15_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test.each(['leave', 'crash'] as const)('a joiner finds the rest though its contact does %s on meeting it', how => {
    const sim = createSimulation({ seed, dht: false })
    const [contact] = populate(sim, 12, 60)
    const joiner = sim.add(contact.position, { via: contact })
    while (joiner.overlay.stats.known === 0) sim.runFor(1)
    sim[how](contact)
    sim.runFor(10_000)
    expect(checkSettled(sim)).toEqual([])
  })

  test.each([true, false])('a teleport across the world leaves no trace and is seen in 4 s (DHT %s)', dht => {
    const sim = createSimulation({ seed, dht })
    const peers = populate(sim, 80, 600).sort((a, b) => a.position[0] - b.position[0])
    const [jumper, host] = [peers[0], peers[79]]
    sim.teleport(jumper, [host.position[0] + 3, 0, host.position[2]])
    sim.runFor(1000)
    expect(peers.slice(1, 30).filter(peer => sighting(peer, jumper))).toEqual([])
    sim.runFor(3000)
    expect(Math.max(errorOf(host, jumper), errorOf(jumper, host))).toBeLessThan(0.02)
    sim.runFor(6000)
    expect(checkSettled(sim)).toEqual([])
  })

  test.each<[string, (i: number) => Vector3]>([
    ['one point', () => [7, 0, 7]],
    ['one line', i => [8 * i, 0, 8 * i]],
    ['one circle', i => [100 * Math.cos((i * Math.PI) / 20), 0, 100 * Math.sin((i * Math.PI) / 20)]],
    ['a lattice', i => [25 * (i % 8), 0, 25 * Math.floor(i / 8)]]
  ])('forty peers on %s settle', (_, position) => {
    const sim = createSimulation({ seed })
    settle(
      sim,
      Array.from({ length: 40 }, (_, i) => position(i))
    )
    expect(checkSettled(sim)).toEqual([])
  })
})

test('1,000 km out, and at the very edge, positions keep their centimetres', () => {
  for (const far of [1_000_000, 9_999_990]) {
    const sim = createSimulation()
    const peers = settle(
      sim,
      [0, 1, 2, 3].map(i => [far + 0.013 * i, far - 1.117 * i, 2.222 * i - far])
    )
    for (const other of peers.slice(1)) expect(errorOf(peers[0], other)).toBeLessThan(0.01)
  }
})

test('a routed referral is counted hop by hop, and the DHT cuts the long walk of a browser short', () => {
  const hopsAcross = (dht: boolean): number[] => {
    const sim = createSimulation({ dht })
    const random = seededRandom(1)
    const at = (i: number): Vector3 => [80 * (i % 20) + 30 * random(), 0, 80 * Math.floor(i / 20) + 30 * random()]
    const grid = [sim.add(at(0))]
    for (let i = 1; i < 400; i++) {
      grid.push(sim.add(at(i), { via: grid[i < 20 ? i - 1 : i - 20] }))
      sim.runFor(20)
    }
    sim.runFor(15_000)
    const [from, to] = [grid[63], grid[336]]
    return [false, true].map(isBrowser => {
      const joiner = sim.add(to.position, { via: from, isBrowser })
      sim.runFor(12_000)
      expect(errorOf(joiner, to)).toBeLessThan(0.02)
      sim.leave(joiner)
      sim.runFor(500)
      return joiner.joinHops
    })
  }
  const [[routed, walked], [, helped]] = [hopsAcross(false), hopsAcross(true)]
  expect(routed).toBeGreaterThan(7)
  expect(helped).toBeLessThan(0.75 * walked)
})

test('a jump away from all links is not taken for arrival, but finds its place in seconds', () => {
  const sim = createSimulation()
  const peers = populate(sim, 150, 2500).sort(
    (a, b) => apart(a.position, [1250, 0, 1250]) - apart(b.position, [1250, 0, 1250])
  )
  for (let i = 0; i < 8; i++) {
    const [jumper, host] = [peers[i], peers[100 + i]]
    sim.teleport(jumper, host.position)
    sim.runFor(3000)
    expect(Math.max(errorOf(jumper, host), errorOf(host, jumper))).toBeLessThan(0.02)
  }
})

test('a browser walks further than it can hold links', () => {
  const sim = createSimulation({ dht: false, latencyMs: [2, 2] })
  // Two arcs that bulge apart, so that no link spans the way between their tips.
  const at = (i: number): Vector3 => [100 * i, 0, (i % 2 === 0 ? 1 : -1) * 0.02 * i * (260 - i)]
  const lens = [sim.add(at(0))]
  for (let i = 1; i <= 260; i++) {
    lens.push(sim.add(at(i), { via: lens[i - 1] }))
    while (!lens[i].overlay.isPlaced) sim.runFor(100)
  }
  const joiner = sim.add(at(260), { via: lens[0], isBrowser: true })
  for (let second = 0; second < 120 && !joiner.overlay.isPlaced; second++) sim.runFor(1000)
  expect(joiner.joinHops).toBeGreaterThan(MAX_LINKS)
})

test('a walk that ended early, at a peer with no links yet, is taken up again', () => {
  const sim = createSimulation({ dht: false })
  const nearestTo = (point: Vector3) =>
    sim.peers.reduce((a, b) => (apart(a.position, point) < apart(b.position, point) ? a : b))
  populate(sim, 250, 1200)
  const [near, far] = [nearestTo([200, 0, 200]), nearestTo([1000, 0, 1000])]
  const loner = sim.add(near.position, { via: 'found' })
  const joiner = sim.add(far.position, { via: loner })
  sim.runFor(2000)
  loner.overlay.join(loner.now, [near.peerRecord])
  sim.runFor(4000)
  expect(errorOf(far, joiner)).toBeLessThan(0.02)
})

test.each(SEEDS)('a joiner whose guide crashes in mid-sentence goes on by those it has heard of (seed %i)', seed => {
  const sim = createSimulation({ seed, latencyMs: [50, 50] })
  const [guide, ...rest] = populate(sim, 20, 30)
  const joiner = sim.add([guide.position[0] + 1, 0, guide.position[2]], { via: guide })
  while (joiner.overlay.stats.known < 2) sim.runFor(5)
  sim.crash(guide)
  sim.runFor(2500)
  expect(rest.filter(peer => !sighting(peer, joiner))).toEqual([])
})
