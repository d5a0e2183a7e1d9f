import { sha512 } from '@noble/hashes/sha2.js'
import { expect, test } from 'vitest'
import {
  createPeerRecord,
  decodePeerRecord,
  MAX_PEER_RECORD_BYTES,
  type PeerRecordFields,
  type Verify
} from './peer-record.js'
import { equalBytes } from './wire/bytes.js'

const verify: Verify = (_, body, signature) => equalBytes(sha512(body), signature)
const fields: PeerRecordFields = {
  key: new Uint8Array(32).fill(1),
  person: new Uint8Array(32).fill(2),
  addresses: [Uint8Array.of(4, 127, 0, 0, 1)],
  slot: 0,
  nonce: 0xfedcba98,
  revision: 0,
  name: 'Zoë'
}
const peerRecordWith = (changes: Partial<PeerRecordFields>) =>
  createPeerRecord({ ...fields, ...changes }, body => sha512(body))

test('a peer record comes back whole, and not at all if it is cut or any bit is changed', () => {
  const { bytes } = peerRecordWith({})
  expect(decodePeerRecord(bytes, verify)).toMatchObject(fields)
  for (let at = 0; at < bytes.length; at++) {
    expect(decodePeerRecord(bytes.subarray(0, at), verify)).toBeUndefined()
    expect(decodePeerRecord(bytes.with(at, bytes[at] ^ (1 << (at % 8))), verify)).toBeUndefined()
  }
})

test('the incarnation id follows the start and its signer, and the id follows the person and the slot', () => {
  const peerRecord = peerRecordWith({})
  expect(peerRecordWith({ name: 'Other', revision: 1 })).toMatchObject({
    incarnation: peerRecord.incarnation,
    id: peerRecord.id
  })
  for (const other of [{ nonce: 1 }, { person: new Uint8Array(32) }, { slot: 1 }]) {
    expect(peerRecordWith(other).incarnation).not.toBe(peerRecord.incarnation)
  }
  expect(peerRecordWith({ nonce: 1, key: new Uint8Array(32) }).id).toBe(peerRecord.id)
  expect(peerRecordWith({ slot: 2 }).id).toBe(`${peerRecord.id}.2`)
})

test('the largest peer record fits its bound, surplus addresses are left out, and a longer name or outfit is refused', () => {
  const addresses = [new Uint8Array(161), ...Array.from({ length: 20 }, () => new Uint8Array(160))]
  const texts = { name: 'x'.repeat(128), outfit: 'y'.repeat(160) }
  const peerRecord = peerRecordWith({ addresses, ...texts, slot: 2 ** 32 - 1, revision: 2 ** 26 - 1 })
  expect(peerRecord.addresses.map(address => address.length)).toEqual(Array(8).fill(160))
  expect(peerRecord.bytes.length).toBeLessThanOrEqual(MAX_PEER_RECORD_BYTES)
  expect(decodePeerRecord(peerRecord.bytes, verify)).toMatchObject(texts)
  expect(() => peerRecordWith({ name: 'é'.repeat(65) })).toThrow('128 bytes')
  expect(() => peerRecordWith({ outfit: 'é'.repeat(81) })).toThrow('160 bytes')
})
