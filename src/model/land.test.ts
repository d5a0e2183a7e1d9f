import { expect, test } from 'vitest'
import { hillsOf } from './land.js'

test('snow has the same valley and mountain for any seed, other hills beyond, and no edge or cliff anywhere', () => {
  const [one, other] = [hillsOf('snow', 1)!, hillsOf('snow', -77)!]
  for (const ground of [one, other]) expect([ground(0, 0), ground(15, 15), ground(8, -128)]).toEqual([0, 0, 24])
  expect(one(10, -80)).toBe(other(10, -80))
  expect(one(500, 300)).not.toBe(other(500, 300))
  let [lowest, steepest] = [0, 0]
  for (let step = 0; step < 4000; step++) {
    const [x, z] = step % 2 ? [((step * 7.3) % 500) - 250, ((step * 3.7) % 500) - 300] : [9e6 - step * 1.9, step * 31.7]
    lowest = Math.min(lowest, one(x, z))
    steepest = Math.max(steepest, Math.hypot(one(x + 0.1, z) - one(x, z), one(x, z + 0.1) - one(x, z)) / 0.1)
  }
  expect(lowest).toBe(0)
  expect(steepest).toBeLessThan(0.9)
  expect(hillsOf('ocean', 1)).toBeUndefined()
})
