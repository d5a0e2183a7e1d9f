// Whether a shape, seen from above, covers part of a square of ground.
import { dotOf, rotate } from '../maths.js'
import type { ObjectOptions, Vector3 } from '../model.js'
import type { Frame } from '../store/frames.js'

export interface Solid {
  readonly frame: Frame
  readonly shape: NonNullable<ObjectOptions['shape']>
  readonly size: Readonly<Vector3>
}

/** By separating axes, which is exact for boxes and for what is round from above. A cone counts as a cylinder. */
export function covers({ frame, shape, size }: Solid, [x, , z]: Readonly<Vector3>, half: number): boolean {
  if (shape === 'none') return false
  const arms = size.map((side, axis) => {
    const arm: Vector3 = [0, 0, 0]
    arm[axis] = (side * frame.scale) / 2
    return rotate(frame.rotation, arm)
  })
  const offset: Vector3 = [frame.position[0] - x, 0, frame.position[2] - z]
  const beyond = (metres: number): number => metres - Math.max(-half, Math.min(half, metres))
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
