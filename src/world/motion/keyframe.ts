// A pose at one moment, and where it leads.
import { spun } from '../../../overlay/index.js'
import { add, angleBetween, distance } from '../../model/maths.js'
import { isMoving } from '../../wire/fields.js'
import type { Pose } from '../../wire/records.js'

/** Finer than a signed place is written. */
export const SIGNED_METRES = 0.003

export interface Keyframe extends Pose {
  readonly at: number
  /** Gravity acts on it unopposed. */
  readonly isFalling: boolean
}

export function keyframeAt(at: number, { position, rotation, velocity, spin }: Pose, isFalling = false): Keyframe {
  return { at, position, rotation, velocity, spin, isFalling }
}

export function isStill(key: Keyframe): boolean {
  return !key.isFalling && !isMoving(key)
}

export function reckon(key: Keyframe, at: number, gravity: number): Pose {
  if (at === key.at || isStill(key)) return key
  const seconds = (at - key.at) / 1000
  const position = add(key.position, key.velocity, seconds)
  const rotation = spun(key.rotation, key.spin, seconds)
  if (!key.isFalling) return { position, rotation, velocity: key.velocity, spin: key.spin }
  position[1] -= (gravity * seconds * seconds) / 2
  return { position, rotation, velocity: add(key.velocity, [0, -gravity, 0], seconds), spin: key.spin }
}

export function isAt(a: Pose, b: Pose): boolean {
  return distance(a.position, b.position) <= SIGNED_METRES && angleBetween(a.rotation, b.rotation) <= SIGNED_METRES
}
