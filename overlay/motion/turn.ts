// The rate of turn of an avatar whose source gives velocities, for the constant turn rate and velocity (CTRV) model.
import { NEVER } from '../tuning.js'
import type { Vector3 } from '../types.js'

/** Velocities closer in time than this are mostly noise. */
const MIN_SPACING_MS = 80
/** After a longer gap the past says nothing. */
const MAX_SPACING_MS = 500
/** Radians a second. A slower turn is a shaky hand, and a faster one is a corner. */
const MIN_RATE = 0.2
const MAX_RATE = 6

export class TurnEstimator {
  /** Radians a second, from x toward z. */
  private rate = 0
  private lastRate = 0
  private at = NEVER
  private spacingMs = 0
  /** The latest move, which may have come too soon to count, and its distance from the one before. */
  private movedAt = NEVER
  private moveGapMs = 0
  private vx = 0
  private vz = 0

  add(now: number, velocity: Readonly<Vector3>): void {
    const spacingMs = now - this.at
    this.moveGapMs = Math.min(now - this.movedAt, MAX_SPACING_MS)
    this.movedAt = now
    if (spacingMs < MIN_SPACING_MS) return
    const cross = this.vx * velocity[2] - this.vz * velocity[0]
    const dot = this.vx * velocity[0] + this.vz * velocity[2]
    const rate = cross === 0 || spacingMs > MAX_SPACING_MS ? 0 : (1000 * Math.atan2(cross, dot)) / spacingMs
    // The minmod limiter: only as much of a turn as two steps agree on.
    const agreed = rate * this.lastRate <= 0 ? 0 : Math.abs(rate) < Math.abs(this.lastRate) ? rate : this.lastRate
    this.rate = Math.abs(agreed) < MIN_RATE || Math.abs(rate) > MAX_RATE ? 0 : agreed
    this.lastRate = rate
    this.at = now
    this.spacingMs = spacingMs
    this.vx = velocity[0]
    this.vz = velocity[2]
  }

  /** A source that has fallen silent goes straight on. */
  rateAt(now: number): number {
    return now - this.at > 1.5 * this.spacingMs ? 0 : this.rate
  }

  /** An avatar glides straight from one move to the next, so the arc's tangent matches its velocity only half way. */
  tangentAngleAt(now: number): number {
    return (this.rateAt(now) * (now - this.movedAt - this.moveGapMs / 2)) / 1000
  }
}
