// Estimates when a frame was sent, on this peer's clock, from its 16-bit timestamp. Clocks are never synchronised.

/** Until a round trip has been measured. */
const ASSUMED_ROUND_TRIP_MS = 60
/** The minimum delay may rise by 1 ms in this time, which follows clocks whose rates differ by up to 0.2%. */
const CREEP_MS = 500
const STEP_SLACK_MS = 20
/** More than creep and jitter. */
const QUEUE_MS = 100
const MAX_ROUND_TRIP_MS = 4000
/** Echoes come quickly at first, since the first sample may have been held up. */
const FIRST_ECHO_GAP_MS = 500
const LAST_ECHO_GAP_MS = 16_000
/** They stay quick while the round trip is more likely a queue than a distance. */
const DOUBTFUL_ROUND_TRIP_MS = 400
/** A frame is early only by what held up the first ones, but late by all that a reliable channel has waited. */
const MAX_EARLY_MS = 12_000

const unwrapped = (ms: number): number => ((ms + MAX_EARLY_MS) & 0xffff) - MAX_EARLY_MS

export class LinkClock {
  /** The smallest recent round trip. */
  roundTripMs = ASSUMED_ROUND_TRIP_MS
  lastStamp = 0
  lastArrivedAt = 0
  nextEchoAt = 0
  /** When the latest frame that the other end has echoed was sent. */
  confirmedAt = -1
  /** How much longer than the quickest that frame took to get there. */
  outboundDelayMs = 0
  private lastDelayMs = 0
  private echoGapMs = FIRST_ECHO_GAP_MS
  /** The other end has echoed a frame, so the link is open both ways. */
  hasRoundTrip = false
  /** Arrival time less timestamp, modulo 2^16, for the quickest recent frame; -1 before the first. */
  private quickest = -1
  private creptAt = 0

  /** Notes a frame's arrival, and returns how much longer than the quickest it took. */
  arrive(now: number, stamp: number): number {
    this.lastStamp = stamp
    this.lastArrivedAt = now
    const creep = ((now - this.creptAt) / CREEP_MS) | 0
    this.creptAt += creep * CREEP_MS
    const delayMs = unwrapped(now - stamp - this.quickest - creep)
    if (this.quickest < 0 || delayMs < 0) {
      // All frames so far were held up by this much, and so was the round trip.
      if (this.hasRoundTrip && delayMs < -QUEUE_MS) this.roundTripMs = Math.max(0, this.roundTripMs + delayMs)
      this.quickest = (now - stamp) & 0xffff
      return (this.lastDelayMs = 0)
    }
    this.quickest = (this.quickest + creep) & 0xffff
    return (this.lastDelayMs = delayMs)
  }

  /** When a frame that arrives now, `delayMs` later than the quickest, was sent. */
  sentAt(now: number, delayMs: number): number {
    return now - delayMs - (this.roundTripMs >> 1)
  }

  /** The other end got this peer's frame `stamp`, and held it for `heldMs` before the frame that says so. */
  echoed(now: number, stamp: number, heldMs: number): void {
    const sampleMs = Math.max(0, unwrapped(now - stamp) - heldMs)
    const sinceMs = Math.min(LAST_ECHO_GAP_MS, now - this.confirmedAt)
    this.confirmedAt = now - ((now - stamp) & 0xffff)
    // One way cannot take longer than both, so the other clock has stood still, as in a suspend.
    if (this.lastDelayMs > sampleMs + STEP_SLACK_MS) {
      this.quickest = (this.quickest + this.lastDelayMs - Math.max(0, sampleMs - this.roundTripMs)) & 0xffff
      this.lastDelayMs = 0
    }
    // A slow sample is nearly always a queue or a resend, so it raises the estimate only a little.
    const riseMs = Math.floor(((2 + this.roundTripMs / 16) * sinceMs) / LAST_ECHO_GAP_MS)
    const raisedMs = this.hasRoundTrip ? this.roundTripMs + riseMs : Infinity
    this.roundTripMs = Math.min(
      this.lastDelayMs > QUEUE_MS ? Math.max(0, sampleMs - this.lastDelayMs) : sampleMs,
      raisedMs,
      MAX_ROUND_TRIP_MS
    )
    this.hasRoundTrip = true
    this.outboundDelayMs = sampleMs - this.roundTripMs - this.lastDelayMs
  }

  echoSent(now: number): void {
    this.nextEchoAt = now + this.echoGapMs
    if (this.roundTripMs < DOUBTFUL_ROUND_TRIP_MS) this.echoGapMs = Math.min(LAST_ECHO_GAP_MS, 3 * this.echoGapMs)
  }
}
