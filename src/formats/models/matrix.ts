// Affine transforms as glTF writes them: 16 numbers, column by column.
import { MathUtils, type mat4, type vec3, type vec4 } from '@gltf-transform/core'

export type Matrix = readonly number[]

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]

export function compose(translation: number[], rotation = [0, 0, 0, 1], scale = [1, 1, 1]): Matrix {
  return MathUtils.compose(translation as vec3, rotation as vec4, scale as vec3, [...IDENTITY] as mat4)
}

/** The last is applied first. */
export function product(...matrices: Matrix[]): Matrix {
  return matrices.reduce((a, b) =>
    a.map((_, at) => [0, 1, 2, 3].reduce((sum, k) => sum + a[4 * k + (at & 3)] * b[(at & 12) + k], 0))
  )
}

function cofactor(matrix: Matrix, column: number, row: number): number {
  const cell = (right: number, down: number): number => matrix[4 * ((column + right) % 3) + ((row + down) % 3)]
  return cell(1, 1) * cell(2, 2) - cell(1, 2) * cell(2, 1)
}

/** Negative if it mirrors. */
export function determinant(matrix: Matrix): number {
  return [0, 1, 2].reduce((sum, row) => sum + matrix[row] * cofactor(matrix, 0, row), 0)
}

export function inverse(matrix: Matrix): Matrix {
  const volume = determinant(matrix)
  const turned = IDENTITY.map((one, at) => (at < 12 && at % 4 < 3 ? cofactor(matrix, at % 4, at >> 2) / volume : one))
  return product(turned, compose([-matrix[12], -matrix[13], -matrix[14]]))
}

/** For the difference of two points. */
export function withoutTranslation(matrix: Matrix): Matrix {
  return [...matrix.slice(0, 12), 0, 0, 0, 1]
}

/** It keeps a normal's direction, and not its length. */
export function forNormals(matrix: Matrix): Matrix {
  const sign = determinant(matrix) < 0 ? -1 : 1
  return IDENTITY.map((one, at) => (at < 12 && at % 4 < 3 ? sign * cofactor(matrix, at >> 2, at % 4) : one))
}

/** One coordinate of the point that starts at `first`. */
export function coordinate(matrix: Matrix, points: ArrayLike<number>, first: number, axis: number): number {
  const [x, y, z] = [points[first], points[first + 1], points[first + 2]]
  return matrix[axis] * x + matrix[4 + axis] * y + matrix[8 + axis] * z + matrix[12 + axis]
}

export function transformed(points: ArrayLike<number>, matrix: Matrix): Float64Array {
  const moved = new Float64Array(points.length)
  for (let at = 0; at < moved.length; at++) moved[at] = coordinate(matrix, points, at - (at % 3), at % 3)
  return moved
}
