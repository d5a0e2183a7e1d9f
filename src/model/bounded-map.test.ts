import { expect, test } from 'vitest'
import { BoundedMap } from './bounded-map.js'

test('a full map forgets what was set longest ago, and says so', () => {
  const evicted: number[] = []
  const map = new BoundedMap<string, number>(3, value => evicted.push(value))
  for (const [value, key] of ['a', 'b', 'c', 'a', 'd'].entries()) map.set(key, value)
  expect([[...map.keys()], evicted]).toEqual([['c', 'a', 'd'], [1]])
  map.evictWhile(value => value !== 3)
  expect([[...map.keys()], evicted]).toEqual([
    ['a', 'd'],
    [1, 2]
  ])
})

test('a large map stays within its capacity, and keeps most of it', () => {
  const map = new BoundedMap<number, number>(800)
  const sizes = Array.from({ length: 5000 }, (_, key) => map.set(key, key).size).slice(800)
  expect([Math.min(...sizes), Math.max(...sizes)]).toEqual([700, 800])
  expect([map.ensure(4999, () => -1), map.ensure(0, () => -1), map.get(0)]).toEqual([4999, -1, -1])
})
