// Where a sound comes from, on the ground plane.
import type { Avatar, Quaternion, Vector3 } from '../../src/browser.js'

/** Even what is hard to one side reaches both ears. */
const MAX_PAN = 0.8

export const metresBetween = (a: Avatar, b: Avatar): number =>
  Math.hypot(a.position[0] - b.position[0], a.position[2] - b.position[2])

/** Radians about y, from -z. */
export function headingOf([x, y, z, w]: Readonly<Quaternion>): number {
  return Math.atan2(2 * (x * z + y * w), 1 - 2 * (x * x + y * y))
}

/** From -1, left, to 1. */
export function panOf(
  place: Readonly<Vector3>,
  { position, heading }: { position: Readonly<Vector3>; heading: number }
): number {
  const [x, z] = [place[0] - position[0], place[2] - position[2]]
  return (MAX_PAN * (x * Math.cos(heading) - z * Math.sin(heading))) / Math.max(1, Math.hypot(x, z))
}
