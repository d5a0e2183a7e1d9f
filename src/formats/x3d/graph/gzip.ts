import { concatBytes } from '@noble/hashes/utils.js'
import { Gunzip } from 'fflate'

/** So that a small file cannot unpack to a huge one before it is stopped. */
const AT_ONCE = 16_384

/** The bytes themselves, unless they are gzipped. */
export function unpacked(bytes: Uint8Array, maxBytes: number): Uint8Array | 'damaged' | 'too-large' {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes
  const parts: Uint8Array[] = []
  let size = 0
  const stream = new Gunzip(part => (size += parts[parts.push(part) - 1].length))
  try {
    for (let at = 0; at < bytes.length && size <= maxBytes; at += AT_ONCE)
      stream.push(bytes.subarray(at, at + AT_ONCE), at + AT_ONCE >= bytes.length)
  } catch {
    return 'damaged'
  }
  return size > maxBytes ? 'too-large' : concatBytes(...parts)
}
