// Cheap stand-ins for hashes and signatures. They tell honest bytes apart, and would not stop anyone who tried.
import { equalBytes, mix } from '../../overlay/index.js'

const SIGNATURE_BYTES = 64

type Digest = readonly [low: number, high: number]

function digest(bytes: Uint8Array, [low, high]: Digest = [1, 2]): Digest {
  // Past the end, a byte reads as zero; the length tells that from a real one.
  for (let at = 0; at < bytes.length; at += 2) {
    const pair = bytes[at] | (at + 1 < bytes.length ? bytes[at + 1] << 8 : 0)
    low = mix(low ^ pair) + high
    high = (Math.imul(high, 0x2c1b3c6d) + low + 1) | 0
  }
  return [mix(low + bytes.length), mix(high)]
}

export function sign(person: Uint8Array, body: Uint8Array): Uint8Array {
  const [low, high] = digest(body, digest(person))
  const signature = new Uint8Array(SIGNATURE_BYTES)
  for (let at = 0; at < SIGNATURE_BYTES; at += 4) {
    const word = mix(mix(low + Math.imul(at, 0x9e3779b9)) ^ high)
    for (let i = 0; i < 4; i++) signature[at + i] = word >>> (8 * i)
  }
  return signature
}

export function verify(person: Uint8Array, body: Uint8Array, signature: Uint8Array): boolean {
  return equalBytes(sign(person, body), signature)
}
