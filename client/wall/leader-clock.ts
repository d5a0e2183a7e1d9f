// The leader's clock as a screen reckons it, by Cristian's algorithm. The quickest round trip errs least, so it decides.
import type { Pong } from './protocol.js'

/** Some eight seconds, in which two clocks drift by well under a millisecond. */
const SAMPLES = 256

export class LeaderClock {
  readonly #samples: Array<{ tripMs: number; offsetMs: number }> = []
  #offsetMs = -Infinity

  hear({ screenMs, leaderMs }: Pong, nowMs: number): void {
    this.#samples.push({ tripMs: nowMs - screenMs, offsetMs: leaderMs - (screenMs + nowMs) / 2 })
    if (this.#samples.length > SAMPLES) this.#samples.shift()
    this.#offsetMs = this.#samples.reduce((best, one) => (one.tripMs <= best.tripMs ? one : best)).offsetMs
  }

  /** Minus infinity until it has heard. */
  at(screenMs: number): number {
    return screenMs + this.#offsetMs
  }
}
