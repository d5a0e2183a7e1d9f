// Where an object is in the world, given where its parents are.
import { add, inverse, length, multiply, rotate, scaled } from '../model/maths.js'
import type { Quaternion, Vector3 } from '../model/objects.js'
import type { Entry } from '../world/objects/live-object.js'

export interface Placement {
  readonly position: Readonly<Vector3>
  readonly rotation: Readonly<Quaternion>
}

export interface Frame extends Placement {
  readonly scale: number
}

export function compose(parent: Frame | undefined, { position, rotation }: Placement, scale: number): Frame {
  if (!parent) return { position, rotation, scale }
  return {
    position: add(parent.position, rotate(parent.rotation, position), parent.scale),
    rotation: multiply(parent.rotation, rotation),
    scale: parent.scale * scale
  }
}

export function frameOf(entry: Entry, poseOf: (entry: Entry) => Placement): Frame {
  return compose(entry.parent && frameOf(entry.parent, poseOf), poseOf(entry), entry.scale)
}

/** By the signed records alone. */
export function restingFrame(entry: Entry): Frame {
  return frameOf(entry, ({ anchor }) => anchor)
}

/** A point of the world along the frame's own axes, still in metres. */
export function within({ position, rotation }: Placement, point: Readonly<Vector3>): Vector3 {
  return rotate(inverse(rotation), add(point, position, -1))
}

export function halfSize(entry: Entry, { scale }: Frame): Vector3 {
  return scaled(entry.size, scale / 2)
}

/** Of a sphere around all of it. */
export function radiusOf(entry: Entry, { scale }: Frame): number {
  return (length(entry.size) * scale) / 2
}

export function contains(entry: Entry, frame: Frame, point: Readonly<Vector3>): boolean {
  const half = halfSize(entry, frame)
  return within(frame, point).every((part, axis) => Math.abs(part) <= half[axis])
}
