import { expect, test } from 'vitest'
import type { Vector3 } from '../types.js'
import { PositionHistory, type Estimate } from './history.js'

function after(timesMs: number[], path: (seconds: number) => Vector3): Estimate {
  const history = new PositionHistory()
  return timesMs.map(time => history.add(time, path(time / 1000))).at(-1)!
}
const near = (values: number[]) => values.map(value => expect.closeTo(value, 6))

test('a smooth path gets its parabola, however unevenly it is sampled', () => {
  const { velocity, acceleration } = after([0, 90, 300, 400], t => [5 * t, 0, t * t])
  expect(velocity).toEqual(near([5, 0, 0.8]))
  expect(acceleration).toEqual(near([0, 0, 2]))
})

test('a sharp turn gets a line along the new leg', () => {
  const { velocity, acceleration } = after([0, 100, 200], t => (t < 0.15 ? [10 * t, 0, 0] : [1, 0, 1]))
  expect(velocity).toEqual(near([0, 0, 10]))
  expect(acceleration).toEqual([0, 0, 0])
})

test('a source at 240 Hz is measured over longer spans, so that its noise is not amplified', () => {
  const times = Array.from({ length: 100 }, (_, i) => 4 * i)
  const { velocity } = after(times, t => [3 * t + (Math.round(t * 250) % 2) * 0.005, 0, 0])
  expect(Math.abs(velocity[0] - 3)).toBeLessThan(0.2)
})

test('a first position, or one after a long silence, stands still', () => {
  expect(after([0], t => [t, 0, 0]).velocity).toEqual([0, 0, 0])
  expect(after([0, 100, 5000], t => [t, 0, 0]).velocity).toEqual([0, 0, 0])
})
