import { expect, test } from 'vitest'
import { Load, SHED_MS } from './load.js'

/** Ten calls a second, from `from` to `to`, which take `share` of the time. */
function work(load: Load, from: number, to: number, share: number): Load {
  for (let now = from + 100; now <= to; now += 100) load.add(now, 100 * share)
  return load
}

test('a peer sheds after seconds of heavy work, and for a while after it ends', () => {
  expect(work(new Load(0), 0, 60_000, 0.45).shedsUntil).toBeLessThan(0)
  const busy = work(new Load(0), 0, 4000, 0.6)
  expect(busy.shedsUntil).toBe(4000 + SHED_MS)
  expect(work(busy, 4000, 60_000, 0.1).shedsUntil).toBe(4000 + SHED_MS)
})

test('bursts and pauses are no overload', () => {
  let load = new Load(0)
  for (let at = 0; at < 40_000; at += 4000) load = work(work(load, at, at + 2000, 1), at + 2000, at + 4000, 0.1)
  for (let now = 50_000; now < 100_000; now += 10_000) load.add(now, 10_000)
  expect(load.shedsUntil).toBeLessThan(0)
})
