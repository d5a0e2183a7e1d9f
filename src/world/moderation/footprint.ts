// Whether a shape, seen from above, covers part of a square of ground.
import type { Frame } from '../../crdt/frames.js'
import { clamped, dotOf, rotate } from '../../model/maths.js'
import type { ObjectOptions, Vector3 } from '../../model/objects.js'

const CELLS_ACROSS = 16

export interface Square {
  readonly centre: Readonly<Vector3>
  readonly half: number
}

export interface Solid {
  readonly frame: Frame
  readonly shape: NonNullable<ObjectOptions['shape']>
  readonly size: Readonly<Vector3>
}

/** By separating axes, which is exact for boxes and for what is round from above. A cone counts as a cylinder. */
export function covers({ frame, shape, size }: Solid, { centre: [x, , z], half }: Square): boolean {
  if (shape === 'none') return false
  const arms = size.map((side, axis) => {
    const arm: Vector3 = [0, 0, 0]
    arm[axis] = (side * frame.scale) / 2
    return rotate(frame.rotation, arm)
  })
  const offset: Vector3 = [frame.position[0] - x, 0, frame.position[2] - z]
  const beyond = (metres: number): number => metres - clamped(metres, half)
  const axes: Vector3[] = [
    [1, 0, 0],
    [0, 0, 1],
    [beyond(offset[0]), 0, beyond(offset[2])],
    ...arms.map((arm): Vector3 => [-arm[2], 0, arm[0]])
  ]
  return axes.every(axis => {
    const [across, up, deep] = arms.map(arm => Math.abs(dotOf(arm, axis)))
    const round = shape === 'sphere' ? Math.hypot(across, up, deep) : up + Math.hypot(across, deep)
    const reach = shape === 'box' ? across + up + deep : round
    return Math.abs(dotOf(offset, axis)) <= reach + half * (Math.abs(axis[0]) + Math.abs(axis[2]))
  })
}

/** A measure of the area that they cover together: the cells that they touch, of a grid over the square. */
export function cellsCovered(solids: readonly Solid[], square: Square): number {
  const [near, half] = [solids.filter(solid => covers(solid, square)), square.half / CELLS_ACROSS]
  const [xs, zs] = [0, 2].map(axis =>
    Array.from({ length: CELLS_ACROSS }, (_, at) => square.centre[axis] - square.half + (2 * at + 1) * half)
  )
  return xs.flatMap(x => zs.filter(z => near.some(solid => covers(solid, { centre: [x, 0, z], half })))).length
}
