// Finds a way round fixed bodies, by A* on a grid. A step is free if the rule that stops avatars lets it pass.
import type { Peer, Vector3 } from '../../api/types.js'
import { AVATAR_RADIUS } from '../../model/limits.js'
import { length, lerp, scaled } from '../../model/maths.js'
import { slide, type Wall } from '../../world/physics/walls.js'

/** Fine enough for a door 1.3 m wide. */
const CELL_METRES = 0.5
/** It plans no farther ahead than this, and takes the rest for free. */
const HORIZON_METRES = 60
const MAX_CELLS = 8000
/** Above 1 the search tries far fewer cells, for a way that is a little longer. */
const GREED = 1.5
const STRETCH_METRES = 2
const STEPS = [-1, 0, 1].flatMap(x => [-1, 0, 1].flatMap(z => (x || z ? [[x, z]] : [])))

type Point = Readonly<Vector3>

interface Cell {
  column: number
  row: number
  point: Vector3
  metres: number
  estimate: number
  from?: Cell
}

export const metresBetween = (a: Point, b: Point): number => Math.hypot(a[0] - b[0], a[2] - b[2])

/** The ground and the fixed bodies that a peer sees at one moment. */
export class Terrain {
  private readonly walls: Array<Wall & { reach: number }>

  constructor(private readonly peer: Pick<Peer, 'look' | 'groundAt'>) {
    const bodies = peer.look().objects.filter(({ body }) => body === 'fixed')
    this.walls = bodies.map(({ worldPosition, worldRotation, worldSize, shape }) => ({
      position: worldPosition,
      rotation: worldRotation,
      half: scaled(worldSize, 0.5),
      isRound: shape !== 'box',
      reach: length(worldSize) / 2 + AVATAR_RADIUS + STRETCH_METRES
    }))
  }

  /** Whether an avatar can go straight there, or as far as the horizon. */
  isClear(from: Point, to: Point): boolean {
    const metres = metresBetween(from, to)
    const at = (gone: number): Vector3 => this.onGround(lerp(from, to, Math.min(1, gone / metres)))
    for (let gone = 0; gone < Math.min(metres, HORIZON_METRES); gone += STRETCH_METRES) {
      const [start, end] = [at(gone), at(gone + STRETCH_METRES)]
      if (slide(this.wallsNear(start), start, end) !== end) return false
    }
    return true
  }

  /** The points to pass on the way to within `within` of the goal, or else as near as it gets. None if the way is straight. */
  route(start: Point, goal: Point, within: number): Vector3[] {
    if (this.isClear(start, goal)) return []
    const left = ({ point }: Cell): number => metresBetween(point, goal)
    let best: Cell = { column: 0, row: 0, point: this.onGround(start), metres: 0, estimate: 0 }
    const [open, reached] = [[best], new Set(['0,0'])]
    const enough = Math.max(within, CELL_METRES, left(best) - HORIZON_METRES)
    while (open.length > 0 && reached.size < MAX_CELLS && left(best) > enough) {
      const cell = open.pop()!
      if (left(cell) < left(best)) best = cell
      const walls = this.wallsNear(cell.point)
      for (const [x, z] of STEPS) {
        const [column, row] = [cell.column + x, cell.row + z]
        if (reached.has(`${column},${row}`)) continue
        const point = this.onGround([start[0] + column * CELL_METRES, 0, start[2] + row * CELL_METRES])
        if (slide(walls, cell.point, point) !== point) continue
        reached.add(`${column},${row}`)
        const metres = cell.metres + metresBetween(cell.point, point)
        const next = { column, row, point, metres, estimate: metres + GREED * metresBetween(point, goal), from: cell }
        open.splice(open.findLastIndex(({ estimate }) => estimate >= next.estimate) + 1, 0, next)
      }
    }
    const points: Vector3[] = []
    for (let cell = best; cell.from; cell = cell.from) points.push(cell.point)
    return points.reverse()
  }

  private onGround([x, , z]: Point): Vector3 {
    return [x, this.peer.groundAt(x, z), z]
  }

  private wallsNear(point: Point): Wall[] {
    return this.walls.filter(({ position, reach }) => metresBetween(position, point) < reach)
  }
}
