// This peer's own avatar: what the application last said, at full precision.
import { MAX_COORDINATE } from '../limits.js'
import { FOREVER } from '../tuning.js'
import type { AvatarState, Motion, Quaternion, Vector3 } from '../types.js'
import { PositionHistory } from './history.js'
import { accelerated, ACCELERATION_SECONDS, TURN_STEP, type Pose } from './pose.js'
import { NO_ORIENTATION, packOrientation, packSpin, spun } from './rotation.js'
import { stanceOf } from './stance.js'
import { TurnEstimator } from './turn.js'

/** The most that an acceleration may be, in speed limits a second: from full speed to full speed back. */
export const MAX_ACCELERATION_RATIO = 2 / ACCELERATION_SECONDS
/** Calls arrive unevenly, so a step may exceed the speed limit by this much time before it is a teleport. */
const JUMP_SLACK_SECONDS = 0.5
const STILL: Readonly<Vector3> = [0, 0, 0]

export class Avatar {
  private movedAt = 0
  /** When an estimated velocity runs out, and the avatar is back at the last position given. */
  private restsAt = FOREVER
  private readonly position: Vector3 = [0.5, 0.5, 0.5]
  private readonly velocity: Vector3 = [0.5, 0.5, 0.5]
  private readonly acceleration: Vector3 = [0.5, 0.5, 0.5]
  private orientation: Quaternion | null = null
  private spin = STILL
  private animation = 0
  private animationSince = 0
  private history: PositionHistory | undefined
  private readonly turn = new TurnEstimator()

  constructor(
    position: Readonly<Vector3>,
    private maxSpeed: number,
    private readonly fitsTurns = true
  ) {
    this.move(0, { position, velocity: STILL })
  }

  /** Whether reaching `to` now would break the speed limit, from both the last position given and its extrapolation. */
  isJump(now: number, to: Readonly<Vector3>): boolean {
    const slack = this.maxSpeed * JUMP_SLACK_SECONDS
    let fromGiven = 0
    let fromGlide = 0
    for (let axis = 0; axis < 3; axis++) {
      fromGiven += (to[axis] - this.position[axis]) ** 2
      fromGlide += (to[axis] - this.positionAt(now, axis)) ** 2
    }
    // A source that was silent has stood still for all that others know, so only its last two seconds count.
    const seconds = Math.min(2, (now - this.movedAt) / 1000)
    return fromGlide > slack ** 2 && fromGiven > (slack + this.maxSpeed * seconds) ** 2
  }

  setSpeedLimit(now: number, maxSpeed: number): void {
    const { position, velocity } = this.stateAt(now)
    const { restsAt, spin } = this
    this.maxSpeed = maxSpeed
    this.move(now, { position, velocity: restsAt === FOREVER ? velocity : STILL })
    this.spin = spin
  }

  forgetPath(): void {
    this.history?.clear()
  }

  move(now: number, motion: Motion): void {
    let { velocity, acceleration } = motion
    this.restsAt = FOREVER
    if (velocity) this.history?.clear()
    else {
      const estimate = (this.history ??= new PositionHistory()).add(now, motion.position)
      velocity = estimate.velocity
      acceleration ??= estimate.acceleration
      this.restsAt = now + estimate.validMs
    }
    if (motion.orientation) this.orientation = [...motion.orientation]
    else if (this.spin !== STILL) this.orientation = this.orientationAt(now)
    this.spin = motion.angularVelocity ? [...motion.angularVelocity] : STILL
    if (motion.animation !== undefined && motion.animation !== this.animation) {
      this.animation = motion.animation
      this.animationSince = now
    }
    this.movedAt = now
    setWithin(this.position, motion.position, Infinity)
    setWithin(this.velocity, velocity, this.maxSpeed)
    this.accelerate(acceleration ?? STILL)
    this.turn.add(now, acceleration || !this.fitsTurns ? STILL : this.velocity)
  }

  positionAt(now: number, axis: number): number {
    const seconds = now >= this.restsAt ? 0 : (now - this.movedAt) / 1000
    const value = this.position[axis] + this.velocity[axis] * seconds + this.acceleration[axis] * accelerated(seconds)
    return Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value))
  }

  stateAt(now: number): AvatarState {
    return {
      position: [this.positionAt(now, 0), this.positionAt(now, 1), this.positionAt(now, 2)],
      velocity: [this.velocityAt(now, 0), this.velocityAt(now, 1), this.velocityAt(now, 2)],
      orientation: this.orientationAt(now),
      animation: this.animation,
      animationSeconds: this.animation === 0 ? 0 : (now - this.animationSince) / 1000
    }
  }

  /** Overwrites `pose` with the next in its sequence. */
  sample(now: number, pose: Pose): void {
    const isAccelerating = now < this.restsAt && now - this.movedAt < 1000 * ACCELERATION_SECONDS
    pose.time = now
    pose.sequence = (pose.sequence + 1) & 255
    pose.x = centi(this.positionAt(now, 0))
    pose.y = centi(this.positionAt(now, 1))
    pose.z = centi(this.positionAt(now, 2))
    const angle = this.turn.tangentAngleAt(now)
    const [vx, vz] = [this.velocityAt(now, 0), this.velocityAt(now, 2)]
    pose.vx = centi(angle === 0 ? vx : vx * Math.cos(angle) - vz * Math.sin(angle))
    pose.vy = centi(this.velocityAt(now, 1))
    pose.vz = centi(angle === 0 ? vz : vz * Math.cos(angle) + vx * Math.sin(angle))
    pose.turn = Math.round(this.turn.rateAt(now) / TURN_STEP) | 0
    pose.ax = isAccelerating ? centi(this.acceleration[0]) : 0
    pose.ay = isAccelerating ? centi(this.acceleration[1]) : 0
    pose.az = isAccelerating ? centi(this.acceleration[2]) : 0
    const orientation = this.orientationAt(now)
    const [packed, spin] = orientation ? [packOrientation(orientation), packSpin(this.spin)] : [NO_ORIENTATION, 0]
    pose.stance = stanceOf(packed, spin, this.animation, this.animationSince)
  }

  /** Only as much as keeps the velocity that it leads to within the limit. */
  private accelerate(wanted: Readonly<Vector3>): void {
    const { velocity, acceleration } = this
    if (wanted === STILL) return void acceleration.fill(0)
    for (let axis = 0; axis < 3; axis++) acceleration[axis] = velocity[axis] + wanted[axis] * ACCELERATION_SECONDS
    setWithin(acceleration, acceleration, this.maxSpeed)
    for (let axis = 0; axis < 3; axis++)
      acceleration[axis] = (acceleration[axis] - velocity[axis]) / ACCELERATION_SECONDS
  }

  private velocityAt(now: number, axis: number): number {
    if (now >= this.restsAt) return 0
    const during = Math.min((now - this.movedAt) / 1000, ACCELERATION_SECONDS)
    return Math.max(-this.maxSpeed, Math.min(this.maxSpeed, this.velocity[axis] + this.acceleration[axis] * during))
  }

  private orientationAt(now: number): Quaternion | null {
    return this.orientation && spun(this.orientation, this.spin, (now - this.movedAt) / 1000)
  }
}

function setWithin(target: Vector3, value: Readonly<Vector3>, maxLength: number): void {
  const length = Math.sqrt(value[0] ** 2 + value[1] ** 2 + value[2] ** 2)
  const scale = length > maxLength ? maxLength / length : 1
  for (let axis = 0; axis < 3; axis++) target[axis] = value[axis] * scale
}

function centi(value: number): number {
  return Math.round(value * 100) | 0
}
