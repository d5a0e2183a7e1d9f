// LZ77 for what keepers send, whose signed bytes name the same few persons over and over, in base 32.
// Deflate would save another 5% of their bytes, but with its set-up it takes eight times as long.
import { Malformed, type Reader, type Writer } from '../../overlay/index.js'
import type { Shape } from './schema.js'

/** A run begins with its length and kind. A copy goes on with its distance, and digits with five bits for each. */
const PLAIN = 0
const COPY = 1
const DIGITS = 2
const MIN_COPY = 8
const MIN_DIGITS = 24
/** A copy takes three bytes or more, so this bounds the work that a few bytes can cause. */
const MAX_COPY = 64
const MAX_TABLE_BITS = 15

const ALPHABET = new TextEncoder().encode('abcdefghijklmnopqrstuvwxyz234567')
const DIGIT_OF = Int8Array.from({ length: 256 }, (_, code) => ALPHABET.indexOf(code))
/** By the hash of four bytes: where they last stood. */
const table = new Int32Array(1 << MAX_TABLE_BITS)
let output = new Uint8Array(0)

/** Takes at most a few bytes more than `bytes`. What it reads shares nothing with the input. */
export function compressed(max: number): Shape<Uint8Array> {
  return { write: compress, read: reader => expand(reader, reader.varint(max)) }
}

function compress(writer: Writer, input: Uint8Array): void {
  const { length } = input
  const shift = Math.max(32 - MAX_TABLE_BITS, Math.clz32(length | 1))
  let written = 0
  const writePlain = (end: number): void => {
    if (end === written) return
    writer.varint(4 * (end - written) + PLAIN)
    writer.raw(input.subarray(written, end))
  }
  const begin = (kind: number, start: number, end: number): void => {
    writePlain(start)
    writer.varint(4 * (end - start) + kind)
    written = end
  }
  table.fill(0, 0, 1 << (32 - shift))
  writer.varint(length)
  for (let at = 0, digits = 0; at + MIN_COPY <= length; at++) {
    const word = input[at] | (input[at + 1] << 8) | (input[at + 2] << 16) | (input[at + 3] << 24)
    const slot = Math.imul(word, 0x9e3779b1) >>> shift
    const from = table[slot]
    table[slot] = at
    if (at < written) continue
    let run = 0
    while (from < at && run < MAX_COPY && at + run < length && input[from + run] === input[at + run]) run++
    if (run >= MIN_COPY) {
      begin(COPY, at, at + run)
      writer.varint(at - from)
      digits = 0
    } else if (DIGIT_OF[input[at]] < 0) digits = 0
    else if (++digits === MIN_DIGITS) {
      let end = at
      while (end < length && DIGIT_OF[input[end]] >= 0) end++
      begin(DIGITS, at + 1 - digits, end)
      for (let next = at + 1 - digits, bits = 0, held = 0; next < end || bits > 0; bits -= 8, held >>= 8) {
        for (; bits < 8 && next < end; bits += 5) held |= DIGIT_OF[input[next++]] << bits
        writer.u8(held)
      }
      digits = 0
    }
  }
  writePlain(length)
}

function expand(reader: Reader, length: number): Uint8Array {
  // It is kept, since a stated length alone must cost nothing.
  if (output.length < length) output = new Uint8Array(2 * length)
  for (let at = 0; at < length;) {
    const head = reader.varint(4 * (length - at) + DIGITS)
    const [kind, end] = [head & 3, at + (head >> 2)]
    if (kind === PLAIN) output.set(reader.raw(end - at), at)
    else if (kind === DIGITS)
      for (let bits = 0, held = 0; at < end; bits -= 5, held >>= 5) {
        for (; bits < 5; bits += 8) held |= reader.u8() << bits
        output[at++] = ALPHABET[held & 31]
      }
    else {
      const distance = reader.varint(at)
      if (kind !== COPY || distance === 0 || end - at > MAX_COPY) throw new Malformed('an impossible copy')
      for (; at < end; at++) output[at] = output[at - distance]
    }
    at = end
  }
  return output.slice(0, length)
}
