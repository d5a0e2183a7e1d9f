// Which of four encodings a text has. A library of detectors would weigh twice as much as all of Vorld.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'

const SAMPLE_BYTES = 4096
const MIN_UTF16_BYTES = 10
/** Of UTF-16's units. Every format has at least that much ASCII, and no other text has zeros on one side only. */
const MIN_ZERO_SHARE = 0.03
const CHUNK_BYTES = 1 << 20

function byteOrderOf(sample: Uint8Array): string | undefined {
  const lead = sample.reduce((sum, byte, at) => (byte === 0 ? sum + (at % 2 === 1 ? 1 : -1) : sum), 0)
  if (sample.length < MIN_UTF16_BYTES || Math.abs(lead) < Math.max(2, (MIN_ZERO_SHARE * sample.length) / 2))
    return undefined
  return lead > 0 ? 'utf-16le' : 'utf-16be'
}

/** All of the bytes count, since the first letter outside ASCII may come late. They may be more than a string holds. */
function isUtf8(bytes: Uint8Array): boolean {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  try {
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: at + CHUNK_BYTES < bytes.length })
    return true
  } catch {
    return false
  }
}

export function encodingOf(bytes: Uint8Array): string {
  return (
    getBOMEncoding(bytes) ?? byteOrderOf(bytes.subarray(0, SAMPLE_BYTES)) ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252')
  )
}
