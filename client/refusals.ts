// The library speaks of quorums and voters. A visitor needs to know only what waits, and for whom.
import { VorldError, type PauseReason } from '../src/browser.js'

export const PAUSES: Record<PauseReason, string> = {
  'no-quorum': 'Trading is paused until the host is back. Your things are safe.',
  handover: 'Trading is paused while the world moves to a new version. Your things are safe.',
  forked: "Trading is paused until the host has repaired the world's records."
}

export function pauseOf(error: unknown): PauseReason | undefined {
  return error instanceof VorldError ? error.why : undefined
}

export function inVisitorsWords(error: unknown): string {
  const why = pauseOf(error)
  if (why) return PAUSES[why]
  return error instanceof Error ? error.message : String(error)
}
