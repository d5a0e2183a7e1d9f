// Reads a text file line by line, in the encodings and with the line ends that editors and spreadsheets save.
import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { InputError, withFile } from '../errors.js'

const CHUNK_BYTES = 1 << 16
const MAX_UNZIPPED_BYTES = 2 ** 30
export const MAX_LINE_LENGTH = 65_536

export interface LineReader {
  take(text: string, line: number): void
  finish(): void
}

/** Lines are numbered from 1. */
export function readLines(path: string, maxLength: number, onLine: (line: string, number: number) => void): void {
  const file = withFile('read', path, () => openSync(path, 'r'))
  try {
    const nextChunk = /\.gz$/i.test(path) ? withFile('read', path, () => unzipped(file)) : chunksOf(file)
    let decoder: TextDecoder | undefined
    let rest = ''
    let number = 0
    for (let isLast = false; !isLast;) {
      const bytes = withFile('read', path, nextChunk)
      isLast = bytes.length === 0
      decoder ??= decoderFor(bytes)
      let text: string
      try {
        text = rest + decoder.decode(bytes, { stream: !isLast })
      } catch {
        // Replacement characters would make different ids equal.
        decoder = new TextDecoder('windows-1252')
        text = rest + decoder.decode(bytes)
      }
      if (text.includes('\0')) throw new InputError(`${path} is not a text file: save it as CSV`)
      // A carriage return at the very end may be the first half of a line end.
      const held = !isLast && text.endsWith('\r') ? '\r' : ''
      const lines = text.slice(0, text.length - held.length).split(text.includes('\r') ? /\r*\n|\r/ : '\n')
      rest = isLast ? '' : lines.pop()! + held
      for (const line of lines) onLine(line, ++number)
      if (rest.length > maxLength) {
        throw new InputError(`${path}, line ${number + 1}: longer than ${maxLength} characters`)
      }
    }
  } finally {
    closeSync(file)
  }
}

function chunksOf(file: number): () => Uint8Array {
  const chunk = new Uint8Array(CHUNK_BYTES)
  return () => chunk.subarray(0, readSync(file, chunk))
}

function unzipped(file: number): () => Uint8Array {
  const whole = gunzipSync(readFileSync(file), { maxOutputLength: MAX_UNZIPPED_BYTES })
  let at = 0
  return () => whole.subarray(at, (at += CHUNK_BYTES))
}

function decoderFor([first, second]: Uint8Array): TextDecoder {
  if (first === 0xff && second === 0xfe) return new TextDecoder('utf-16le')
  if (first === 0xfe && second === 0xff) return new TextDecoder('utf-16be')
  return new TextDecoder('utf-8', { fatal: true })
}
