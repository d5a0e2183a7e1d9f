// Tells the application when the rendezvous fails, and when it works again.
import type { Events } from './listeners.js'

export function watchRendezvous(events: Events): (problem: string | null) => void {
  let last: string | null = null
  return problem => {
    if (!events.isHeard('rendezvous')) last = null
    else if (problem !== last) events.emit('rendezvous', { problem: (last = problem) })
  }
}
