// Packs the world's messages into payloads, and finds each a way: a link, a route to a peer, or a route to a tile.
import { concatBytes } from '@noble/hashes/utils.js'
import { MAX_COORDINATE, MAX_PAYLOAD_BYTES, type Reader, type Writer } from '../../overlay/index.js'
import type { Core } from '../world/wiring.js'
import { clamped } from '../model/maths.js'
import { encoded, writeTileId } from '../wire/fields.js'
import { Tile } from '../world/objects/tile.js'
import { FOR_TILE, FROM, WORLD_MAIL } from './codes.js'
import { Fragments } from './fragments.js'
import { FAR } from '../world/objects/interest.js'

/** A peer, with where to look for it. */
export interface Address {
  readonly incarnation: number
  readonly x: number
  readonly z: number
}

/** What can wait this long shares a frame with poses. */
export const LAZY_MS = 300
/** A proof that is older is sent as being this old. */
export const MAX_AGE_MS = 3_600_000
/** Room for what a relay puts in front. */
const MAX_PACKED_BYTES = MAX_PAYLOAD_BYTES - 48
/** A route gives no sign when it is full, so it gets this many payloads at each turn. */
const ROUTED_AT_ONCE = 4
const MAX_RELAYS = 4
const RETRY_MS = 50
const MAX_WAIT_MS = 10_000
const MAX_QUEUED_BYTES = 8 << 20

interface Queue {
  to: Address | Tile
  parts: Uint8Array[]
  patienceMs: number
  movedAt: number
  retryAt: number
}

export class Mail {
  private readonly queues = new Map<number | Tile, Queue>()
  private queuedBytes = 0
  readonly pieces = new Fragments()

  constructor(private readonly core: Core) {}

  get deadline(): number {
    let deadline = Infinity
    for (const { retryAt } of this.queues.values()) deadline = Math.min(deadline, retryAt)
    return deadline
  }

  isBackedUp({ incarnation }: Address): boolean {
    return (this.queues.get(incarnation)?.retryAt ?? 0) > this.core.now
  }

  /** To a tile means to its root, wherever that is; nothing is sent if that is this peer. */
  send(to: Address | Tile, code: number, write: (writer: Writer) => void, patienceMs = 0): void {
    const part = encoded(writer => {
      writer.u8(code)
      write(writer)
    })
    this.post(to, part, patienceMs)
  }

  post(to: Address | Tile, part: Uint8Array, patienceMs = 0): void {
    const { now, incarnation, interest } = this.core
    const key = to instanceof Tile ? to : to.incarnation
    if (key === incarnation || (to instanceof Tile && interest.of(to).isRoot) || this.queuedBytes > MAX_QUEUED_BYTES)
      return
    let queue = this.queues.get(key)
    if (!queue) this.queues.set(key, (queue = { to, parts: [], patienceMs, movedAt: now, retryAt: now }))
    const parts = part.length > MAX_PACKED_BYTES ? this.pieces.cut(part) : [part]
    queue.parts.push(...parts)
    queue.patienceMs = Math.min(queue.patienceMs, patienceMs)
    for (const { length } of parts) this.queuedBytes += length
  }

  /** Passes on the rest of a payload that was meant for a tile's root, if this peer knows of a better one. */
  relay(tile: Tile, hops: number, sender: Address, rest: Uint8Array): boolean {
    const root = this.rootOf(tile)
    if (!root || hops >= MAX_RELAYS) return false
    const head = encoded(writer => {
      writer.u8(WORLD_MAIL)
      writer.u8(FROM)
      writeAddress(writer, sender)
      writeForTile(writer, tile, hops + 1)
    })
    return this.core.overlay.sendToPeer(this.core.now, root.incarnation, concatBytes(head, rest))
  }

  flush(): void {
    const { now } = this.core
    for (const [key, queue] of this.queues) {
      if (queue.retryAt > now) continue
      this.drain(queue)
      queue.retryAt = now + RETRY_MS
      if (queue.parts.length > 0 && now - queue.movedAt < MAX_WAIT_MS) continue
      this.shift(queue, queue.parts.length)
      this.queues.delete(key)
    }
  }

  /** Far from a tile, those whom this peer knows are only the first step toward it. */
  private rootOf(tile: Tile): Address | undefined {
    const { interest } = this.core
    const { ranked, isRoot } = interest.of(tile)
    return isRoot || interest.tierOf(ranked[0], tile) === FAR ? undefined : ranked[0]
  }

  private drain(queue: Queue): void {
    const { now, overlay } = this.core
    const { to, parts } = queue
    const peer = to instanceof Tile ? this.rootOf(to) : to
    const place = [clamped((peer ?? to).x), clamped((peer ?? to).z)] as const
    const head = encoded(writer => {
      writer.u8(WORLD_MAIL)
      if (to instanceof Tile) writeForTile(writer, to, 0)
    })
    for (let routed = 0; parts.length > 0 && routed < ROUTED_AT_ONCE;) {
      let [count, size] = [1, parts[0].length]
      while (count < parts.length && size + parts[count].length <= MAX_PACKED_BYTES) size += parts[count++].length
      const payload = concatBytes(head, ...parts.slice(0, count))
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

  private shift({ parts }: Queue, count: number): void {
    for (const part of parts.splice(0, count)) this.queuedBytes -= part.length
  }
}

function writeForTile(writer: Writer, tile: Tile, hops: number): void {
  writer.u8(FOR_TILE)
  writeTileId(writer, tile)
  writer.u8(hops)
}

export function writeAddress(writer: Writer, { incarnation, x, z }: Address): void {
  writer.u48(incarnation)
  writer.zigzag(Math.round(clamped(x)))
  writer.zigzag(Math.round(clamped(z)))
}

export function readAddress(reader: Reader): Address {
  return { incarnation: reader.u48(), x: reader.zigzag(MAX_COORDINATE), z: reader.zigzag(MAX_COORDINATE) }
}
