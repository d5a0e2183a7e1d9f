// Text as other programs write it: UTF-8, UTF-16, or Windows' Western code page.
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { chardet } from 'jschardet'

/** All of the bytes count, since the first letter outside ASCII may come late. */
const DETECTION = { includeEncodings: ['utf-8', 'utf-16-le', 'utf-16-be', 'cp1252'], maxBytes: Number.MAX_SAFE_INTEGER }
const CHUNK_BYTES = 1 << 16

/** As the Encoding Standard spells it. */
const detected = (bytes: Uint8Array): string | undefined =>
  chardet.detect(bytes, DETECTION).encoding?.replace('16-', '16')

export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, detected(bytes))
}

/** The same line by line, for more than a string can hold. A line of over `maxLength` may come in parts, the first of them too long. */
export function* decodeLines(bytes: Uint8Array, maxLength: number): Generator<string> {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? detected(bytes))
  let rest = ''
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    const isLast = at + CHUNK_BYTES >= bytes.length
    const text = rest + decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: !isLast })
    // Carriage returns at the very end may be the start of a line end.
    const held = isLast ? '' : /\r{0,2}$/.exec(text.slice(-2))![0]
    const lines = text.slice(0, text.length - held.length).split(text.includes('\r') ? /\r{0,2}\n|\r/ : '\n')
    rest = (isLast || lines.at(-1)!.length > maxLength ? '' : lines.pop()!) + held
    yield* lines
  }
}
