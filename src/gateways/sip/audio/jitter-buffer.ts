// An adaptive jitter buffer. Samples wait in a ring at their RTP timestamps, so packets may have any length and order.
import { FRAME_SAMPLES, SAMPLE_RATE } from './frames.js'

/** About a second. A power of two, so that a timestamp keeps its place in the ring when it wraps. */
const CAPACITY = 8192
/** How long the slowest packets should still wait. */
const MARGIN = 0.06 * SAMPLE_RATE
/** When all packets of this many frames have come earlier than that, the delay is cut. */
const CALM_FRAMES = 250
/** A missing frame is the last one again, this much quieter. */
const FADE = 0.5

export class JitterBuffer {
  /** NaN where nothing has come. */
  readonly #ring = new Float32Array(CAPACITY).fill(NaN)
  #ssrc?: number
  /** The timestamps of the next sample to play, and of the one after the newest. */
  #head = 0
  #end = 0
  #last = new Int16Array(FRAME_SAMPLES)
  #calm = { frames: 0, leastWait: Infinity }

  put({ ssrc, timestamp }: { ssrc: number; timestamp: number }, samples: Int16Array): void {
    if (samples.length > CAPACITY / 2) return
    const wait = (timestamp - this.#head) | 0
    const isNewest = ((timestamp - this.#end) | 0) >= 0
    const hasJumped = wait < -CAPACITY || wait + samples.length > CAPACITY
    if (ssrc !== this.#ssrc || hasJumped || (wait < 0 && isNewest)) this.#restart(ssrc, timestamp)
    else if (wait < 0) return this.#lengthen()
    for (const [at, sample] of samples.entries()) this.#ring[(timestamp + at) & (CAPACITY - 1)] = sample
    if (((timestamp - this.#end) | 0) >= 0) this.#end = (timestamp + samples.length) | 0
    this.#calm.leastWait = Math.min(this.#calm.leastWait, (timestamp - this.#head) | 0)
  }

  /** The next frame, to be taken every 20 ms. */
  take(): Int16Array {
    if (++this.#calm.frames === CALM_FRAMES) this.#shorten()
    return (this.#last = this.#last.map(before => {
      const sample = this.#next()
      return Number.isNaN(sample) ? FADE * before : sample
    }))
  }

  #next(): number {
    const at = this.#head & (CAPACITY - 1)
    const sample = this.#ring[at]
    this.#ring[at] = NaN
    this.#head = (this.#head + 1) | 0
    return sample
  }

  #restart(ssrc: number, timestamp: number): void {
    this.#ring.fill(NaN)
    this.#ssrc = ssrc
    this.#head = (timestamp - MARGIN) | 0
    this.#end = timestamp | 0
  }

  /** A packet was overtaken, and missed its turn. */
  #lengthen(): void {
    if (((this.#end - this.#head) | 0) < CAPACITY / 2) this.#head = (this.#head - FRAME_SAMPLES) | 0
    this.#calm.leastWait = 0
  }

  #shorten(): void {
    const spare = this.#calm.leastWait - MARGIN
    if (spare > FRAME_SAMPLES && spare < Infinity) for (let skipped = 0; skipped < spare; skipped++) this.#next()
    this.#calm = { frames: 0, leastWait: Infinity }
  }
}
