// A cross-section swept along a spine.
import { chunks } from '../../../model/lists.js'
import {
  add,
  cross,
  directionOf,
  distance,
  dotOf,
  multiply,
  rotate,
  rotationTo,
  scaled,
  swing
} from '../../../model/maths.js'
import type { Quaternion, Vector3 } from '../../../model/objects.js'
import { rotationOf, type Fields } from '../graph/fields.js'
import { MAX_CORNERS } from '../graph/limits.js'
import type { Node } from '../graph/nodes.js'
import { boundsOf, gridOf, type Faces } from './faces.js'

const SQUARE = [1, 1, 1, -1, -1, -1, -1, 1, 1, 1]
const UP: Vector3 = [0, 1, 0]

/** Each gap takes the value before it, and those at the start the first that there is. */
function filled(directions: ReadonlyArray<Vector3 | undefined>): Vector3[] | undefined {
  let last = directions.find(Boolean)
  return last && directions.map(direction => (last = direction ?? last)!)
}

/** At each point, y runs along the spine and z is square to its bend. */
function planesOf(spine: readonly Vector3[]): Quaternion[] {
  const last = spine.length - 1
  const isClosed = last > 1 && distance(spine[0], spine[last]) === 0
  const before = (at: number): Vector3 => spine[at > 0 ? at - 1 : isClosed ? last - 1 : 0]
  const after = (at: number): Vector3 => spine[at < last ? at + 1 : isClosed ? 1 : last]
  const ys = filled(spine.map((_, at) => directionOf(add(after(at), before(at), -1)))) ?? spine.map(() => UP)
  const bendAt = (point: Vector3, at: number): Vector3 | undefined => {
    const [ahead, behind] = [after(at), before(at)].map(other => directionOf(add(other, point, -1)))
    // A straight spine in rounded numbers bends a little every way.
    return ahead && behind && Math.abs(dotOf(ahead, behind)) < 1 - 1e-10 ? directionOf(cross(ahead, behind)) : undefined
  }
  const zs = filled(spine.map(bendAt))
  if (!zs) return spine.map(() => (ys[0][1] < -1 + 1e-9 ? [1, 0, 0, 0] : swing(UP, ys[0])))
  return ys.map((y, at) => {
    if (at > 0 && dotOf(zs[at], zs[at - 1]) < 0) zs[at] = scaled(zs[at], -1)
    const x = directionOf(cross(y, zs[at])) ?? [1, 0, 0]
    return rotationTo(x, y, cross(x, y))
  })
}

/** How far along each point is, from 0 to 1. */
function sharesOf(points: readonly Vector3[]): number[] {
  let sum = 0
  const ways = points.map((point, at) => (sum += distance(point, points[Math.max(0, at - 1)])))
  return ways.map(way => way / (sum || 1))
}

export function extrusionFaces(node: Node, fields: Fields): Faces | undefined {
  const section = chunks(fields.list(node, 'crossSection', 2, SQUARE), 2).map(([x, z]): Vector3 => [x, 0, z])
  const spine = chunks(fields.list(node, 'spine', 3, [0, 0, 0, 0, 1, 0]), 3) as Vector3[]
  const scales = chunks(fields.list(node, 'scale', 2, [1, 1]), 2)
  const turns = chunks(fields.list(node, 'orientation', 4, [0, 0, 1, 0]), 4)
  const [rows, columns] = [spine.length, section.length]
  if (rows < 2 || columns < 2) return undefined
  if (4 * rows * columns > MAX_CORNERS)
    fields.report.stop(node.place, `A scene's faces have at most ${MAX_CORNERS} corners.`)
  const points = planesOf(spine).flatMap((plane, at) => {
    const [wide, deep] = scales[at] ?? scales.at(-1)
    const turn = multiply(plane, rotationOf(turns[at] ?? turns.at(-1), node))
    return section.flatMap(([x, , z]) => add(spine[at], rotate(turn, [x * wide, 0, z * deep])))
  })
  const sides = gridOf(rows, columns)
  const rim = [...section.keys()].slice(0, distance(section[0], section[columns - 1]) === 0 ? -1 : undefined)
  const caps = [
    ...(fields.flag(node, 'beginCap', true) ? [rim.toReversed()] : []),
    ...(fields.flag(node, 'endCap', true) ? [rim.map(point => point + (rows - 1) * columns)] : [])
  ]
  const [round, along, { low, high }] = [sharesOf(section), sharesOf(spine), boundsOf([section.flat()])]
  const width = Math.max(high[0] - low[0], high[2] - low[2]) || 1
  return {
    points,
    faces: [...sides, ...caps],
    isClockwise: !fields.flag(node, 'ccw', true),
    crease: fields.number(node, 'creaseAngle', 0) * node.header.angle,
    uvs: (face, _, point) =>
      face < sides.length
        ? [round[point % columns], along[Math.floor(point / columns)]]
        : [0, 2].map(axis => (section[point % columns][axis] - low[axis]) / width)
  }
}
