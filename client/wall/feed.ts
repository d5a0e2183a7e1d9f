// Flow control for one screen. The leader never waits: a screen that falls behind is sent nothing until it has caught
// up, and then a key frame.

export const MAX_LAG_MS = 2000
const MAX_QUEUED_BYTES = 4_000_000

export class Feed {
  #sentMs = -Infinity
  #ackedMs = -Infinity
  /** Of the last key frame. Undefined while it needs one. */
  #keyMs?: number

  ack(ms: number): void {
    this.#ackedMs = ms
  }

  /** What to send of the frame at `ms`. */
  next(ms: number, queuedBytes: number): 'key' | 'changes' | undefined {
    if (this.#keyMs === undefined) {
      if (this.#ackedMs < this.#sentMs) return undefined
      this.#sentMs = this.#keyMs = ms
      return 'key'
    }
    this.#sentMs = ms
    if (ms - Math.max(this.#ackedMs, this.#keyMs) > MAX_LAG_MS || queuedBytes > MAX_QUEUED_BYTES)
      this.#keyMs = undefined
    return 'changes'
  }
}
