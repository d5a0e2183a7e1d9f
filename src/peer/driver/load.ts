// Whether the shared world takes too much of a peer's time.

const WINDOW_MS = 2000
/** Beyond this share of wall time, frames and poses are late. */
const MAX_SHARE = 0.5
/** One busy window may be a burst: a snapshot arriving, or the physics engine warming up. */
const BUSY_WINDOWS = 2
/** A longer call says that the process was paused, more than that it had work. */
const MAX_CALL_MS = 500
/** Shedding ends the overload, so without a wait the work would come straight back. */
export const SHED_MS = 30_000

export class Load {
  /** Until then, the peer leaves behaviours and physics to others. */
  shedsUntil = -Infinity
  private busyMs = 0
  private busyWindows = 0

  constructor(private windowAt: number) {}

  /** A call ended at `now`, and took `spentMs`. */
  add(now: number, spentMs: number): void {
    this.busyMs += Math.min(spentMs, MAX_CALL_MS)
    const elapsedMs = now - this.windowAt
    if (elapsedMs < WINDOW_MS) return
    this.busyWindows = this.busyMs > MAX_SHARE * elapsedMs ? this.busyWindows + 1 : 0
    if (this.busyWindows >= BUSY_WINDOWS) this.shedsUntil = now + SHED_MS
    this.windowAt = now
    this.busyMs = 0
  }
}
