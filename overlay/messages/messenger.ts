// What all kinds of message share: serial numbers, duplicate suppression, and each link's queue.
import type { Core } from '../core.js'
import type { Link } from '../links/link.js'
import { mix } from '../random.js'
import { sizeOf, type Message, type RoutedMessage, type Broadcast, type UncheckedRouted } from '../wire/messages.js'

const MAX_QUEUED_BYTES = 128 * 1024
/** Of an upload budget. */
const MAX_QUEUED_SECONDS = 4
/** In each of two generations; a duplicate arrives within seconds. */
const MAX_REMEMBERED = 8192
const GENERATION_MS = 20_000

export class Messenger {
  private serial = 0
  private recent: Set<number> | undefined
  private older: Set<number> | undefined
  private recentSince = 0

  constructor(private readonly core: Core) {}

  nextSerial(): number {
    return (this.serial = (this.serial + 1) & 0xffffff)
  }

  /** True the first time that a message is seen. One that `isWelcome` refuses is not remembered, and may come again. */
  isNew(message: Broadcast | UncheckedRouted | RoutedMessage, isWelcome: () => boolean = () => true): boolean {
    // The content counts too, or a neighbour could mute a sender by using its next serial numbers first.
    const content = message.kind === 'broadcast' ? message.payload : message.content
    let hash = message.from | 0
    const signed = content instanceof Uint8Array ? content : content.peerRecord
    for (const byte of signed instanceof Uint8Array ? signed : signed.bytes) hash = mix(hash + byte)
    const key = (hash >>> 3) * 2 ** 24 + message.serial
    if (this.recent?.has(key) || this.older?.has(key) || !isWelcome()) return false
    if (this.recent && this.recent.size >= MAX_REMEMBERED) this.age()
    this.recent ??= new Set()
    this.recent.add(key)
    return true
  }

  /** False when the link's queue is full. All that is queued before the next flush shares a frame. */
  queue(link: Link, message: Message, patienceMs = 0): boolean {
    const room = Math.min(MAX_QUEUED_BYTES, this.core.budget.allowedPerSecond * MAX_QUEUED_SECONDS)
    if (link.queuedBytes > 0 && link.queuedBytes + sizeOf(message) > room) return false
    link.queue ??= []
    link.queue.push(message)
    link.queuedBytes += sizeOf(message)
    this.core.outbox.flushWithin(link, patienceMs)
    return true
  }

  sweep(): void {
    if (this.core.now - this.recentSince > GENERATION_MS) this.age()
  }

  private age(): void {
    this.older = this.recent
    this.recent = undefined
    this.recentSince = this.core.now
  }
}
