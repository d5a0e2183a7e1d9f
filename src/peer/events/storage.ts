// Tells the application, or else the console, when its peer can store no more, or has lost what it stored.
import type { PeerEvents } from '../../api/types.js'
import type { Events } from './listeners.js'

/** A disk or a quota that is nearly full comes and goes. */
const QUIET_MS = 60_000

export function watchStorage(events: Events): (now: number, trouble: PeerEvents['storage'] | undefined) => void {
  const seenAt = { disk: -Infinity, quota: -Infinity, 'rolled-back': -Infinity }
  return (now, trouble) => {
    if (!trouble) return
    const isNews = now - seenAt[trouble.problem] > QUIET_MS
    seenAt[trouble.problem] = now
    if (!isNews) return
    if (events.isHeard('storage')) events.emit('storage', trouble)
    else console.error(trouble.message)
  }
}
