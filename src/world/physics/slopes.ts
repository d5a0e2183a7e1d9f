// The facets of the ground that lie under moving bodies, as solids. A mere surface would let a fast body through.
import type { Collider } from '@dimforge/rapier3d-compat'
import { halfSize, type Frame } from '../../crdt/frames.js'
import { FACET_METRES } from '../../model/land.js'
import { add, dotOf, inverse, rotate } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import type { Drive } from '../motion/drive.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'
import type { Footing, Space } from './space.js'

const DEPTH_METRES = 8
const MARGIN_METRES = 1.5
/** Along each side, for one body. */
const MAX_SQUARES = 12
const HALVES = [
  [0, 0, 1, 0, 0, 1],
  [1, 1, 1, 0, 0, 1]
]

interface Square {
  readonly x: number
  readonly z: number
  /** What people have added at each of its whole-metre points, as text; empty if that is nothing. */
  rises: string
  /** The terrain's version when that was read. */
  version: number | undefined
  /** The round in which it last changed. */
  changedIn: number
  /** The scene has no hills here. */
  readonly isFlat: boolean
  solids: Collider[] | undefined
}

export class Slopes {
  private readonly squares = new Map<string, Square>()
  private readonly wanted = new Set<Square>()
  private round = 0

  constructor(
    private readonly space: Space,
    private readonly parts: Needs<'hills' | 'terrain'>
  ) {}

  /** For a body of this radius, on its way between two points. */
  lay(from: Readonly<Vector3>, to: Readonly<Vector3>, radius: number): Footing {
    const spanAlong = (axis: number): number[] => {
      const [first, last] = [Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis])].map((metres, end) =>
        Math.floor((metres + (2 * end - 1) * (radius + MARGIN_METRES)) / FACET_METRES)
      )
      const own = Math.floor(from[axis] / FACET_METRES)
      const start = Math.max(first, own - MAX_SQUARES / 2)
      return Array.from({ length: Math.min(last - start + 1, MAX_SQUARES) }, (_, step) => start + step)
    }
    const squares = spanAlong(0).flatMap(column => spanAlong(2).map(row => this.squareAt(column, row)))
    // Changed ground can lie below the floor, so near it the facets alone bear the body.
    const isOnFloor = squares.every(({ rises }) => rises === '')
    for (const square of squares) if (!square.isFlat || !isOnFloor) square.solids ??= this.build(square)
    return { isOnFloor, hasMoved: squares.some(({ changedIn }) => changedIn === this.round) }
  }

  /** Puts a body back on top of ground that has risen over it. The facets would only wedge it. */
  unearth(object: LiveObject, frame: Frame, drive: Drive): void {
    const { position, rotation } = drive.key
    const depth = this.parts.terrain ? this.heightAt(position[0], position[2]) - position[1] : 0
    if (depth <= 0) return
    const up = rotate(inverse(rotation), [0, 1, 0]).map(Math.abs) as Vector3
    const half = halfSize(object, frame)
    const belowCentre = object.shape === 'sphere' ? Math.max(...half) : dotOf(up, half)
    drive.key = { ...drive.key, position: add(position, [0, depth + belowCentre, 0]) }
  }

  /** Takes away all that was not laid since the last call. */
  sweep(): void {
    for (const [key, square] of this.squares) {
      if (this.wanted.has(square)) continue
      this.clear(square)
      this.squares.delete(key)
    }
    this.wanted.clear()
    this.round++
  }

  private heightAt(x: number, z: number): number {
    const { hills, terrain } = this.parts
    return (hills?.(x, z) ?? 0) + (terrain?.riseAt(x, z) ?? 0)
  }

  private squareAt(column: number, row: number): Square {
    const { terrain } = this.parts
    const [key, x, z] = [`${column},${row}`, column * FACET_METRES, row * FACET_METRES]
    let square = this.squares.get(key)
    if (!square) {
      const isFlat = pointsOf(x, z, FACET_METRES, 2).every(point => !this.parts.hills?.(...point))
      square = { x, z, rises: '', version: undefined, changedIn: -1, isFlat, solids: undefined }
      this.squares.set(key, square)
    }
    this.wanted.add(square)
    if (!terrain || square.version === terrain.version) return square
    const all = pointsOf(x, z, 1, FACET_METRES + 1).map(point => terrain.riseAt(...point))
    const rises = all.some(Boolean) ? all.join() : ''
    if (rises !== square.rises) {
      this.clear(square)
      Object.assign(square, { rises, changedIn: this.round })
    }
    return Object.assign(square, { version: terrain.version })
  }

  private clear(square: Square): void {
    for (const solid of square.solids ?? []) this.space.removeSolid(solid)
    square.solids = undefined
  }

  private build({ x: west, z: north, rises }: Square): Collider[] {
    const metres = rises === '' ? FACET_METRES : 1
    return pointsOf(west, north, metres, FACET_METRES / metres).flatMap(([left, back]) =>
      HALVES.map(steps => {
        const top = [0, 2, 4].map((at): Vector3 => {
          const [x, z] = [left + steps[at] * metres, back + steps[at + 1] * metres]
          return [x, this.heightAt(x, z), z]
        })
        const heights = top.map(([, y]) => y)
        // People can make cliffs, whose facets would otherwise be slivers.
        const depth = DEPTH_METRES + (rises === '' ? 0 : Math.max(...heights) - Math.min(...heights))
        return this.space.addSolid([...top, ...top.map(corner => add(corner, [0, -depth, 0]))])
      })
    )
  }
}

/** A grid of `count` points each way, `metres` apart. */
function pointsOf(x: number, z: number, metres: number, count: number): Array<[x: number, z: number]> {
  return Array.from({ length: count ** 2 }, (_, at) => [x + metres * (at % count), z + metres * Math.floor(at / count)])
}
