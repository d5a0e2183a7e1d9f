// Tells the application when the ledger pauses and resumes.
import type { LedgerStatus } from '../../api/types.js'
import type { Events } from './listeners.js'

/** Watching costs the keepers a request every few seconds, so `setWatched` follows whether anyone listens. */
export function watchLedger(
  events: Events,
  setWatched: (isWatched: boolean) => void
): (status: LedgerStatus | undefined) => void {
  let isWatched = false
  let last: LedgerStatus | undefined
  return status => {
    if (events.isHeard('ledger') !== isWatched) {
      isWatched = !isWatched
      last = undefined
      setWatched(isWatched)
    }
    if (!isWatched || !status || status === last) return
    const isNews = !status.running || last?.running === false
    last = status
    if (isNews) events.emit('ledger', status)
  }
}
