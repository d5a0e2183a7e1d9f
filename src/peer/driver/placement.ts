// Waiting for the overlay to reach its place, after a join or a teleport.
import { VorldError } from '../../api/errors.js'
import type { Runtime } from '../../async/runtime.js'
import { within } from '../../async/signals.js'

export class Placement {
  private readonly waiting = new Set<() => void>()

  constructor(
    private readonly isPlaced: () => boolean,
    private readonly runtime: Runtime
  ) {}

  /** Rejects with `unreachable` after `timeoutMs`, or with the signal's reason. */
  async wait(timeoutMs: number, signal: AbortSignal): Promise<void> {
    if (this.isPlaced()) return
    const { promise, resolve } = Promise.withResolvers<void>()
    this.waiting.add(resolve)
    try {
      await within(timeoutMs, signal, () => promise, this.runtime)
    } catch (cause) {
      signal.throwIfAborted()
      throw new VorldError('unreachable', 'The peers near that place are unreachable: none answered in time.', {
        cause
      })
    } finally {
      this.waiting.delete(resolve)
    }
  }

  check(): void {
    if (this.isPlaced()) for (const wake of this.waiting) wake()
  }
}
