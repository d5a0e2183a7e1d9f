// The two messages about an avatar's properties. Both are extensions, so that poses keep their short codes.
import { MAX_PROPS_BYTES } from '../limits.js'
import { Malformed, Writer, type Reader } from './bytes.js'
import { ASK_PROPS, EXTENSION, PROPS } from './codes.js'

const SIGNATURE_BYTES = 64
/** As entries, properties take less than twice their bytes, and no delta is longer than the whole. */
const MAX_ENTRIES_BYTES = 4 * MAX_PROPS_BYTES
export const MAX_ASK_BYTES = 16

/** A name alone deletes the property. */
export type Entry = [name: string, value: unknown] | [name: string]

/** With a `base` of 0, the entries are the whole. */
export interface Delta {
  base: number
  version: number
  entries: Entry[]
  signature: Uint8Array
}

const scratch = new Writer(MAX_ENTRIES_BYTES + SIGNATURE_BYTES + 32)

export function writeAsk(writer: Writer, reference: number, version: number): void {
  begin(ASK_PROPS, reference)
  scratch.varint(version)
  writeExtension(writer, scratch.view())
}

/** For `writeExtension`. The result is valid until the next call here. */
export function encodeDelta(reference: number, { base, version, entries, signature }: Delta): Uint8Array {
  begin(PROPS, reference)
  scratch.varint(version)
  scratch.varint(version - base)
  scratch.sized(new TextEncoder().encode(JSON.stringify(entries)))
  scratch.raw(signature)
  return scratch.view()
}

export function writeExtension(writer: Writer, body: Uint8Array): void {
  writer.u8(EXTENSION)
  writer.sized(body)
}

/** What follows the reference. The values are frozen. */
export function readDelta(reader: Reader): Delta {
  const version = reader.varint()
  const base = version - reader.varint(version)
  const entries = parseEntries(new TextDecoder().decode(reader.sized(MAX_ENTRIES_BYTES)))
  return { base, version, entries, signature: new Uint8Array(reader.raw(SIGNATURE_BYTES)) }
}

function begin(kind: number, reference: number): void {
  scratch.length = 0
  scratch.u8(kind)
  scratch.varint(reference)
}

function parseEntries(text: string): Entry[] {
  const isEntry = (entry: unknown): boolean =>
    Array.isArray(entry) && entry.length <= 2 && typeof entry[0] === 'string' && entry[0] !== '__proto__'
  try {
    const entries: unknown = JSON.parse(text, (key, value: unknown) => {
      if (key === '__proto__' || value === Infinity || value === -Infinity) throw new SyntaxError()
      return Object.freeze(value)
    })
    if (Array.isArray(entries) && entries.every(isEntry)) return entries as Entry[]
  } catch {
    // Refused below.
  }
  throw new Malformed('properties that are not plain JSON')
}
