// Transforms that may stretch, shear and mirror, which an object's own cannot.
import {
  add,
  cross,
  directionOf,
  dotOf,
  inverse,
  length,
  rotate,
  rotationTo,
  scaled,
  UPRIGHT
} from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'

type V = Readonly<Vector3>

/** Where the three axes lead, and then the origin. */
export type Affine = readonly [x: V, y: V, z: V, origin: V]

const SQUARE = 1e-4

export const IDENTITY = stretched([1, 1, 1])

export function stretched([x, y, z]: V): Affine {
  return [
    [x, 0, 0],
    [0, y, 0],
    [0, 0, z],
    [0, 0, 0]
  ]
}

export function rigid(position: V, rotation: Readonly<Quaternion> = UPRIGHT): Affine {
  return [rotate(rotation, [1, 0, 0]), rotate(rotation, [0, 1, 0]), rotate(rotation, [0, 0, 1]), position]
}

/** The reverse of `rigid`. */
export function unrigid(position: V, rotation: Readonly<Quaternion>): Affine {
  return rigid(rotate(inverse(rotation), scaled(position, -1)), inverse(rotation))
}

export function turned([x, y, z]: Affine, way: V): Vector3 {
  return add(add(scaled(x, way[0]), y, way[1]), z, way[2])
}

export function placed(affine: Affine, point: V): Vector3 {
  return add(turned(affine, point), affine[3])
}

/** The last is applied first. */
export function chain(...affines: Affine[]): Affine {
  return affines.reduce((outer, [x, y, z, origin]) => [
    turned(outer, x),
    turned(outer, y),
    turned(outer, z),
    placed(outer, origin)
  ])
}

export function mirrors([x, y, z]: Affine): boolean {
  return dotOf(cross(x, y), z) < 0
}

/** Keeps x's direction, and y's as far as that can be. */
export function rotationIn([x, y]: Affine): Quaternion {
  const [across, deep] = [directionOf(x), directionOf(cross(x, y))]
  return across && deep ? rotationTo(across, cross(deep, across), deep) : [...UPRIGHT]
}

/** Its factor along each axis; undefined if it shears. */
export function stretchIn([x, y, z]: Affine): Vector3 | undefined {
  const isSquare = (a: V, b: V): boolean => Math.abs(dotOf(a, b)) <= SQUARE * length(a) * length(b)
  return isSquare(x, y) && isSquare(y, z) && isSquare(z, x) ? [length(x), length(y), length(z)] : undefined
}

/** Turns a surface's normal, though not to its old length. */
export function forNormals(affine: Affine): Affine {
  const [[x, y, z], sign] = [affine, mirrors(affine) ? -1 : 1]
  return [scaled(cross(y, z), sign), scaled(cross(z, x), sign), scaled(cross(x, y), sign), [0, 0, 0]]
}
