import fc from 'fast-check'
import { expect, test } from 'vitest'
import { covers, HOME_SPAN, pointRange } from '../../wire/ring.js'
import { RingIndex } from './ring-index.js'

test('a range finds exactly what it covers, in slices that ascend', () => {
  const position = fc.oneof(fc.nat(1000), fc.nat(3 * HOME_SPAN))
  const things = fc.array(fc.record({ position, isDeleted: fc.boolean() }), { maxLength: 60 })
  fc.assert(
    fc.property(things, fc.record({ low: position, high: position }), (all, range) => {
      const index = new RingIndex<(typeof all)[number]>()
      for (const thing of all) index.add(thing)
      for (const thing of all) if (thing.isDeleted) index.delete(thing)
      const positionsOf = (some: typeof all): number[] => some.map(one => one.position).sort((a, b) => a - b)
      const covered = all.filter(one => !one.isDeleted && covers(range, one.position))
      expect([...index.slices(range)].flatMap(positionsOf)).toEqual(positionsOf(covered))
    }),
    { seed: 1 }
  )
})

test('finding one position looks at few of the things in its region', () => {
  const index = new RingIndex()
  let reads = 0
  for (let at = 0; at < HOME_SPAN; at += 8)
    index.add({
      get position() {
        reads++
        return at
      }
    })
  reads = 0
  expect([...index.slices(pointRange(800))].flat()).toHaveLength(1)
  expect(reads).toBeLessThan(100)
})
