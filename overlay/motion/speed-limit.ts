// The speed limit over time. Single steps may be uneven, so what counts is how far an avatar has run ahead of it.
import type { Pose } from './pose.js'

export type Fix = Pick<Pose, 'time' | 'x' | 'y' | 'z'>

/** Metres ahead of the limit after a step from `from` to `to`, for an avatar that was `ahead` before it. */
export function aheadAfter(ahead: number, from: Fix, to: Pose, speed: number): number {
  return Math.max(0, ahead + metresBetween(from, to) - (speed * Math.max(0, to.time - from.time)) / 1000)
}

export function metresBetween(from: Fix, to: Pose): number {
  return Math.sqrt((to.x - from.x) ** 2 + (to.y - from.y) ** 2 + (to.z - from.z) ** 2) / 100
}

/** Rounding to centimetres lengthens each of up to 20 steps a second. */
export function withRounding(maxSpeed: number): number {
  return 1.02 * maxSpeed + 0.2
}
