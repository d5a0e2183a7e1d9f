// A message that is too long for one payload travels in fragments. If one is lost, so is the message.
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed, MAX_PAYLOAD_BYTES } from '../../overlay/index.js'
import { BoundedMap } from '../model/bounded-map.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import type { Said } from './messages.js'

const FRAGMENT_BYTES = MAX_PAYLOAD_BYTES - 100
const MAX_FRAGMENTS = Math.ceil(MAX_STREAM_MESSAGE_BYTES / FRAGMENT_BYTES) + 1
const MAX_HELD_FRAGMENTS = 4 * MAX_FRAGMENTS
const MAX_HELD_MESSAGES = 1024
const KEEP_MS = 15_000

export function fragmentsOf(whole: Uint8Array, serial: number): Array<Said<'fragment'>> {
  const count = Math.ceil(whole.length / FRAGMENT_BYTES)
  return Array.from({ length: count }, (_, index) => {
    const bytes = whole.subarray(index * FRAGMENT_BYTES, (index + 1) * FRAGMENT_BYTES)
    return { kind: 'fragment', serial, count, index, bytes }
  })
}

export class Reassembly {
  private held = 0
  private readonly partials = new BoundedMap<string, { fragments: Map<number, Uint8Array>; at: number }>(
    MAX_HELD_MESSAGES,
    ({ fragments }) => (this.held -= fragments.size)
  )

  /** The whole message, once this is its last fragment. Throws `Malformed`. */
  add(now: number, sender: string, { serial, count, index, bytes }: Said<'fragment'>): Uint8Array | undefined {
    if (index >= count || count > MAX_FRAGMENTS) throw new Malformed('a fragment out of range')
    const key = `${sender} ${serial} ${count}`
    this.partials.evictWhile(({ at }) => now - at >= KEEP_MS || this.held >= MAX_HELD_FRAGMENTS)
    const { fragments } = this.partials.ensure(key, () => ({ fragments: new Map(), at: now }))
    if (!fragments.has(index)) this.held++
    if (fragments.set(index, bytes).size < count) return undefined
    this.partials.delete(key)
    this.held -= count
    return concatBytes(...Array.from({ length: count }, (_, at) => fragments.get(at)!))
  }
}
