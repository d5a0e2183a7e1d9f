// Text as other programs write it: UTF-8, UTF-16, or Windows' Western code page.
import { legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js'
import { encodingOf } from './encoding.js'

const CHUNK_BYTES = 1 << 16

export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, encodingOf(bytes))
}

/** The same line by line, for more than a string can hold. A line of over `maxLength` may come in parts, the first of them too long. */
export function* decodeLines(bytes: Uint8Array, maxLength: number): Generator<string> {
  const decoder = new TextDecoder(encodingOf(bytes))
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
