// Something that a world's founder signs again and again. Of all that a peer meets, the highest revision counts.
import { equalBytes } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { realRuntime } from '../../async/runtime.js'
import { ignore } from '../../async/signals.js'
import type { Person } from '../../identity/keys.js'
import * as s from '../../wire/schema.js'

/** Orders revisions. The founder may sign one number twice, on two devices, and then the signature's end decides. */
export const stamp = s.struct({ revision: s.wide, end: s.fixed(16) })
export type Stamp = s.Of<typeof stamp>

export interface Signed {
  readonly revision: number
  readonly bytes: Uint8Array
}

export const stampOf = ({ revision, bytes }: Signed): Stamp => ({ revision, end: bytes.subarray(-16) })

export abstract class Latest<T extends Signed = Signed> {
  abstract readonly maxBytes: number
  current: T | undefined
  protected founder: Uint8Array | undefined
  private onReady = ignore
  /** Resolves once revisions can be checked. */
  readonly ready = new Promise<void>(resolve => (this.onReady = resolve))
  private readonly listeners = new Set<() => void>()

  constructor(private readonly wallTime = () => realRuntime.wallTime()) {}

  /** Throws `Malformed` for what is not the founder's. */
  protected abstract read(bytes: Uint8Array): T

  isBehind({ revision, end }: Stamp): boolean {
    const own = this.current && stampOf(this.current)
    return !own || (revision === own.revision ? String(end) > String(own.end) : revision > own.revision)
  }

  /** Ignores what is not the founder's, or not newer. */
  take(bytes: Uint8Array): void {
    if (!this.founder || (this.current && equalBytes(this.current.bytes, bytes))) return
    const next = s.unlessMalformed(() => this.read(bytes))
    if (!next || !this.isBehind(stampOf(next))) return
    this.current = next
    for (const listener of this.listeners) listener()
  }

  /** Returns a function that undoes this. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }

  isFounder({ key }: Person): boolean {
    return this.founder !== undefined && equalBytes(key, this.founder)
  }

  protected trust(founder: Uint8Array): void {
    this.founder = founder
    this.onReady()
  }

  protected checkFounder(person: Person, does: string): void {
    if (!this.isFounder(person)) throw new VorldError('forbidden', `Only the founder ${does}.`)
  }

  /** By the clock, so that a founder who is back from an old backup still outranks what it has forgotten. */
  protected get nextRevision(): number {
    return Math.max((this.current?.revision ?? 0) + 1, Math.floor(this.wallTime() / 1000))
  }
}
