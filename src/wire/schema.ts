// Layouts as values: one description gives a message's type, its encoder, and a decoder with every bound.
import { Malformed, Reader, Writer } from '../../overlay/index.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import { readList, readWide, writeList, writeWide } from './fields.js'
import { PERSON, readId, writeId } from './ids.js'

export interface Shape<T> {
  write(writer: Writer, value: T): void
  /** Throws `Malformed`. */
  read(reader: Reader): T
}

export type Of<S> = S extends Shape<infer T> ? T : never
type Fields = Record<string, Shape<unknown>>
export type Struct<F extends Fields> = { [Name in keyof F]: Of<F[Name]> }
type Variant<V extends Record<string, Fields>> = { [Kind in keyof V]: { kind: Kind } & Struct<V[Kind]> }[keyof V]

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
let scratch: Writer | undefined

/** `write` must not call this, since all share one buffer. */
export function encoded(write: (writer: Writer) => void): Uint8Array {
  scratch ??= new Writer(2 * MAX_STREAM_MESSAGE_BYTES)
  scratch.length = 0
  write(scratch)
  return scratch.bytes.slice(0, scratch.length)
}

export function encode<T>(shape: Shape<T>, value: T): Uint8Array {
  return encoded(writer => shape.write(writer, value))
}

/** Throws `Malformed`. Bytes in the result are views into the input. */
export function decode<T>(shape: Shape<T>, input: Uint8Array): T {
  const reader = new Reader(input)
  const value = shape.read(reader)
  if (!reader.isDone) throw new Malformed('bytes after the end')
  return value
}

/** Undefined in place of `Malformed`. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof Malformed) return undefined
    throw error
  }
}

export const flag: Shape<boolean> = { write: (to, value) => to.u8(Number(value)), read: from => from.varint(1) === 1 }
export const count = upTo()
export const i32: Shape<number> = { write: (to, value) => to.u32(value), read: from => from.i32() }
export const u24: Shape<number> = { write: (to, value) => to.u24(value), read: from => from.u24() }
export const u48: Shape<number> = { write: (to, value) => to.u48(value), read: from => from.u48() }
export const wide: Shape<number> = { write: writeWide, read: from => readWide(from, 2 ** 48) }
export const id: Shape<string> = { write: writeId, read: readId }

export function upTo(max?: number): Shape<number> {
  return { write: (to, value) => to.varint(value), read: from => from.varint(max) }
}

export function bytes(max: number): Shape<Uint8Array> {
  return { write: (to, value) => to.sized(value), read: from => from.sized(max) }
}

export function fixed(length: number): Shape<Uint8Array> {
  return { write: (to, value) => to.raw(value), read: from => from.raw(length) }
}

export function text(max: number, pattern?: RegExp): Shape<string> {
  const checked = (value: string): string => {
    if (pattern && !pattern.test(value)) throw new Malformed('text of another form')
    return value
  }
  return { write: writeText, read: from => checked(decoded(from.sized(max))) }
}

/** Nearly all is ASCII, which needs no array of its own. */
function writeText(writer: Writer, value: string): void {
  if (/[^ -~]/.test(value)) return writer.sized(encoder.encode(value))
  writer.varint(value.length)
  for (let i = 0; i < value.length; i++) writer.u8(value.charCodeAt(i))
}

/** Text that would not be written back as it came could grow past its bound on the way. */
function decoded(raw: Uint8Array): string {
  try {
    return decoder.decode(raw)
  } catch {
    throw new Malformed('not UTF-8')
  }
}

export const person = text(52, new RegExp(`^${PERSON}$`))

export function mapped<Raw, T>(shape: Shape<Raw>, from: (raw: Raw) => T, to: (value: T) => Raw): Shape<T> {
  return { write: (writer, value) => shape.write(writer, to(value)), read: reader => from(shape.read(reader)) }
}

export function list<T>(shape: Shape<T>, max: number): Shape<readonly T[]> {
  return {
    write: (writer, items) => writeList(writer, items, item => shape.write(writer, item)),
    read: reader => readList(reader, max, () => shape.read(reader))
  }
}

export function optional<T>(shape: Shape<T>): Shape<T | undefined> {
  return {
    write(writer, value) {
      flag.write(writer, value !== undefined)
      if (value !== undefined) shape.write(writer, value)
    },
    read: reader => (flag.read(reader) ? shape.read(reader) : undefined)
  }
}

export function choice<const Names extends readonly string[]>(names: Names): Shape<Names[number]> {
  return { write: (to, name) => to.u8(names.indexOf(name)), read: from => names[from.varint(names.length - 1)] }
}

export function struct<F extends Fields>(fields: F): Shape<Struct<F>> {
  const [names, shapes] = [Object.keys(fields), Object.values(fields)]
  return {
    write(writer, value) {
      for (let i = 0; i < names.length; i++) shapes[i].write(writer, value[names[i]])
    },
    read(reader) {
      const value: Record<string, unknown> = {}
      for (let i = 0; i < names.length; i++) value[names[i]] = shapes[i].read(reader)
      return value as Struct<F>
    }
  }
}

/** The fields of one, then those of the other. */
export function joined<A extends object, B>(first: Shape<A>, second: Shape<B>): Shape<A & B> {
  return {
    write(writer, value) {
      first.write(writer, value)
      second.write(writer, value)
    },
    read: reader => Object.assign(first.read(reader), second.read(reader))
  }
}

/** A kind's code is its place among the variants, so new ones go at the end. */
export function union<V extends Record<string, Fields>>(variants: V): Shape<Variant<V>> {
  const kinds = choice(Object.keys(variants))
  const shapes = new Map(Object.entries(variants).map(([kind, fields]) => [kind, struct(fields)]))
  return {
    write(writer, value) {
      kinds.write(writer, value.kind as string)
      shapes.get(value.kind as string)!.write(writer, value)
    },
    read(reader) {
      const kind = kinds.read(reader)
      return Object.assign(shapes.get(kind)!.read(reader), { kind }) as Variant<V>
    }
  }
}

/** For a value that more bytes follow. */
export function decodeStart<T>(shape: Shape<T>, input: Uint8Array): { value: T; rest: Uint8Array } {
  const reader = new Reader(input)
  const value = shape.read(reader)
  return { value, rest: input.subarray(reader.offset) }
}
