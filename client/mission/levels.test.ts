import { expect, test } from 'vitest'
import { afterStep, bearingOf, levelsOf } from './levels.js'

const [level] = levelsOf([7, { task: 'No goal' }, { task: 'Ride', gates: [[0, 0, 0], 'x', [20, 0, 0]], seconds: 10 }])

test('a gate is passed in its turn, between two frames too, but not by a teleport across it', () => {
  expect(afterStep(level, { passed: 0 }, [-5, 0, 1], [5, 0, 1], 3)).toEqual({ passed: 1, since: 3 })
  expect(afterStep(level, { passed: 0 }, [-5, 0, 4], [5, 0, 4], 3).passed).toBe(0)
  expect(afterStep(level, { passed: 0 }, [19, 0, 0], [21, 0, 0], 3).passed).toBe(0)
  expect(afterStep(level, { passed: 0 }, [-50, 0, 0], [50, 0, 0], 3).passed).toBe(0)
})

test('too late, it begins again', () => {
  expect(afterStep(level, { passed: 1, since: 3 }, [19, 0, 0], [20, 0, 0], 12).passed).toBe(2)
  expect(afterStep(level, { passed: 1, since: 3 }, [19, 0, 0], [20, 0, 0], 14)).toEqual({ passed: 0 })
})

test('the way to a gate is told from where the rider faces', () => {
  const east = (heading: number): number => bearingOf([15, 0, 5], [5, 0, 5], heading)
  expect(east(0)).toBeCloseTo(Math.PI / 2)
  expect(east(-Math.PI / 2)).toBeCloseTo(0)
  expect(east(5 * Math.PI)).toBeCloseTo(-Math.PI / 2)
})
