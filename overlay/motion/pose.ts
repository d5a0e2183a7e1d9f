// A pose at one moment, and the dead reckoning that carries it forward.
import { EXPIRY_MS, NEVER } from '../tuning.js'
import type { AvatarState, Quaternion } from '../types.js'
import { NO_ORIENTATION, spun, turnBetween, unpackOrientation, unpackSpin } from './rotation.js'
import { NO_STANCE } from './stance.js'

/** An acceleration holds this long, so that a late update does not send an avatar off on a parabola. */
export const ACCELERATION_SECONDS = 1

/** How far an acceleration of 1 has carried an avatar after `seconds`. */
export function accelerated(seconds: number): number {
  const during = Math.min(seconds, ACCELERATION_SECONDS)
  return during * (seconds - during / 2)
}

/** A turn holds this long, and for half a circle at most. */
const TURN_SECONDS = 1.5
/** Radians a second in one step of `Pose.turn`. */
export const TURN_STEP = 0.05

/** All integers, as on the wire: centimetres and local milliseconds. Poses are overwritten, never allocated anew. */
export class Pose {
  /** When it was true, on this peer's clock. */
  time = NEVER
  /** Counts its owner's samples, modulo 256. */
  sequence = 0
  x = 0
  y = 0
  z = 0
  vx = 0
  vy = 0
  vz = 0
  ax = 0
  ay = 0
  az = 0
  /** The rate at which its heading turns from x toward z. A pose has this or an acceleration. */
  turn = 0
  stance = NO_STANCE

  clone(): Pose {
    const clone = new Pose()
    clone.copy(this)
    return clone
  }

  copy(from: Pose): void {
    this.time = from.time
    this.sequence = from.sequence
    this.x = from.x
    this.y = from.y
    this.z = from.z
    this.vx = from.vx
    this.vy = from.vy
    this.vz = from.vz
    this.ax = from.ax
    this.ay = from.ay
    this.az = from.az
    this.turn = from.turn
    this.stance = from.stance
  }

  /** Times come from estimates of clocks, so they decide only where the sequence may have wrapped. */
  isNewerThan(other: Pose): boolean {
    const gapMs = this.time - other.time
    return Math.abs(gapMs) > 1500 ? gapMs > 0 : (this.sequence - other.sequence) << 24 > 0
  }

  /** Not accelerating, turning or spinning. */
  get isStraight(): boolean {
    return (this.ax | this.ay | this.az | this.turn | this.stance.spin) === 0
  }

  /** Metres a second between the two velocities. */
  speedApartFrom(other: Pose): number {
    return Math.sqrt((this.vx - other.vx) ** 2 + (this.vy - other.vy) ** 2 + (this.vz - other.vz) ** 2) / 100
  }

  xAt(now: number): number {
    reckon(this.turn, now - this.time)
    return (this.x + this.vx * gains[ALONG] - this.vz * gains[ACROSS] + this.ax * gains[ACCELERATED]) / 100
  }

  yAt(now: number): number {
    reckon(0, now - this.time)
    return (this.y + this.vy * gains[ALONG] + this.ay * gains[ACCELERATED]) / 100
  }

  zAt(now: number): number {
    reckon(this.turn, now - this.time)
    return (this.z + this.vz * gains[ALONG] + this.vx * gains[ACROSS] + this.az * gains[ACCELERATED]) / 100
  }

  /** Square metres over the ground to where another pose puts its avatar. */
  squareApartAt(other: Pose, now: number): number {
    const x = this.xAt(now)
    const z = this.zAt(now)
    return (x - other.xAt(now)) ** 2 + (z - other.zAt(now)) ** 2
  }

  orientationAt(now: number): Quaternion | null {
    const { orientation, spin } = this.stance
    if (orientation === NO_ORIENTATION) return null
    return spun(unpackOrientation(orientation), unpackSpin(spin), this.secondsTo(now))
  }

  stateAt(now: number): AvatarState {
    const during = Math.min(this.secondsTo(now), ACCELERATION_SECONDS)
    const angle = TURN_STEP * this.turn * turningSeconds(this.turn, this.secondsTo(now))
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
    const { animation, animationSince } = this.stance
    return {
      position: [this.xAt(now), this.yAt(now), this.zAt(now)],
      velocity: [
        (this.vx * cos - this.vz * sin + this.ax * during) / 100,
        (this.vy + this.ay * during) / 100,
        (this.vz * cos + this.vx * sin + this.az * during) / 100
      ],
      orientation: this.orientationAt(now),
      animation,
      animationSeconds: animation === 0 ? 0 : Math.max(0, now - animationSince) / 1000
    }
  }

  /** Square metres between where this pose and another put the avatar at one moment. */
  squareErrorAt(other: Pose, now: number): number {
    const isLevel = this.y === other.y && (this.vy | this.ay | other.vy | other.ay) === 0
    return this.squareApartAt(other, now) + (isLevel ? 0 : (this.yAt(now) - other.yAt(now)) ** 2)
  }

  /** Radians between the orientations that the two predict. */
  angleErrorAt(other: Pose, now: number): number {
    const { orientation, spin } = this.stance
    if (orientation === other.stance.orientation && spin === 0 && other.stance.spin === 0) return 0
    const mine = this.orientationAt(now)
    const theirs = other.orientationAt(now)
    return mine && theirs ? Math.hypot(...turnBetween(mine, theirs)) : Math.PI
  }

  private secondsTo(now: number): number {
    return Math.min(now - this.time, EXPIRY_MS) / 1000
  }
}

function turningSeconds(turn: number, seconds: number): number {
  return Math.min(seconds, TURN_SECONDS, Math.PI / (TURN_STEP * Math.abs(turn)))
}

/**
 * How far a velocity of 1 has carried an avatar along and across its first heading, and how far an acceleration of 1.
 * Both axes need the same, and a function that returned them would allocate.
 */
const gains = new Float64Array(3)
const [ALONG, ACROSS, ACCELERATED] = [0, 1, 2]
let [reckonedTurn, reckonedMs] = [0, 0]

function reckon(turn: number, ageMs: number): void {
  if (turn !== reckonedTurn || ageMs !== reckonedMs) setGains(turn, ageMs)
}

function setGains(turn: number, ageMs: number): void {
  reckonedTurn = turn
  reckonedMs = ageMs
  const seconds = Math.min(ageMs, EXPIRY_MS) / 1000
  gains[ALONG] = seconds
  gains[ACROSS] = 0
  gains[ACCELERATED] = turn === 0 ? accelerated(seconds) : 0
  if (turn === 0) return
  const rate = TURN_STEP * turn
  const during = turningSeconds(turn, seconds)
  const cos = Math.cos(rate * during)
  const sin = Math.sin(rate * during)
  gains[ALONG] = sin / rate + cos * (seconds - during)
  gains[ACROSS] = (1 - cos) / rate + sin * (seconds - during)
}
