// The library speaks of quorums and voters. A visitor needs to know only what waits, and for whom.
import { VorldError, type PauseReason, type VorldErrorCode } from '../../src/browser.js'

export const PAUSES: Record<PauseReason, string> = {
  'no-quorum': 'Trading is paused until the host is back. Your things are safe.',
  handover: 'Trading is paused while the world moves to a new version. Your things are safe.',
  forked: "Trading is paused until the host has repaired the world's records."
}

/** For refusals whose own message is a programmer's, with ids or the names of fields. */
const SENTENCES: Partial<Record<VorldErrorCode, string>> = {
  'unknown-object': 'that thing is not here any more.',
  'unknown-peer': 'that person is not here any more.',
  'bad-coordinates': 'that place is beyond the edge of the world.',
  insufficient: 'there is not enough to pay with.'
}

export function pauseOf(error: unknown): PauseReason | undefined {
  return error instanceof VorldError ? error.why : undefined
}

export function inVisitorsWords(error: unknown): string {
  const why = pauseOf(error)
  if (why) return PAUSES[why]
  if (error instanceof VorldError) return SENTENCES[error.code] ?? error.message
  return error instanceof Error ? error.message : String(error)
}
