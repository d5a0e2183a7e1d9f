// The peers heard at the rendezvous that are worth a dial. They are dialled one at a time, the nearest first.
import { backOffMs } from '../model/back-off.js'
import { BoundedMap } from '../model/bounded-map.js'
import type { Hello } from './messages.js'

/** After the first reply, for nearer ones to arrive. */
const COLLECT_MS = 100
/** A dial that takes longer may be blocked, so the next is tried beside it. */
const DIAL_GAP_MS = 2500
/** By then a hello's ticket may be void, and its posts another's. */
const FRESH_MS = 10_000
const REDIAL = { firstMs: 5000, maxMs: 120_000 }
const MAX_PEERS = 64

export class DialQueue {
  private readonly waiting = new BoundedMap<string, { hello: Hello; heardAt: number }>(MAX_PEERS)
  private readonly tried = new BoundedMap<string, { key: Uint8Array; dials: number; retryAt: number }>(MAX_PEERS)
  private nextAt = 0

  get deadline(): number {
    return this.waiting.size > 0 ? this.nextAt : Infinity
  }

  mayDial(now: number, key: Uint8Array): boolean {
    return now >= (this.tried.get(String(key))?.retryAt ?? now)
  }

  add(now: number, hello: Hello): void {
    if (this.waiting.size === 0) this.pause(now + COLLECT_MS)
    this.waiting.set(String(hello.key), { hello, heardAt: now })
  }

  pause(until: number): void {
    this.nextAt = Math.max(this.nextAt, until)
  }

  /** Ends the back-off for those that have since been reached. */
  forgive(isReached: (key: Uint8Array) => boolean): void {
    for (const [name, { key }] of this.tried) if (isReached(key)) this.tried.delete(name)
  }

  /** The one to dial now, if any. */
  take(now: number, [x, z]: readonly [number, number], isWanted: (hello: Hello) => boolean): Hello | undefined {
    if (now < this.deadline) return undefined
    for (const [name, { hello, heardAt }] of this.waiting)
      if (now - heardAt > FRESH_MS || !isWanted(hello) || !this.mayDial(now, hello.key)) this.waiting.delete(name)
    const distance = (hello: Hello): number => Math.hypot(hello.x - x, hello.z - z)
    const hellos = Array.from(this.waiting.values(), ({ hello }) => hello)
    const nearest = hellos.sort((a, b) => distance(a) - distance(b)).at(0)
    if (!nearest) return undefined
    const { key } = nearest
    const dials = this.tried.get(String(key))?.dials ?? 0
    this.tried.set(String(key), { key, dials: dials + 1, retryAt: now + backOffMs(REDIAL, dials) })
    this.waiting.delete(String(key))
    this.nextAt = now + DIAL_GAP_MS
    return nearest
  }
}
