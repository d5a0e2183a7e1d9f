import { join } from 'node:path'
import { expect, test } from 'vitest'
import { BASELINES, InputError, loadProtocol, runMovement, sizeFor, wander, type Protocol } from '../index.js'
import type { RunOptions } from '../run.js'

function run(protocol: Protocol | undefined, peers: number, options: RunOptions & { size?: number } = {}) {
  const { size = sizeFor(peers, 50, 6) } = options
  const movement = wander({ peers, durationSeconds: 16, speed: 3, size, seed: 1 })
  return runMovement(movement, { protocol, settings: { maxSpeed: 3.5 }, measureFrom: 10, ...options })
}

test.each(Object.keys(BASELINES))('%s sees its neighbours, and none who have crashed', name => {
  const { consistency, drift, joins } = run(BASELINES[name], 14, { crash: { at: 4.5, share: 0.2 }, measureFrom: 14 })
  expect(consistency.recall).toBeGreaterThan(0.97)
  expect(consistency.ghosts).toBe(0)
  expect(drift.mean).toBeLessThan(name === 'ring' ? 1 : 0.15)
  expect(joins.unfinished).toBe(0)
})

const CONDITIONS: Record<string, RunOptions & { staySeconds?: number }> = {
  'a rush of arrivals': {},
  '10% loss': { settings: { loss: 0.1 } },
  'a partition of 3 s': { partition: { from: 5, to: 8 } },
  'a freeze of 7 s': { freeze: { from: 4, to: 11, share: 0.2 } },
  'crashes and arrivals': { staySeconds: 40, exit: 'crash' }
}

/** The peers of each run, and the least recall in each condition. These floors are our own, and no published figures. */
const FLOORS: Record<string, [peers: number, recalls: number[]]> = {
  mesh: [12, [1, 0.995, 1, 1, 0.995]],
  broadcast: [40, [1, 0.995, 1, 1, 0.995]],
  ring: [30, [0.995, 0.98, 0.995, 0.98, 0.8]],
  server: [60, [1, 0.995, 1, 1, 0.995]],
  grid: [60, [1, 0.99, 1, 1, 0.995]],
  multicast: [60, [1, 0.995, 1, 1, 0.995]],
  von: [60, [1, 0.995, 1, 0.995, 0.98]],
  'von-shrinking': [60, [1, 0.995, 1, 0.995, 0.98]],
  psense: [40, [1, 0.995, 1, 0.995, 0.98]],
  quon: [60, [1, 0.995, 1, 0.995, 0.98]],
  donnybrook: [30, [1, 0.995, 1, 1, 0.995]]
}

test.each(Object.keys(BASELINES))('%s keeps above our regression floors for recall', name => {
  const [peers, recalls] = FLOORS[name]
  for (const [rank, [condition, { staySeconds, settings, ...options }]] of Object.entries(CONDITIONS).entries()) {
    const size = sizeFor(peers, 50, 8)
    const movement = wander({ peers, durationSeconds: 20, speed: 3, size, seed: 1, staySeconds })
    const given = { protocol: BASELINES[name], settings: { maxSpeed: 3.5, ...settings }, measureFrom: 16 }
    const { recall } = runMovement(movement, { ...given, ...options }).consistency
    expect.soft(recall, condition).toBeGreaterThanOrEqual(recalls[rank])
  }
})

test('von finds every neighbour after a hundred arrivals a second, on links that do not grow with the town', () => {
  const movement = wander({ peers: 300, durationSeconds: 12, speed: 3, size: sizeFor(300, 50, 15), seed: 1 })
  const options = { protocol: BASELINES.von, settings: { maxSpeed: 3.5 }, measureFrom: 9 }
  const { consistency, links } = runMovement(movement, options)
  expect(consistency.recall).toBeGreaterThanOrEqual(0.995)
  expect(links.mean).toBeLessThan(25)
})

test.each(['von', 'psense', 'quon'])('a peer of %s whom all have dropped joins again', name => {
  const { consistency, protocolMetrics } = run(BASELINES[name], 20, {
    freeze: { from: 5, to: 13, share: 0.2 },
    measureFrom: 12
  })
  expect(protocolMetrics!.rejoins).toBeGreaterThan(0)
  expect(consistency.recall).toBe(1)
})

test.each(['von', 'psense', 'quon'])('the anchors of %s keep strangers connected until they meet', name => {
  const movement = wander({ peers: 20, durationSeconds: 24, speed: 15, size: sizeFor(20, 50, 0.7), seed: 1 })
  const { consistency, islands } = runMovement(movement, {
    protocol: BASELINES[name],
    settings: { maxSpeed: 18 },
    measureFrom: 8
  })
  expect([consistency.recall, islands.max]).toEqual([1, 1])
})

test("Donnybrook's interest sets make up for rare guidance, on a link to everyone", () => {
  const [none, some] = [0, 5].map(interest =>
    run(BASELINES.donnybrook, 12, { parameters: { interest, guidanceMs: 2000 } })
  )
  expect(some.drift.mean).toBeLessThan(none.drift.mean! / 2)
  expect(none.bytesByKind.updates).toBeUndefined()
  expect(some.links.mean).toBe(11)
})

test("a broadcast's download grows with the world, and a grid of groups stops that", () => {
  const growthOf = (name: string): number => {
    const [small, large] = [30, 120].map(peers => run(BASELINES[name], peers).bytesDownPerPeerSecond.mean!)
    return large / small
  }
  expect(growthOf('broadcast')).toBeGreaterThan(3)
  expect(growthOf('multicast')).toBeLessThan(1.7)
})

test("servers' bytes are counted apart, and add up to what their clients get and send", () => {
  const { servers, bytesPerPeerSecond, bytesDownPerPeerSecond, links } = run(BASELINES.server, 20)
  expect(servers!.up / (20 * bytesDownPerPeerSecond.mean!)).toBeCloseTo(1, 1)
  expect(servers!.down / (20 * bytesPerPeerSecond.mean!)).toBeCloseTo(1, 1)
  expect(links).toEqual({ mean: 1, max: 1 })
})

test('a shrinking radius keeps to its links in a crowd, and pays in sight', () => {
  const { links, consistency } = run(BASELINES['von-shrinking'], 24, { size: 30, parameters: { links: 12 } })
  expect(links.mean).toBeLessThan(14)
  expect(consistency.recall).toBeLessThan(0.7)
})

test('a module of its own runs with its parameters', async () => {
  const protocol = await loadProtocol(join(import.meta.dirname, '../../examples/protocol.js'))
  const { consistency, framesPerPeerSecond } = run(protocol, 8, { parameters: { tickMs: 200 } })
  expect([consistency.recall, framesPerPeerSecond.mean]).toEqual([1, 5])
  expect(() => run(protocol, 8, { parameters: { tick: 200 } })).toThrow('no parameter tick; it has tickMs')
  await expect(loadProtocol('carrier-pigeon')).rejects.toThrow(InputError)
  await expect(loadProtocol('missing.js')).rejects.toThrow('cannot load missing.js')
})

test('a peer cannot write to one that it has not heard of', () => {
  const guesser: Protocol = {
    createPeer: host => ({
      join: () => host.placed(0),
      tick: () => host.send(host.address + 1, { type: 0 }),
      receive() {},
      look: () => []
    })
  }
  expect(() => run(guesser, 3)).toThrow('not heard of')
})
