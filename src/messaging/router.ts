// Packs messages into the overlay's payloads, and finds each a way: a link, a route to a peer, or a route to a tile.
import { concatBytes } from '@noble/hashes/utils.js'
import { MAX_PAYLOAD_BYTES } from '../../overlay/index.js'
import { clamped } from '../model/maths.js'
import * as s from '../wire/schema.js'
import { fragmentsOf } from './fragments.js'
import { message, type Address, type Message } from './messages.js'
import type { Area, Needs } from './needs.js'

/** The first byte of each payload. An application's begin with a lower one. */
export const WORLD_PAYLOAD = 3
/** Room for what a relay puts in front. */
const MAX_PACKED_BYTES = MAX_PAYLOAD_BYTES - 48
/** A route gives no sign when it is full, so it gets this many payloads at each turn. */
const ROUTED_AT_ONCE = 4
const MAX_RELAYS = 4
const RETRY_MS = 50
const MAX_WAIT_MS = 10_000
const MAX_QUEUED_BYTES = 8 << 20

interface Queue {
  to: Address | Area
  encoded: Uint8Array[]
  patienceMs: number
  movedAt: number
  retryAt: number
}

export function payloadOf(...messages: Message[]): Uint8Array {
  return concatBytes(Uint8Array.of(WORLD_PAYLOAD), ...messages.map(one => s.encode(message, one)))
}

export class Router {
  private readonly queues = new Map<number | Area, Queue>()
  private queuedBytes = 0
  private serial = 0

  constructor(private readonly parts: Needs<'overlay' | 'tiles'>) {}

  get deadline(): number {
    let deadline = Infinity
    for (const { retryAt } of this.queues.values()) deadline = Math.min(deadline, retryAt)
    return deadline
  }

  isBackedUp({ incarnation }: Address): boolean {
    return (this.queues.get(incarnation)?.retryAt ?? 0) > this.parts.now
  }

  send(to: Address | Area, said: Message, patienceMs: number): void {
    const { now, incarnation, tiles } = this.parts
    const key = 'incarnation' in to ? to.incarnation : to
    if ((typeof key === 'number' ? key === incarnation : tiles.isRoot(key)) || this.queuedBytes > MAX_QUEUED_BYTES)
      return
    let queue = this.queues.get(key)
    if (!queue) this.queues.set(key, (queue = { to, encoded: [], patienceMs, movedAt: now, retryAt: now }))
    const whole = s.encode(message, said)
    const fragments = whole.length > MAX_PACKED_BYTES && fragmentsOf(whole, this.serial++ % 2 ** 28)
    for (const bytes of fragments ? fragments.map(one => s.encode(message, one)) : [whole]) {
      queue.encoded.push(bytes)
      this.queuedBytes += bytes.length
    }
    queue.patienceMs = Math.min(queue.patienceMs, patienceMs)
  }

  /** Passes on the rest of a payload that was meant for a tile's root, if this peer knows of a better one. */
  relay(tileId: Area, relays: number, address: Address, rest: Uint8Array): boolean {
    const { overlay, now, tiles } = this.parts
    const root = tiles.rootOf(tileId)
    if (!root || relays >= MAX_RELAYS) return false
    const head = payloadOf({ kind: 'from', address }, { kind: 'forTile', tileId, relays: relays + 1 })
    return overlay.sendToPeer(now, root.incarnation, concatBytes(head, rest))
  }

  flush(): void {
    const { now } = this.parts
    for (const [key, queue] of this.queues) {
      if (queue.retryAt > now) continue
      this.drain(queue)
      queue.retryAt = now + RETRY_MS
      if (queue.encoded.length > 0 && now - queue.movedAt < MAX_WAIT_MS) continue
      this.shift(queue, queue.encoded.length)
      this.queues.delete(key)
    }
  }

  private drain(queue: Queue): void {
    const { now, overlay, tiles } = this.parts
    const { to, encoded } = queue
    const peer = 'incarnation' in to ? to : tiles.rootOf(to)
    const place = [clamped((peer ?? to).x), clamped((peer ?? to).z)] as const
    const head = 'incarnation' in to ? payloadOf() : payloadOf({ kind: 'forTile', tileId: to, relays: 0 })
    for (let routed = 0; encoded.length > 0 && routed < ROUTED_AT_ONCE;) {
      let [count, size] = [1, encoded[0].length]
      while (count < encoded.length && size + encoded[count].length <= MAX_PACKED_BYTES) size += encoded[count++].length
      const payload = concatBytes(head, ...encoded.slice(0, count))
      const outcome = peer ? overlay.sendToLink(now, peer.incarnation, payload, queue.patienceMs) : 'unlinked'
      if (outcome === 'full') return
      if (outcome === 'unlinked') {
        // What finds no route is dropped: every sender tries again by its own rules.
        if (peer) overlay.sendToPeer(now, peer.incarnation, payload, place)
        else overlay.sendToPoint(now, place, payload)
        routed++
      }
      this.shift(queue, count)
      queue.movedAt = now
    }
  }

  private shift({ encoded }: Queue, count: number): void {
    for (const { length } of encoded.splice(0, count)) this.queuedBytes -= length
  }
}
