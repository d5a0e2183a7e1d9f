import { expect, test } from 'vitest'
import { sign, verify } from './digest.js'

const person = new Uint8Array(32).fill(7)
const body = Uint8Array.from({ length: 41 }, (_, i) => i % 5)

const flipped = (bytes: Uint8Array): Uint8Array[] =>
  Array.from({ length: 8 * bytes.length }, (_, bit) => bytes.with(bit >> 3, bytes[bit >> 3] ^ (1 << (bit & 7))))

test('a signature fails if any one bit of it, its body or its signer changes', () => {
  const signature = sign(person, body)
  expect(verify(person, body, signature)).toBe(true)
  expect(flipped(person).filter(other => verify(other, body, signature))).toEqual([])
  expect(flipped(body).filter(other => verify(person, other, signature))).toEqual([])
  expect(flipped(signature).filter(other => verify(person, body, other))).toEqual([])
})

test('every four bytes of a signature depend on every bit of the body', () => {
  const words = [body, ...flipped(body)].flatMap(each => [...new Uint32Array(sign(person, each).buffer)])
  expect(new Set(words).size).toBe(16 * (1 + 8 * body.length))
})

test('zeros of different lengths have different signatures', () => {
  expect(new Set([0, 1, 2, 3, 4].map(length => sign(person, new Uint8Array(length)).join())).size).toBe(5)
})
