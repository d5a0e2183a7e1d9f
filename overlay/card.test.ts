import { sha512 } from '@noble/hashes/sha2.js'
import { expect, test } from 'vitest'
import { createCard, decodeCard, MAX_CARD_BYTES, type CardFields, type Verify } from './card.js'
import { equalBytes } from './wire/bytes.js'

const verify: Verify = (_, body, signature) => equalBytes(sha512(body), signature)
const fields: CardFields = {
  key: new Uint8Array(32).fill(1),
  person: new Uint8Array(32).fill(2),
  addresses: [Uint8Array.of(4, 127, 0, 0, 1)],
  seat: 0,
  incarnation: 0xfedcba98,
  revision: 0,
  name: 'Zoë'
}
const cardWith = (changes: Partial<CardFields>) => createCard({ ...fields, ...changes }, body => sha512(body))

test('a card comes back whole, and not at all if it is cut or any bit is changed', () => {
  const { bytes } = cardWith({})
  expect(decodeCard(bytes, verify)).toMatchObject(fields)
  for (let at = 0; at < bytes.length; at++) {
    expect(decodeCard(bytes.subarray(0, at), verify)).toBeUndefined()
    expect(decodeCard(bytes.with(at, bytes[at] ^ (1 << (at % 8))), verify)).toBeUndefined()
  }
})

test('the tag follows the start and its signer, and the id follows the person and the seat', () => {
  const card = cardWith({})
  expect(cardWith({ name: 'Other', revision: 1 })).toMatchObject({ tag: card.tag, id: card.id })
  for (const other of [{ incarnation: 1 }, { person: new Uint8Array(32) }, { seat: 1 }]) {
    expect(cardWith(other).tag).not.toBe(card.tag)
  }
  expect(cardWith({ incarnation: 1, key: new Uint8Array(32) }).id).toBe(card.id)
  expect(cardWith({ seat: 2 }).id).toBe(`${card.id}.2`)
})

test('the largest card fits its bound, surplus addresses are left out, and a longer name or outfit is refused', () => {
  const addresses = [new Uint8Array(161), ...Array.from({ length: 20 }, () => new Uint8Array(160))]
  const texts = { name: 'x'.repeat(128), outfit: 'y'.repeat(160) }
  const card = cardWith({ addresses, ...texts, seat: 2 ** 32 - 1, revision: 2 ** 26 - 1 })
  expect(card.addresses.map(address => address.length)).toEqual(Array(8).fill(160))
  expect(card.bytes.length).toBeLessThanOrEqual(MAX_CARD_BYTES)
  expect(decodeCard(card.bytes, verify)).toMatchObject(texts)
  expect(() => cardWith({ name: 'é'.repeat(65) })).toThrow('128 bytes')
  expect(() => cardWith({ outfit: 'é'.repeat(81) })).toThrow('160 bytes')
})
