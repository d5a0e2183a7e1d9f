// Delay-based congestion control: an estimate of what the uplink carries, cut when it queues and raised while it does not.
import { NEVER } from '../tuning.js'

/** Bytes a second. A peer that sends less is not the cause of a queue, which may be one for a busy processor. */
const MIN_RATE = 700
/** Above this, the estimate is forgotten. */
const MAX_RATE = 1_000_000
/** A queue is taken to have built up over this time. */
const BUILD_UP_MS = 1500
/** For each sweep: while the rate is not used up, which proves nothing; while it is; and once the last queue is long past. */
const IDLE_GROWTH = 1.01
const GROWTH = 1.03
const QUICK_GROWTH = 1.2
const LONG_PAST_MS = 20_000

export class UplinkRate {
  bytesPerSecond = Infinity
  /** The queue that was last measured has drained by then. Until then, another says nothing about the new rate. */
  private drainedAt = NEVER

  /** Once a sweep. Says whether the rate was cut. */
  update(now: number, sentPerSecond: number, queueMs: number): boolean {
    if (now <= this.drainedAt) return false
    if (queueMs > 0 && sentPerSecond > MIN_RATE) {
      this.bytesPerSecond = Math.max(MIN_RATE, (sentPerSecond * BUILD_UP_MS) / (BUILD_UP_MS + queueMs))
      this.drainedAt = now + queueMs
      return true
    }
    const isUsedUp = sentPerSecond > 0.75 * this.bytesPerSecond
    this.bytesPerSecond *= !isUsedUp ? IDLE_GROWTH : now - this.drainedAt < LONG_PAST_MS ? GROWTH : QUICK_GROWTH
    if (this.bytesPerSecond > MAX_RATE) this.bytesPerSecond = Infinity
    return false
  }
}
