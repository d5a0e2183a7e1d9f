// The library speaks of quorums and voters. A visitor needs to know only what waits, and for whom.
import { VorldError, type PauseReason, type VorldErrorCode } from '../../src/browser.js'

export const PAUSES: Record<PauseReason, string> = {
  'no-quorum':
    'Trading is paused until a keeper of this world is here. You can still chat and build, and your things are safe.',
  handover: 'Trading is paused while the world moves to a new version. Your things are safe.',
  forked: "Trading is paused until the founder has repaired the world's records."
}

/** Replaces the messages that are written for programmers, with ids or the names of fields. */
const SENTENCES: Partial<Record<VorldErrorCode, string>> = {
  'unknown-object': 'that thing is not here any more.',
  'unknown-peer': 'that person is not here any more.',
  'bad-coordinates': 'that place is beyond the edge of the world.',
  insufficient: 'there is not enough to pay with.'
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))

export function inVisitorsWords(error: unknown): string {
  if (!(error instanceof VorldError)) return messageOf(error)
  return error.why ? PAUSES[error.why] : (SENTENCES[error.code] ?? error.message)
}
