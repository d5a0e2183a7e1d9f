// The metrics that need a whole run.
import { expect, test } from 'vitest'
import { BASELINES, runMovement, sum, wander, type Movement, type Protocol, type RunOptions } from '../index.js'

const town = (peers = 16, staySeconds?: number): Movement =>
  wander({ peers, durationSeconds: 14, speed: 3, size: 150, seed: 1, staySeconds })

test.each<[string, RunOptions, string[]]>([
  ['vorld', { objects: { count: 4, editsPerSecond: 2 } }, ['ownPoses', 'relayedPoses', 'linkLists', 'gossip']],
  ['vorld on a budget', { settings: { uploadBudget: 1000 } }, ['handshakes', 'peerRecords', 'notices', 'framing']],
  ...Object.entries(BASELINES).map(([name, protocol]): [string, RunOptions, string[]] => [
    name,
    { protocol },
    ['framing', 'peerRecords']
  ])
])('the kinds of bytes add up to the upload: %s', (_, options, expected) => {
  const { bytesByKind, bytesPerPeerSecond } = runMovement(town(10, 8), { ...options, measureFrom: 4 })
  expect(sum(Object.values(bytesByKind)) / bytesPerPeerSecond.mean!).toBeCloseTo(1, 4)
  expect(Object.keys(bytesByKind)).toEqual(expect.arrayContaining(expected))
})

test("a protocol's types go by its names, or else by their numbers", () => {
  const protocol = (kinds: string[]): Protocol => ({
    kinds,
    createPeer: host => ({
      join: () => host.placed(0),
      tick: () => [0, 1, 2].forEach(type => host.multicast(0, { type })),
      receive() {},
      look: () => []
    })
  })
  const { bytesByKind, islands } = runMovement(town(2), { protocol: protocol(['same', 'same']), measureFrom: 4 })
  expect(bytesByKind).toEqual({ framing: 60, same: 20, type2: 10 })
  expect(islands).toEqual({ mean: null, max: null })
  expect(() => runMovement(town(2), { protocol: protocol(['a b']) })).toThrow('up to 32 names')
})

test('a partition makes two islands for as long as it lasts', () => {
  const counts: unknown[] = []
  const onSample: RunOptions['onSample'] = ({ islands }) => counts.push(islands)
  const { islands } = runMovement(town(), { partition: { from: 9.5, to: 11.5 }, measureFrom: 8, onSample })
  expect(counts.slice(8)).toEqual([1, 1, 2, 2, 1, 1, 1])
  expect(islands).toEqual({ mean: 1.28571, max: 2 })
})

test('a server joins its clients into one island', () => {
  expect(runMovement(town(), { protocol: BASELINES.grid, measureFrom: 8 }).islands).toEqual({ mean: 1, max: 1 })
})

/** One stands, and the other walks past at 10 m/s: it is within 50 m from 5.05 s to 15.05 s. */
function passing(): Movement {
  let nextMs = 0
  return {
    ids: ['stands', 'passes'],
    startSeconds: 0,
    endMs: 20_000,
    area: { x: -150, z: -150, size: 300 },
    get nextMs() {
      return nextMs
    },
    play(sink) {
      sink.step(0, 0, 0, 0, 0)
      sink.step(1, -100.5, 0, 10, 0)
      nextMs = Infinity
    }
  }
}

test.each([
  [0, { count: 2, missed: 0, seconds: { mean: 0 } }],
  [7050, { count: 2, missed: 0, seconds: { mean: 2 } }],
  [Infinity, { count: 2, missed: 1, seconds: { mean: 10 } }]
])('discovery is timed from the true entry, for peers that list others from %d ms on', (fromMs, expected) => {
  const protocol: Protocol = {
    createPeer: host => ({
      join: () => host.placed(0),
      tick() {},
      receive() {},
      look: () => (host.now < fromMs ? [] : [{ ...host.avatar(), id: 1 - host.address }])
    })
  }
  expect(runMovement(passing(), { protocol }).discovery).toMatchObject(expected)
  expect(runMovement(passing(), { protocol, measureFrom: 6 }).discovery.count).toBe(0)
})

test("a newcomer's join counts towards discovery", () => {
  const p99 = (staySeconds?: number): number | null =>
    runMovement(town(16, staySeconds), { measureFrom: 6 }).discovery.seconds.p99
  expect(p99()).toBe(0)
  expect(p99(10)).toBeGreaterThan(0.4)
})
