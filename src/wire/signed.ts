// Proposals, offers, decrees and their like share one frame: a byte for the kind, a body, and a signature on both.
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../overlay/index.js'
import type { Verifier } from './configurations.js'
import { decode, encode, type Shape } from './schema.js'

export const SIGNATURE_BYTES = 64

/** The first byte of a saved value. */
export const SAVED = 7
export const RANGE_TOMBSTONE = 9

export interface Signing {
  sign(signed: Uint8Array): Uint8Array
}

export function encodeSigned<T>(kind: number, shape: Shape<T>, body: T, host: Signing): Uint8Array {
  const signed = concatBytes(Uint8Array.of(kind), encode(shape, body))
  return concatBytes(signed, host.sign(signed))
}

/** Throws `Malformed`. The body's field `by` or `from` names its signer. */
export function decodeSigned<T extends { by: string } | { from: string }>(
  kind: number,
  shape: Shape<T>,
  bytes: Uint8Array,
  verify: Verifier
): T {
  const { signed, signature } = splitSigned(bytes)
  const body = decode(shape, signed.subarray(1))
  if (bytes[0] !== kind || !verify('by' in body ? body.by : body.from, signed, signature))
    throw new Malformed('a wrong signature')
  return body
}

export function splitSigned(bytes: Uint8Array): { signed: Uint8Array; signature: Uint8Array } {
  const signed = bytes.subarray(0, -SIGNATURE_BYTES)
  return { signed, signature: bytes.subarray(signed.length) }
}
