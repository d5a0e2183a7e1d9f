// Any geometry as polygons.
import type { Vector3 } from '../../../model/objects.js'

/** A value for one corner of one face; `point` is the corner's index among the points. */
export type Lookup = (face: number, corner: number, point: number) => readonly number[]

export interface Faces {
  /** Three numbers for each. */
  points: readonly number[]
  /** Indices of points, anticlockwise unless `isClockwise`. */
  faces: ReadonlyArray<readonly number[]>
  isClockwise?: boolean
  /** Radians. Faces that meet at less are shaded as one. */
  crease: number
  normals?: Lookup
  colours?: Lookup
  uvs?: Lookup
}

export function pointAt(points: ArrayLike<number>, index: number): Vector3 {
  return [points[3 * index], points[3 * index + 1], points[3 * index + 2]]
}

/** The squares between `rows` × `columns` points that are listed row by row. */
export function gridOf(rows: number, columns: number): number[][] {
  return Array.from({ length: Math.max(0, rows - 1) * Math.max(0, columns - 1) }, (_, index) => {
    const first = Math.floor(index / (columns - 1)) + index
    return [first, first + 1, first + columns + 1, first + columns]
  })
}

export function boundsOf(lists: ReadonlyArray<readonly number[]>): { low: Vector3; high: Vector3 } {
  const low: Vector3 = [Infinity, Infinity, Infinity]
  const high: Vector3 = [-Infinity, -Infinity, -Infinity]
  for (const points of lists)
    points.forEach((part, at) => {
      low[at % 3] = Math.min(low[at % 3], part)
      high[at % 3] = Math.max(high[at % 3], part)
    })
  return { low, high }
}
