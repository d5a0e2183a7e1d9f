// What the behaviours that move have in common.
import { MAX_OBJECT_SPEED } from '../../../model/limits.js'
import { add, length, rotate, scaled } from '../../../model/maths.js'
import type { Quaternion, Vector3 } from '../../../model/objects.js'

/** From one tick to the next. A mover aims at where it is due by then, so it never overshoots a corner or an end. */
export const TICK_SECONDS = 0.1

export function velocityBetween(now: Vector3, atNextTick: Vector3): Vector3 {
  const velocity = scaled(add(atNextTick, now, -1), 1 / TICK_SECONDS)
  return velocity.map(part => Math.max(-MAX_OBJECT_SPEED, Math.min(MAX_OBJECT_SPEED, part))) as Vector3
}

/** A turn about one of the object's own axes, as radians about its parent's. */
export function turnAbout(axis: Vector3, degrees: number, rotation: Quaternion): Vector3 {
  return rotate(rotation, scaled(axis, (degrees * Math.PI) / 180 / length(axis)))
}
