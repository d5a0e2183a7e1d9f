// A peer record says who a running peer is and how to reach it, under the signature of the person behind it.
import { sha256 } from '@noble/hashes/sha2.js'
import { base32 } from 'multiformats/bases/base32'
import { MAX_ADDRESS_BYTES, MAX_ADDRESSES, MAX_NAME_BYTES, MAX_OUTFIT_BYTES } from './limits.js'
import type { Contact } from './types.js'
import { Malformed, Reader, Writer } from './wire/bytes.js'

const KEY_BYTES = 32
const SIGNATURE_BYTES = 64
/** Added to the count of addresses. */
const NO_AVATAR = 64
export const MAX_REVISION = 0x3ffffff
export const MAX_PEER_RECORD_BYTES =
  2 * KEY_BYTES + 26 + MAX_NAME_BYTES + MAX_OUTFIT_BYTES + MAX_ADDRESSES * (MAX_ADDRESS_BYTES + 2) + SIGNATURE_BYTES

export interface PeerRecordFields extends Contact {
  /** The person's lasting 32-byte Ed25519 public key. */
  readonly person: Uint8Array
  /** Tells apart the peers that one person runs at once, such as two tabs or two folders. Up to 32 bits. */
  readonly slot: number
  /** 32 random bits, drawn for each incarnation. */
  readonly nonce: number
  /** Starts at 0, and rises by one with each new peer record of this incarnation. */
  readonly revision: number
  readonly name: string
  /** The application's own text for how the avatar looks. */
  readonly outfit?: string
  /** False for a peer that takes part, but is in nobody's view. Default true. */
  readonly hasAvatar?: boolean
}

export interface PeerRecord extends PeerRecordFields {
  readonly outfit: string
  readonly hasAvatar: boolean
  /** What users call this peer: the person's key in base 32, then `.slot` unless the slot is 0. */
  readonly id: string
  /** 48 bits that name this run of this peer on the wire: a hash of both keys, the nonce and the slot. */
  readonly incarnation: number
  /** 48 bits of the signature, by which two peers find that they hold the same peer record. */
  readonly fingerprint: number
  readonly bytes: Uint8Array
}

/** Both get the record's body. Real signers prefix the world's id, so that a peer record is valid in one world only. */
export type Sign = (body: Uint8Array) => Uint8Array
export type Verify = (person: Uint8Array, body: Uint8Array, signature: Uint8Array) => boolean

export function createPeerRecord(fields: PeerRecordFields, sign: Sign): PeerRecord {
  const name = new TextEncoder().encode(fields.name)
  if (name.length > MAX_NAME_BYTES) throw new RangeError(`a name has at most ${MAX_NAME_BYTES} bytes`)
  const outfit = new TextEncoder().encode(fields.outfit)
  if (outfit.length > MAX_OUTFIT_BYTES) throw new RangeError(`an outfit has at most ${MAX_OUTFIT_BYTES} bytes`)
  const addresses = fields.addresses.filter(address => address.length <= MAX_ADDRESS_BYTES).slice(0, MAX_ADDRESSES)
  const writer = new Writer(MAX_PEER_RECORD_BYTES)
  writer.raw(fields.key)
  writer.u32(fields.nonce)
  writer.raw(fields.person)
  writer.varint(fields.slot)
  writer.varint(fields.revision)
  writer.sized(name)
  writer.sized(outfit)
  writer.u8(addresses.length + (fields.hasAvatar === false ? NO_AVATAR : 0))
  for (const address of addresses) writer.sized(address)
  writer.raw(sign(writer.view()))
  return parse(writer.view())
}

/** Undefined when the peer record is malformed or its signature is wrong. The result shares nothing with `bytes`. */
export function decodePeerRecord(bytes: Uint8Array, verify: Verify): PeerRecord | undefined {
  try {
    const peerRecord = parse(bytes)
    const body = peerRecord.bytes.subarray(0, -SIGNATURE_BYTES)
    return verify(peerRecord.person, body, peerRecord.bytes.subarray(-SIGNATURE_BYTES)) ? peerRecord : undefined
  } catch (error) {
    if (error instanceof Malformed) return undefined
    throw error
  }
}

/** The id of the person behind a peer record, without the slot. */
export function personOf({ id, slot }: PeerRecord): string {
  return slot === 0 ? id : id.slice(0, id.indexOf('.'))
}

/** Whether others can dial it. A browser cannot listen. */
export function listens({ addresses }: Contact): boolean {
  return addresses.length > 0
}

/** Engines keep one copy of a property's name, and compare those by address. Each look compares every id. */
const interned = (text: string): string => Object.keys({ __proto__: null, [text]: 0 })[0]

function parse(input: Uint8Array): PeerRecord {
  const bytes = new Uint8Array(input)
  const reader = new Reader(bytes)
  const key = reader.raw(KEY_BYTES)
  const nonce = reader.i32() >>> 0
  const person = reader.raw(KEY_BYTES)
  const slot = reader.varint()
  const incarnation = new Reader(sha256(bytes.subarray(0, reader.offset))).u48()
  const revision = reader.varint(MAX_REVISION)
  const name = new TextDecoder().decode(reader.sized(MAX_NAME_BYTES))
  const outfit = new TextDecoder().decode(reader.sized(MAX_OUTFIT_BYTES))
  const count = reader.u8()
  const [hasAvatar, length] = [(count & NO_AVATAR) === 0, count & ~NO_AVATAR]
  if (length > MAX_ADDRESSES) throw new Malformed('too many addresses')
  const addresses = Array.from({ length }, () => reader.sized(MAX_ADDRESS_BYTES))
  const fingerprint = new Reader(reader.raw(SIGNATURE_BYTES)).u48()
  if (!reader.isDone) throw new Malformed('bytes after the signature')
  const id = interned(base32.baseEncode(person) + (slot === 0 ? '' : `.${slot}`))
  return { key, addresses, person, slot, nonce, revision, name, outfit, hasAvatar, id, incarnation, fingerprint, bytes }
}
