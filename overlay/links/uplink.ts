// Measures the queue in this peer's own uplink, where a kernel and a modem hold many seconds without pushing back. A late
// echo may be one link's fault, so several links are pinged. All share the queue, so the first answer bounds it.
import type { Core } from '../core.js'
import { NONE } from '../lists.js'
import { DIAL_TIMEOUT_MS, NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'
import type { Link } from './link.js'

/** More than jitter. */
const LATE_MS = 100
const PINGED_LINKS = 3
const PROBE_GAP_MS = 500
/** Behind this much, a handshake is at risk. */
const JAMMED_MS = 500
/** So many unanswered hellos are stuck, unless something later has got through. */
const STUCK_HELLOS = 3
/** One hello still goes this often, or a few who never answer could keep everyone out. */
const HELLO_GAP_MS = 1000

export class Uplink {
  /** When each hello was sent that may still be in the queue. */
  private hellos: number[] = []
  private probedAt = NEVER
  /** The links of which the first answer is awaited. */
  private pinged: readonly LinkId[] = NONE
  private isDoubted = false
  private jammedUntil = NEVER
  private queueMs = 0

  constructor(private readonly core: Pick<Core, 'now' | 'links' | 'tuning'>) {}

  /** A new link would time out before its hello came through, and its dialler would only try again. */
  get isJammed(): boolean {
    const { now } = this.core
    return now < this.jammedUntil || (this.hasStuckHellos && now - this.hellos.at(-1)! < HELLO_GAP_MS)
  }

  private get hasStuckHellos(): boolean {
    return this.hellos.length >= STUCK_HELLOS && this.core.now - this.hellos[STUCK_HELLOS - 1] > JAMMED_MS
  }

  /** For a sign of a queue, such as a link that pushes back. */
  doubt(): void {
    this.isDoubted = this.core.tuning.congestionControl === 1
  }

  sentHello(): void {
    if (this.core.tuning.congestionControl) this.hellos.push(this.core.now)
  }

  /** All that was sent until then has left the queue. */
  confirm(sentAt: number): void {
    while (this.hellos.length > 0 && this.hellos[0] <= sentAt) this.hellos.shift()
  }

  /** After the link's clock has taken an echo. */
  echoed({ id, clock: { confirmedAt, outboundDelayMs } }: Link): void {
    this.confirm(confirmedAt)
    const isAnswer = this.pinged.includes(id) && confirmedAt >= this.probedAt
    if (isAnswer) this.pinged = NONE
    if (outboundDelayMs < LATE_MS) return
    this.doubt()
    if (isAnswer) this.queueMs = outboundDelayMs
    if (isAnswer && outboundDelayMs > JAMMED_MS)
      this.jammedUntil = this.core.now + Math.min(outboundDelayMs, DIAL_TIMEOUT_MS)
  }

  /** Returns the queue that has been measured since the last sweep, or 0. */
  sweep(): number {
    const { now } = this.core
    const { queueMs } = this
    this.queueMs = 0
    this.confirm(now - DIAL_TIMEOUT_MS)
    const gapMs = this.pinged.length > 0 ? DIAL_TIMEOUT_MS : PROBE_GAP_MS
    if ((this.isDoubted || this.hasStuckHellos) && now - this.probedAt >= gapMs) this.probe()
    return queueMs
  }

  private probe(): void {
    const { now, links } = this.core
    // The oldest links are the hardest for a liar to become.
    const oldest = links.active.filter(link => !link.isSuspect).sort((a, b) => a.since - b.since)
    // A single link's delay may be at its far end.
    const chosen = oldest.length > 1 ? oldest.slice(0, PINGED_LINKS) : []
    this.isDoubted = false
    this.probedAt = now
    this.pinged = chosen.map(({ id }) => id)
    for (const link of chosen) links.ping(link)
  }
}
