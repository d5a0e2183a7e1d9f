// One version of an avatar's properties. Its person signs the whole, so any holder can pass on a delta that checks.
import { MAX_PROPS_BYTES } from '../limits.js'
import type { AvatarProps } from '../types.js'
import type { Delta, Entry } from '../wire/props.js'

/** Names of deleted properties count too. Beyond this many, the history begins anew. */
const MAX_HISTORY = 256
const encoder = new TextEncoder()

export const NO_PROPS: AvatarProps = Object.freeze({})

function bytesOfProps(values: AvatarProps): number {
  return encoder.encode(JSON.stringify(values)).length
}

/** The entries that turn one set of properties into another. */
export function differences(before: AvatarProps, after: AvatarProps): Entry[] {
  const text = (values: AvatarProps, name: string): string | false =>
    Object.hasOwn(values, name) && JSON.stringify(values[name])
  const names = Object.keys({ ...before, ...after }).filter(name => text(before, name) !== text(after, name))
  return names.map(name => entryOf(after, name))
}

export class SignedProps {
  static readonly none = new SignedProps(0, NO_PROPS, new Uint8Array(0), 0, new Map())
  /** Undefined until the signature has been checked. */
  isGenuine: boolean | undefined = undefined

  private constructor(
    readonly version: number,
    readonly values: AvatarProps,
    public signature: Uint8Array,
    /** The earliest version from which `changedBy` knows of every change. */
    private readonly since: number,
    /** For each name, a version by which it had last changed. */
    private readonly changedBy: ReadonlyMap<string, number>
  ) {}

  /** For a delta whose base is no later than this version. Undefined if the result is too large. */
  with({ base, version, entries, signature }: Delta): SignedProps | undefined {
    const merged = new Map(base === 0 ? [] : Object.entries(this.values))
    const changedBy = new Map(this.changedBy)
    for (const entry of entries) {
      if (entry.length === 1) merged.delete(entry[0])
      else merged.set(...entry)
      changedBy.set(entry[0], version)
    }
    // Sorted, so that all holders sign and check the same text.
    const values = Object.freeze(Object.fromEntries([...merged].sort(([a], [b]) => (a < b ? -1 : 1))))
    if (bytesOfProps(values) > MAX_PROPS_BYTES) return undefined
    if (base === 0 || changedBy.size > MAX_HISTORY)
      return new SignedProps(version, values, signature, version, new Map())
    return new SignedProps(version, values, signature, this.since, changedBy)
  }

  /** For a receiver that holds the version `base`, or any later one. */
  deltaFrom(base: number): Delta {
    const { version, values, signature } = this
    const whole = { base: 0, version, entries: Object.entries(values), signature }
    if (base === 0 || base < this.since) return whole
    const entries = [...this.changedBy].filter(([, by]) => by > base).map(([name]) => entryOf(values, name))
    return JSON.stringify(entries).length > JSON.stringify(whole.entries).length ? whole : { ...whole, base, entries }
  }

  /** What is signed. The incarnation id keeps it from passing for another run's. */
  body(incarnation: number): Uint8Array {
    return encoder.encode(JSON.stringify([incarnation, this.version, this.values]))
  }
}

function entryOf(values: AvatarProps, name: string): Entry {
  return Object.hasOwn(values, name) ? [name, values[name]] : [name]
}
