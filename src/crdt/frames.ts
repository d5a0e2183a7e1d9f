// Where an object is in the world, given where its parents are.
import { add, inverse, length, multiply, rotate, scaled } from '../model/maths.js'
import type { Quaternion, Vector3 } from '../model/objects.js'
import type { ObjectState } from './object-state.js'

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

export function frameOf<T extends ObjectState & { parent: T | undefined }>(
  object: T,
  poseOf: (object: T) => Placement
): Frame {
  return compose(object.parent && frameOf(object.parent, poseOf), poseOf(object), object.scale)
}

/** By the signed records alone. */
export function restingFrame(object: ObjectState): Frame {
  return frameOf(object, ({ anchor }) => anchor)
}

/** A point of the world along the frame's own axes, still in metres. */
export function within({ position, rotation }: Placement, point: Readonly<Vector3>): Vector3 {
  return rotate(inverse(rotation), add(point, position, -1))
}

export function halfSize(object: ObjectState, { scale }: Frame): Vector3 {
  return scaled(object.size, scale / 2)
}

/** Of a sphere around all of it. */
export function radiusOf(object: ObjectState, { scale }: Frame): number {
  return (length(object.size) * scale) / 2
}

export function restingRadius(object: ObjectState): number {
  return radiusOf(object, restingFrame(object))
}

export function contains(object: ObjectState, frame: Frame, point: Readonly<Vector3>): boolean {
  const half = halfSize(object, frame)
  return within(frame, point).every((part, axis) => Math.abs(part) <= half[axis])
}
