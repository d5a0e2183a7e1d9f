// Vectors and rotations, as plain arrays.
import { MAX_COORDINATE } from '../../overlay/index.js'
import type { Quaternion, Vector3 } from './objects.js'

type V = Readonly<Vector3>
type Q = Readonly<Quaternion>
type Point = { x: number; z: number }

export const ZERO: V = [0, 0, 0]
export const UPRIGHT: Q = [0, 0, 0, 1]

/** `a + b × factor`. */
export function add(a: V, b: V, factor = 1): Vector3 {
  return [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor]
}

export function scaled(v: V, factor: number): Vector3 {
  return [v[0] * factor, v[1] * factor, v[2] * factor]
}

export function length(v: V): number {
  return Math.sqrt(dotOf(v, v))
}

export function dotOf(a: V, b: V): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

export function cross(a: V, b: V): Vector3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/** Of length 1; undefined for a vector that points nowhere. */
export function directionOf(v: V): Vector3 | undefined {
  const size = length(v)
  return size > 1e-12 && size < Infinity ? scaled(v, 1 / size) : undefined
}

export function distance(a: V, b: V): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)
}

export function lerp(a: V, b: V, share: number): Vector3 {
  return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share]
}

export function clamped(value: number, max = MAX_COORDINATE): number {
  return Math.max(-max, Math.min(max, value || 0))
}

export function inWorld(v: V): Vector3 {
  return [clamped(v[0]), clamped(v[1]), clamped(v[2])]
}

export function atRest<T extends object>(pose: T): T & { velocity: V; spin: V } {
  return { ...pose, velocity: ZERO, spin: ZERO }
}

/** `b`, and then `a`. */
export function multiply(a: Q, b: Q): Quaternion {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
    a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]
  ]
}

export function inverse([x, y, z, w]: Q): Quaternion {
  return [-x, -y, -z, w]
}

export function rotate([qx, qy, qz, w]: Q, [x, y, z]: V): Vector3 {
  const [tx, ty, tz] = [2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)]
  return [x + w * tx + qy * tz - qz * ty, y + w * ty + qz * tx - qx * tz, z + w * tz + qx * ty - qy * tx]
}

/** The rotation that takes x, y and z to these, which are of length 1, at right angles and right-handed. */
export function rotationTo(x: V, y: V, z: V): Quaternion {
  const ways: Quaternion[] = [
    [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]]
  ]
  // Each is the answer times one of its parts, so the longest is the most exact.
  return unit(ways.reduce((best, way) => (dot(way, way) > dot(best, best) ? way : best)))
}

/** The least rotation from one direction to another that is not its opposite. */
export function swing(from: V, to: V): Quaternion {
  return unit([...cross(from, to), 1 + dotOf(from, to)])
}

/** By the shorter way. The speed is not quite even, which shows only across large angles. */
export function blend(a: Q, b: Q, share: number): Quaternion {
  const toward = dot(a, b) < 0 ? -share : share
  return unit(a.map((part, i) => part * (1 - share) + b[i] * toward) as Quaternion)
}

export function angleBetween(a: Q, b: Q): number {
  return 2 * Math.acos(Math.min(1, Math.abs(dot(a, b))))
}

export function unit(q: Q): Quaternion {
  const size = Math.sqrt(dot(q, q))
  return size === 0 ? [0, 0, 0, 1] : [q[0] / size, q[1] / size, q[2] / size, q[3] / size]
}

function dot(a: Q, b: Q): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

/** On the ground. */
export function metresTo(a: Point, b: Point): number {
  return Math.sqrt(squareTo(a, b))
}

export function squareTo(a: Point, b: Point): number {
  return (a.x - b.x) ** 2 + (a.z - b.z) ** 2
}
