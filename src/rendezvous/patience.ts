// How long a seeker waits before it begins alone. Too short a wait costs only a later merge, and a long one is felt.
import { equalBytes } from '../../overlay/index.js'
import { isBefore } from './messages.js'

/** For replies, beyond as long again as the relay took to connect. */
const REPLY_MS = 700
/** For all relays, and for another seeker to begin the world. */
const RELAYS_MS = 3000
/** For a connection to one that has replied, and then again for its welcome. */
export const CONNECTION_MS = 8000

export class Patience {
  private readonly relays: Map<string, number>
  private least = 0
  /** Of the seeker that is to begin the world. */
  private earliestKey?: Uint8Array

  constructor(
    private readonly beganAt: number,
    relays: readonly string[]
  ) {
    this.relays = new Map(relays.map(relay => [relay, beganAt + RELAYS_MS]))
  }

  get endsAt(): number {
    return Math.max(this.least, ...this.relays.values())
  }

  ready(now: number, relay: string): void {
    this.relays.set(relay, Math.min(this.beganAt + CONNECTION_MS, 2 * now - this.beganAt + REPLY_MS))
  }

  failed(now: number, relay: string): void {
    this.relays.set(relay, Math.min(now, this.relays.get(relay) ?? now))
  }

  heardSeeker(key: Uint8Array): void {
    this.least = Math.max(this.least, this.beganAt + RELAYS_MS)
    if (!this.earliestKey || isBefore(key, this.earliestKey)) this.earliestKey = key
  }

  /** Whether this is the seeker that was to begin the world. It may have come after this peer's hello, and missed that. */
  awaited(key: Uint8Array): boolean {
    return this.earliestKey !== undefined && equalBytes(key, this.earliestKey)
  }

  heardListener(): void {
    this.least = Math.max(this.least, this.beganAt + CONNECTION_MS)
  }

  connected(now: number): void {
    this.least = now + CONNECTION_MS
  }
}
