// Keeps the poses that this peer sends within the speed limit and the teleport rate, whatever the application does. An
// avatar that may not jump yet is seen running toward its true position.
import { Bucket } from './token-bucket.js'
import { TELEPORTS } from './rates.js'
import { aheadAfter, metresBetween, withRounding } from '../motion/speed-limit.js'
import { Pose } from '../motion/pose.js'
import type { Tuning } from '../tuning.js'

/** Calls arrive unevenly, so an avatar may be this far ahead of the limit. */
const SLACK_SECONDS = 2

export class SpeedLimiter {
  private readonly told = new Pose()
  private metresAhead = 0
  private readonly teleports = new Bucket(TELEPORTS)

  constructor(private readonly core: { readonly tuning: Tuning }) {}

  private get tuning(): Tuning {
    return this.core.tuning
  }

  /** What the avatar gained under another speed limit is not held against it. */
  forgive(): void {
    this.metresAhead = 0
  }

  /** Takes a token for a teleport, if there is one. */
  mayTeleport(now: number): boolean {
    return this.tuning.teleports && this.teleports.take(now)
  }

  isWithinLimit(pose: Pose): boolean {
    return this.aheadWith(pose) <= SLACK_SECONDS * this.tuning.maxSpeed
  }

  /** Moves `pose` back along the straight line to the furthest point that the speed limit allows. */
  holdBack(pose: Pose): void {
    const { told } = this
    const { maxSpeed } = this.tuning
    const metres = metresBetween(told, pose)
    const share = Math.min(1, (maxSpeed * (pose.time - told.time)) / 1000 / metres)
    const [dx, dy, dz] = [pose.x - told.x, pose.y - told.y, pose.z - told.z]
    // Slower near the end, so that a receiver's prediction does not overshoot.
    const pace = Math.min(maxSpeed / metres, 1 - share)
    pose.x = told.x + Math.round(dx * share)
    pose.y = told.y + Math.round(dy * share)
    pose.z = told.z + Math.round(dz * share)
    pose.vx = (dx * pace) | 0
    pose.vy = (dy * pace) | 0
    pose.vz = (dz * pace) | 0
    pose.ax = pose.ay = pose.az = pose.turn = 0
  }

  tell(pose: Pose, isJump: boolean): void {
    this.metresAhead = isJump ? 0 : this.aheadWith(pose)
    this.told.copy(pose)
  }

  private aheadWith(pose: Pose): number {
    return aheadAfter(this.metresAhead, this.told, pose, withRounding(this.tuning.maxSpeed))
  }
}
