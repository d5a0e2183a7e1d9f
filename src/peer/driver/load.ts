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

export interface Load {
  windowAt: number
  busyMs: number
  busyWindows: number
  shedsUntil: number
}

export function idleLoad(now: number): Load {
  return { windowAt: now, busyMs: 0, busyWindows: 0, shedsUntil: -Infinity }
}

/** The load after a call that ended at `now` and took `spentMs`. */
export function loadAfter(load: Load, now: number, spentMs: number): Load {
  const busyMs = load.busyMs + Math.min(spentMs, MAX_CALL_MS)
  const elapsedMs = now - load.windowAt
  if (elapsedMs < WINDOW_MS) return { ...load, busyMs }
  const busyWindows = busyMs > MAX_SHARE * elapsedMs ? load.busyWindows + 1 : 0
  const shedsUntil = busyWindows >= BUSY_WINDOWS ? now + SHED_MS : load.shedsUntil
  return { windowAt: now, busyMs: 0, busyWindows, shedsUntil }
}
