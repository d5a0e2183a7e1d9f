// Measures the queue in this peer's own uplink, where a kernel and a modem hold many seconds without pushing back. A late
// echo may be one link's fault, so several links are pinged. All share the queue, so the first answer bounds it.
import type { Core } from '../core.js'
import { DIAL_TIMEOUT_MS, NEVER } from '../tuning.js'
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
  private isProbing = false
  private isDoubted = false
  private jammedUntil = NEVER
  private queueMs = 0

  constructor(private readonly core: Pick<Core, 'now' | 'links'>) {}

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
    this.isDoubted = true
  }

  sentHello(): void {
    this.hellos.push(this.core.now)
  }

  /** All that was sent until then has left the queue. */
  confirm(sentAt: number): void {
    while (this.hellos.length > 0 && this.hellos[0] <= sentAt) this.hellos.shift()
  }

  /** After the link's clock has taken an echo. */
  echoed({ clock: { confirmedAt, outboundDelayMs } }: Link): void {
    this.confirm(confirmedAt)
    const isAnswer = this.isProbing && confirmedAt >= this.probedAt
    if (isAnswer) this.isProbing = false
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
    const gapMs = this.isProbing ? DIAL_TIMEOUT_MS : PROBE_GAP_MS
    if ((this.isDoubted || this.hasStuckHellos) && now - this.probedAt >= gapMs) this.probe()
    return queueMs
  }

  private probe(): void {
    const { now, links } = this.core
    // The oldest links are the hardest for a liar to become.
    const oldest = links.active.filter(link => !link.isSuspect).sort((a, b) => a.since - b.since)
    this.isDoubted = false
    // One link's delay may be at its far end.
    this.isProbing = oldest.length > 1
    this.probedAt = now
    for (const link of this.isProbing ? oldest.slice(0, PINGED_LINKS) : []) links.ping(link)
  }
}
