import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { expect, test } from 'vitest'
import { Malformed, seededRandom } from '../../overlay/index.js'
import { compressed } from './compression.js'
import { personOf } from './ids.js'
import { decode, encode, unlessMalformed } from './schema.js'

const shape = compressed(100_000)
const random = seededRandom(1)
const upTo = (most: number): number => Math.floor(random() * most)
const noise = (length: number): Uint8Array => Uint8Array.from({ length }, () => upTo(256))
const persons = [0, 1, 2].map(() => utf8ToBytes(personOf(noise(32))))
const pieces = [
  () => noise(upTo(40)),
  () => persons[upTo(3)].subarray(upTo(30)),
  () => utf8ToBytes(personOf(noise(upTo(60)))),
  () => new Uint8Array(upTo(700)).fill(96 + upTo(2))
]
const mixture = (): Uint8Array => concatBytes(...Array.from({ length: upTo(12) }, () => pieces[upTo(4)]()))

test('any bytes come back whole, grow by six at most, and are written alike whatever came before', () => {
  const inputs = [noise(70_000), ...Array.from({ length: 500 }, mixture)]
  const written = inputs.map(input => encode(shape, input))
  for (const [index, input] of [...inputs.entries()].reverse()) {
    expect(Buffer.compare(decode(shape, written[index]), input)).toBe(0)
    expect(Buffer.compare(encode(shape, input), written[index])).toBe(0)
    expect(written[index].length).toBeLessThanOrEqual(input.length + 6)
  }
})

test('a person takes little more than its key, and next to nothing the second time', () => {
  const [slash, [ann, bob]] = [utf8ToBytes('/'), persons]
  expect(encode(shape, ann).length).toBeLessThan(38)
  expect(encode(shape, concatBytes(ann, slash, bob, slash, utf8ToBytes('4'), ann)).length).toBeLessThan(84)
})

test.each([
  ['a length above the bound', [255, 255, 127]],
  ['a run past the length', [1, 8, 1, 2]],
  ['a copy from before the start', [9, 4, 7, 33, 2]],
  ['a copy of itself', [9, 4, 7, 33, 0]],
  ['a copy that is too long', [130, 2, 4, 7, 133, 8, 1]],
  ['a run of no kind', [9, 4, 7, 31, 1]],
  ['digits that are cut off', [9, 38, 1]]
])('%s is malformed', (_, bytes) => {
  expect(() => decode(shape, Uint8Array.from(bytes))).toThrow(Malformed)
})

test('altered bytes are read or refused, and never show an earlier message', () => {
  for (let round = 0; round < 500; round++) {
    const bytes = encode(shape, mixture())
    bytes[upTo(bytes.length)] = upTo(256)
    const [first, second] = [1, 2].map(fill => {
      decode(shape, encode(shape, new Uint8Array(5000).fill(fill)))
      return unlessMalformed(() => decode(shape, bytes).join())
    })
    expect(first).toBe(second)
  }
})
