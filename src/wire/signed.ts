// Proposals, offers and decrees share one frame: a byte for the kind, a body, and a signature on both.
import { concatBytes } from '@noble/hashes/utils.js'
import { encode, type Shape } from './schema.js'

export const SIGNATURE_BYTES = 64

/** The first byte of a saved value. */
export const SAVED = 7
export const RANGE_TOMBSTONE = 9

export type Sign = (signed: Uint8Array) => Uint8Array

export function encodeSigned<T>(kind: number, shape: Shape<T>, body: T, sign: Sign): Uint8Array {
  const signed = concatBytes(Uint8Array.of(kind), encode(shape, body))
  return concatBytes(signed, sign(signed))
}

export function splitSigned(bytes: Uint8Array): { signed: Uint8Array; signature: Uint8Array } {
  const signed = bytes.subarray(0, -SIGNATURE_BYTES)
  return { signed, signature: bytes.subarray(signed.length) }
}
