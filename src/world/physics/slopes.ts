// The facets of the ground that lie under moving bodies, as solids. A mere surface would let a fast body through.
import type { Collider } from '@dimforge/rapier3d-compat'
import { FACET_METRES, type Ground } from '../../model/land.js'
import type { Vector3 } from '../../model/objects.js'
import type { Space } from './space.js'

const DEPTH_METRES = 8
const MARGIN_METRES = 1.5
/** Along each side, for one body. */
const MAX_SQUARES = 12
const HALVES = [
  [0, 0, 1, 0, 0, 1],
  [1, 1, 1, 0, 0, 1]
]

export class Slopes {
  private readonly squares = new Map<string, Collider[]>()
  private readonly wanted = new Set<string>()

  constructor(
    private readonly space: Space,
    private readonly ground: Ground
  ) {}

  /** For a body of this radius, on its way between two points. */
  lay(from: Readonly<Vector3>, to: Readonly<Vector3>, radius: number): void {
    const spanAlong = (axis: number): number[] => {
      const [first, last] = [Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis])].map((metres, end) =>
        Math.floor((metres + (2 * end - 1) * (radius + MARGIN_METRES)) / FACET_METRES)
      )
      const own = Math.floor(from[axis] / FACET_METRES)
      const start = Math.max(first, own - MAX_SQUARES / 2)
      return Array.from({ length: Math.min(last - start + 1, MAX_SQUARES) }, (_, step) => start + step)
    }
    for (const column of spanAlong(0)) {
      for (const row of spanAlong(2)) {
        const key = `${column},${row}`
        this.wanted.add(key)
        if (!this.squares.has(key)) this.squares.set(key, this.build(column, row))
      }
    }
  }

  /** Takes away all that was not laid since the last call. */
  sweep(): void {
    for (const [key, halves] of this.squares) {
      if (this.wanted.has(key)) continue
      for (const half of halves) this.space.removeSolid(half)
      this.squares.delete(key)
    }
    this.wanted.clear()
  }

  private build(column: number, row: number): Collider[] {
    return HALVES.flatMap(steps => {
      const top = [0, 2, 4].map((at): Vector3 => {
        const [x, z] = [(column + steps[at]) * FACET_METRES, (row + steps[at + 1]) * FACET_METRES]
        return [x, this.ground(x, z), z]
      })
      const bottom = top.map(([x, y, z]): Vector3 => [x, y - DEPTH_METRES, z])
      return top.some(([, y]) => y > 0) ? this.space.addSolid([...top, ...bottom]) : []
    })
  }
}
