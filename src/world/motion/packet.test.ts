import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Malformed, MAX_COORDINATE, Reader } from '../../../overlay/index.js'
import { MAX_OBJECT_SPEED } from '../../model/limits.js'
import { angleBetween, distance, unit } from '../../model/maths.js'
import { encoded } from '../../wire/schema.js'
import { readColumn, writeColumn } from './columns.js'
import { MAX_ROWS, readPacket, writePacket, type Row } from './packet.js'

const real = (max: number) => fc.integer({ min: -1e9, max: 1e9 }).map(part => (part / 1e9) * max)
const vector = (max: number) => fc.tuple(real(max), real(max), real(max))
const item = fc.record({
  name: fc.nat().map(shortId => shortId.toString(16).padEnd(24, 'a')),
  sequence: fc.nat(255),
  basis: fc.oneof(fc.constant(0), fc.nat(0xffff)),
  key: fc.record({
    at: fc.constant(0),
    position: fc.oneof(vector(10), vector(MAX_COORDINATE)),
    rotation: fc
      .tuple(real(1), real(1), real(1), real(1))
      .filter(parts => Math.hypot(...parts) > 0.01)
      .map(unit),
    velocity: vector(MAX_OBJECT_SPEED),
    spin: vector(10),
    isFalling: fc.boolean()
  })
})
const items = fc.array(item, { minLength: 1, maxLength: MAX_ROWS, size: 'medium' })

test('a column comes back, and takes exactly its own bytes', () => {
  const column = fc
    .nat(40)
    .chain(bits => fc.array(fc.integer({ min: -(2 ** bits), max: 2 ** bits }), { minLength: 1, maxLength: MAX_ROWS }))
  fc.assert(
    fc.property(column, values => {
      const reader = new Reader(encoded(writer => writeColumn(writer, values)))
      expect(readColumn(reader, values.length, 2 ** 40)).toEqual(values)
      expect(reader.isDone).toBe(true)
    }),
    { seed: 1, numRuns: 300 }
  )
})

test.each([
  { isCoarse: false, metres: 0.002, radians: 0.005, speed: 0.002, spin: 0.002 },
  { isCoarse: true, metres: 0.014, radians: 0.05, speed: 0.09, spin: 0.22 }
])('keyframes come back within $metres m and $radians radians', ({ isCoarse, metres, radians, speed, spin }) => {
  fc.assert(
    fc.property(items, fc.boolean(), (sent, hasIds) => {
      const read = readPacket(writePacket(sent, isCoarse, hasIds), 0)
      expect(read.map(({ name, sequence, basis, key }) => [name, sequence, basis, key.isFalling])).toEqual(
        sent.map(({ name, sequence, basis, key }) => [
          hasIds ? name : parseInt(name.slice(0, 6), 16),
          sequence,
          basis,
          key.isFalling
        ])
      )
      const worst = (error: (a: Row['key'], b: Row['key']) => number): number =>
        Math.max(...read.map(({ key }, row) => error(key, sent[row].key)))
      expect(worst((a, b) => distance(a.position, b.position))).toBeLessThan(metres)
      expect(worst((a, b) => angleBetween(a.rotation, b.rotation))).toBeLessThan(radians)
      expect(worst((a, b) => distance(a.velocity, b.velocity))).toBeLessThan(speed)
      expect(worst((a, b) => distance(a.spin, b.spin))).toBeLessThan(spin)
    }),
    { seed: 1, numRuns: 40 }
  )
})

test('a mangled packet is malformed, or gives poses that are in the world', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 })
  fc.assert(
    fc.property(fc.array(item, { minLength: 1, maxLength: 3 }), damage, (sent, changes) => {
      const bytes = writePacket(sent, false, false)
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte
      let read: Row[] = []
      try {
        read = readPacket(bytes, 0)
      } catch (error) {
        expect(error).toBeInstanceOf(Malformed)
      }
      for (const { key } of read) {
        expect(Math.max(...key.position.map(Math.abs))).toBeLessThanOrEqual(MAX_COORDINATE)
        expect(Math.max(...[...key.velocity, ...key.spin].map(Math.abs))).toBeLessThanOrEqual(MAX_OBJECT_SPEED)
        expect(Math.hypot(...key.rotation)).toBeCloseTo(1, 6)
      }
    }),
    { seed: 1, numRuns: 500 }
  )
})
