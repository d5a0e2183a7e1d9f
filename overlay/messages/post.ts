// What shouts, parcels and notes share: serial numbers, the memory of which have passed, and each link's queue.
import type { Core } from '../core.js'
import type { Link } from '../links/link.js'
import { mix } from '../random.js'
import { sizeOf, type Mail, type Parcel, type Shout, type UncheckedParcel } from '../wire/parcel.js'

const MAX_QUEUED_BYTES = 128 * 1024
/** Of an upload budget. */
const MAX_QUEUED_SECONDS = 4
/** Each of two generations; a double arrives within seconds. */
const MAX_REMEMBERED = 8192
const GENERATION_MS = 20_000

export class Post {
  private serial = 0
  private recent: Set<number> | undefined
  private older: Set<number> | undefined
  private recentSince = 0

  constructor(private readonly core: Core) {}

  nextSerial(): number {
    return (this.serial = (this.serial + 1) & 0xffffff)
  }

  /** True the first time that a message passes. One that is not welcome may yet come another way. */
  isNew(mail: Shout | UncheckedParcel | Parcel, isWelcome: () => boolean = () => true): boolean {
    // The content counts too, or a neighbour could mute a sender by using its next serial numbers first.
    const content = mail.kind === 'shout' ? mail.payload : mail.content
    let hash = mail.from | 0
    const signed = content instanceof Uint8Array ? content : content.peerRecord
    for (const byte of signed instanceof Uint8Array ? signed : signed.bytes) hash = mix(hash + byte)
    const key = (hash >>> 3) * 2 ** 24 + mail.serial
    if (this.recent?.has(key) || this.older?.has(key) || !isWelcome()) return false
    if (this.recent && this.recent.size >= MAX_REMEMBERED) this.age()
    this.recent ??= new Set()
    this.recent.add(key)
    return true
  }

  /** False when the link's queue is full. All that is queued before the next flush shares a frame. */
  queue(link: Link, mail: Mail, patienceMs = 0): boolean {
    const room = Math.min(MAX_QUEUED_BYTES, this.core.budget.bytesPerSecond * MAX_QUEUED_SECONDS)
    if (link.mailBytes > 0 && link.mailBytes + sizeOf(mail) > room) return false
    link.mail.push(mail)
    link.mailBytes += sizeOf(mail)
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
