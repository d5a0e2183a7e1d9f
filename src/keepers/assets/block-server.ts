// Sends blocks to those who ask, but only so many at once that no queue builds up in front of poses.
import type { Said } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { peerOf, type Member } from '../../wire/configurations.js'
import type { Needs } from './needs.js'

/** The window grows while blocks are confirmed within this much more than their asker's round trip. */
const TARGET_MS = 80
const MAX_WINDOW = 32
const UNCONFIRMED_MS = 3000
/** Whoever would wait longer than this many windows for a turn is sent to others, who have blocks by then. */
const ASKERS_PER_WINDOW = 12
const MAX_QUEUED_FOR_ONE = 32
const MAX_REMEMBERED = 256

interface Delivery {
  readonly to: string
  readonly asset: string
  readonly digest: string
}

export class BlockServer {
  /** By asker. They take turns, in this order. */
  private readonly queues = new Map<string, Delivery[]>()
  private flying: Array<Delivery & { sentAt: number }> = []
  private window = 1
  /** By asker: the quickest that it has confirmed a block. */
  private readonly quickest = new BoundedMap<string, number>(MAX_REMEMBERED)

  constructor(private readonly parts: Needs<'blockStore' | 'neighbours' | 'messenger'>) {}

  onSeek(from: Member, { assets }: Said<'seekAssets'>): void {
    const { blockStore, messenger } = this.parts
    const held = assets.filter(asset => blockStore.proofOf(asset, asset))
    if (held.length > 0) messenger.send(from, { kind: 'holdAssets', assets: held })
  }

  onWant(from: Member, { asset, digests }: Said<'wantBlocks'>): void {
    const { blockStore, messenger } = this.parts
    const to = peerOf(from)
    const queue = this.queues.get(to) ?? []
    const isServed = queue.length > 0 || this.queues.size < ASKERS_PER_WINDOW * this.window
    const refused: string[] = []
    for (const digest of digests) {
      if (!isServed || queue.length === MAX_QUEUED_FOR_ONE || !blockStore.proofOf(asset, digest)) refused.push(digest)
      else if (!queue.some(one => one.digest === digest)) queue.push({ to, asset, digest })
    }
    if (queue.length > 0) this.queues.set(to, queue)
    if (refused.length > 0) messenger.send(from, { kind: 'lackBlocks', asset, digests: refused })
    this.give()
  }

  onGot(from: Member, { digest }: Said<'gotBlock'>): void {
    const index = this.flying.findIndex(one => one.digest === digest && one.to === peerOf(from))
    if (index < 0) return
    const [{ to, sentAt }] = this.flying.splice(index, 1)
    const isPrompt = this.parts.now - sentAt <= this.roundTripTo(to, this.parts.now - sentAt) + TARGET_MS
    const isFilled = this.flying.length + 2 > this.window
    if (!isPrompt) this.window = Math.max(1, this.window - 0.5)
    else if (isFilled) this.window = Math.min(MAX_WINDOW, this.window + 1 / Math.sqrt(this.window))
    this.give()
  }

  tick(): void {
    const isLate = ({ sentAt }: { sentAt: number }): boolean => this.parts.now - sentAt > UNCONFIRMED_MS
    const silent = this.flying.filter(isLate).map(({ to }) => to)
    if (silent.length === 0) return
    this.flying = this.flying.filter(one => !isLate(one))
    for (const to of silent) this.queues.delete(to)
    this.window = Math.max(1, this.window / 2)
    this.give()
  }

  private give(): void {
    const { now, blockStore, messenger } = this.parts
    while (this.queues.size > 0 && this.flying.length + 1 <= this.window) {
      const [[to, [next, ...rest]]] = this.queues
      this.queues.delete(to)
      if (rest.length > 0) this.queues.set(to, rest)
      const bytes = blockStore.proofOf(next.asset, next.digest)?.bytes
      if (!bytes) continue
      this.flying.push({ ...next, sentAt: now })
      messenger.send(next.to, { kind: 'block', bytes })
    }
  }

  private roundTripTo(id: string, confirmedMs: number): number {
    const linked = this.parts.neighbours.others.find(({ peerRecord, links }) => links && peerRecord?.id === id)
    if (linked?.roundTripMs !== undefined) return linked.roundTripMs
    this.quickest.set(id, Math.min(confirmedMs, this.quickest.get(id) ?? Infinity))
    return this.quickest.get(id)!
  }
}
