import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Malformed, Reader, Writer } from './bytes.js'

test('numbers and bytes come back as they were written', () => {
  const values = fc.tuple(
    fc.integer({ min: 0, max: 2 ** 32 - 1 }),
    fc.integer({ min: -(2 ** 31) + 1, max: 2 ** 31 - 1 }),
    fc.integer({ min: 0, max: 2 ** 48 - 1 }),
    fc.uint8Array({ maxLength: 200 })
  )
  fc.assert(
    fc.property(values, ([unsigned, signed, wide, bytes]) => {
      const writer = new Writer(256)
      writer.varint(unsigned)
      writer.zigzag(signed)
      writer.u48(wide)
      writer.sized(bytes)
      const reader = new Reader(writer.view())
      expect([reader.varint(), reader.zigzag(), reader.u48(), reader.sized(200)]).toEqual([
        unsigned,
        signed,
        wide,
        bytes
      ])
      expect(reader.isDone).toBe(true)
    }),
    { seed: 1 }
  )
})

test.each<[string, number[], (reader: Reader) => unknown]>([
  ['a number that is cut off', [0x80], reader => reader.varint()],
  ['a number of more than 32 bits', [0xff, 0xff, 0xff, 0xff, 0x1f], reader => reader.varint()],
  ['a number that never ends', Array(20).fill(0x80), reader => reader.varint()],
  ['a number above its bound', [11], reader => reader.varint(10)],
  ['a length beyond the input', [5, 1, 2], reader => reader.sized(10)]
])('%s is malformed', (_, bytes, read) => {
  expect(() => read(new Reader(Uint8Array.from(bytes)))).toThrow(Malformed)
})
