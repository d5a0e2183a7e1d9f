// Waiting for the overlay to reach its place, after a join or a teleport.
import { VorldError } from '../../api/errors.js'
import { ignore, within } from '../../async/signals.js'

export interface Placement {
  /** Rejects with `unreachable` after `timeoutMs`, or with the signal's reason. */
  wait(timeoutMs: number, signal: AbortSignal): Promise<void>
  check: () => void
}

export function createPlacement(isPlaced: () => boolean): Placement {
  const waiting = new Set<() => void>()
  return {
    wait(timeoutMs, signal) {
      let wake: () => void = ignore
      const placed = new Promise<void>(resolve => (wake = resolve))
      if (isPlaced()) return Promise.resolve()
      waiting.add(wake)
      return within(timeoutMs, signal, () => placed)
        .catch((cause: unknown) => {
          signal.throwIfAborted()
          throw new VorldError('unreachable', 'The peers near that place are unreachable: none answered in time.', {
            cause
          })
        })
        .finally(() => waiting.delete(wake))
    },
    check() {
      if (isPlaced()) for (const wake of waiting) wake()
    }
  }
}
