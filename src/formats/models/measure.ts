// A model's extent, and the guesses at which way is up and what its unit is.
import type { Document } from '@gltf-transform/core'
import type { Vector3 } from '../../api/types.js'
import { MAX_SIZE, MIN_SIZE } from '../../model/limits.js'
import { badModel } from './limits.js'
import { posed } from './pose.js'
import { addRoot, nodesOf } from './tidy.js'

export const UNITS = { m: 1, cm: 0.01, mm: 0.001, in: 0.0254, ft: 0.3048 }
/** Metres that the longest side of a thing in a world may well have. */
const LIKELY = { least: 0.05, most: 40 }
/** From this many metres on, the size that a file states is pointed out. */
const DOUBTFUL = 100
/** For one whose unit must be guessed. */
const GUESSED = { least: 0.3, most: 10, otherwise: 2 }

export interface Extent {
  area: number
  low: Vector3
  high: Vector3
}

export function measure(document: Document): Extent {
  const extent: Extent = { area: 0, low: [Infinity, Infinity, Infinity], high: [-Infinity, -Infinity, -Infinity] }
  for (const node of nodesOf(document))
    for (const primitive of node.getMesh()?.listPrimitives() ?? [])
      include(extent, posed(node, primitive), primitive.getIndices()!.getArray()!)
  if (!Number.isFinite(extent.area)) throw badModel('The model is damaged: some of its positions are not numbers.')
  if (extent.area === 0) throw badModel('The model has no faces.')
  return extent
}

function include(extent: Extent, points: Float64Array, indices: ArrayLike<number>): void {
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [3 * indices[at], 3 * indices[at + 1], 3 * indices[at + 2]]
    let square = 0
    for (let axis = 0; axis < 3; axis++) {
      const [u, v] = [(axis + 1) % 3, (axis + 2) % 3]
      square +=
        ((points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
          (points[b + v] - points[a + v]) * (points[c + u] - points[a + u])) **
        2
      extent.low[axis] = Math.min(extent.low[axis], points[a + axis], points[b + axis], points[c + axis])
      extent.high[axis] = Math.max(extent.high[axis], points[a + axis], points[b + axis], points[c + axis])
    }
    extent.area += Math.sqrt(square) / 2
  }
}

function sidesOf({ low, high }: Extent): Vector3 {
  return [high[0] - low[0], high[1] - low[1], high[2] - low[2]]
}

/** Things stand on the ground: this one stands on z = 0, around its origin, and so reaches well below y = 0. */
export function standsOnZ(extent: Extent): boolean {
  const [width, depth, height] = sidesOf(extent)
  const [x, y, z] = extent.low
  return height > 0.05 * depth && Math.abs(z) < 0.005 * height && y < -0.1 * depth && x < -0.1 * width
}

/** Turns the document so that what was z is y. */
export function standUp(document: Document): void {
  addRoot(document).setRotation([-Math.SQRT1_2, 0, 0, Math.SQRT1_2])
}

/** In metres. One that no object could hold keeps its proportions. */
export function sizeOf(extent: Extent, metres: number, notes: Set<string>): Vector3 {
  const longest = metres * Math.max(...sidesOf(extent))
  const fitted = Math.max(MIN_SIZE, Math.min(MAX_SIZE, longest))
  if (fitted !== longest)
    notes.add(`It is ${Number(longest.toPrecision(3))} m across, which no object can be, and is made ${fitted} m.`)
  const sides = sidesOf(extent).map(side => Math.max(MIN_SIZE, (side * metres * fitted) / longest))
  return sides.map(side => Number(side.toPrecision(4))) as Vector3
}

/** For a format that is in metres, which not all of its writers heed. */
export function trustMetres(extent: Extent, notes: Set<string>): number {
  const longest = Math.max(...sidesOf(extent))
  if (longest > DOUBTFUL) notes.add(`It is ${Number(longest.toPrecision(3))} m across, since its format is in metres.`)
  return 1
}

/** Metres for each of the file's units. */
export function guessUnit(extent: Extent, notes: Set<string>): number {
  const longest = Math.max(...sidesOf(extent))
  if (longest >= LIKELY.least && longest <= LIKELY.most) return 1
  const fits = (metres: number): boolean => metres >= GUESSED.least && metres <= GUESSED.most
  const unit = (['cm', 'mm'] as const).find(name => fits(longest * UNITS[name]))
  const outcome = unit ? `so its unit is taken to be ${unit}` : `and is made ${GUESSED.otherwise} m`
  notes.add(`It is ${Number(longest.toPrecision(3))} units across, ${outcome}.`)
  return unit ? UNITS[unit] : GUESSED.otherwise / longest
}
