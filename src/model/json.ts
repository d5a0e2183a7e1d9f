// JSON that is safe to keep and to compare: plain, finite and shallow.
import { Malformed } from '../../overlay/index.js'
import { MAX_DATA_BYTES, MAX_JSON_DEPTH, MAX_RECORD_BYTES } from './limits.js'
import type { Json } from './objects.js'
import { Refusal, tooLarge } from './refusal.js'

const encoder = new TextEncoder()
const decoder = new TextDecoder()

/** A deep copy, without the keys whose value is `undefined`. */
export function checkedJson(what: string, given: unknown): Json {
  const path: Array<string | number> = []
  // Each value takes a byte at least, so this ends the copy of a huge one early.
  let room = MAX_RECORD_BYTES
  const refuse = (problem: string): never => {
    throw new Refusal('bad-option', `${subjectOf(what, path)} ${problem}.`, path)
  }
  const copyAt = (key: string | number, value: unknown): Json => {
    path.push(key)
    const result = copy(value)
    path.pop()
    return result
  }
  const copy = (value: unknown): Json => {
    if (--room < 0) throw tooLong(what, MAX_RECORD_BYTES)
    if (value === null || typeof value === 'boolean' || typeof value === 'string') return value
    // Adding zero turns -0 into 0, as JSON will.
    if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : refuse('must be a finite number')
    if (path.length >= MAX_JSON_DEPTH) refuse(`is nested more than ${MAX_JSON_DEPTH} deep`)
    if (Array.isArray(value)) return Array.from(value, (item, index) => copyAt(index, item))
    if (Object.prototype.toString.call(value) !== '[object Object]') refuse('must be JSON')
    const map: Record<string, Json> = {}
    for (const [key, item] of Object.entries(value as object)) {
      if (key === '__proto__') refuse('cannot have the key __proto__')
      if (item !== undefined) map[key] = copyAt(key, item)
    }
    return map
  }
  return copy(given)
}

/** What goes with a message or an event. */
export function checkedData(given: unknown): Json {
  const data = checkedJson('The data', given ?? null)
  if (jsonBytes(data).length <= MAX_DATA_BYTES) return data
  throw tooLong('The data', MAX_DATA_BYTES)
}

export function tooLong(what: string, maxBytes: number): Refusal {
  return tooLarge(`${what} takes over ${maxBytes} bytes as JSON.`)
}

export function subjectOf(what: string, path: Refusal['path']): string {
  return path.length === 0 ? what : `${what}'s ${JSON.stringify(path.join('.'))}`
}

export function jsonBytes(value: unknown): Uint8Array {
  return encoder.encode(JSON.stringify(value))
}

export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decoder.decode(bytes))
  } catch {
    throw new Malformed('not JSON')
  }
}

export function isMap(value: unknown): value is Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The order of keys makes no difference. */
export function isSameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => isSameJson(item, b[at]))
  if (!isMap(a) || !isMap(b)) return a === b
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every(key => Object.hasOwn(b, key) && isSameJson(a[key], b[key]))
}

/** So that no user or behaviour can change what is shared behind the world's back. */
export function frozen<T>(value: T): T {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value
  for (const item of Object.values(value)) frozen(item)
  return Object.freeze(value)
}
