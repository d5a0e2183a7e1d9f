// What each kind of stroke makes of its writer's layer on one patch.
import { z } from 'zod'
import { MAX_COORDINATE } from '../../../overlay/index.js'
import { parse } from '../../model/blueprint.js'
import { eased, facetAt, type Ground } from '../../model/land.js'
import { clamped } from '../../model/maths.js'
import { tooLarge } from '../../model/refusal.js'
import type { Stroke } from '../../model/strokes.js'
import { CENTIMETRES, MAX_VALUE, REGISTERS, type Grids } from './grids.js'
import { MAX_LAYER_RISE, MAX_RADIUS, MAX_RISE, MIN_RADIUS } from './limits.js'
import { riseIn, type Patch } from './patch.js'

/** Of the radius, within which flattening is complete. Beyond that it blends into the ground around. */
const LEVEL_SHARE = 0.6

export type StrokeKind = 'sculpt' | 'flatten' | 'paint'

/** A patch as a stroke finds it. */
interface Canvas {
  readonly patch: Patch
  /** Those of its points that lie within the radius. `share` is 1 at the centre and 0 at the radius. */
  readonly points: ReadonlyArray<{ at: number; x: number; z: number; share: number }>
  readonly own: Grids
  /** All other layers, merged. */
  readonly others: Grids
  /** The highest that counts now. */
  readonly topRank: number
}

export interface Brush extends Stroke {
  /** The grids that it changes. */
  apply(canvas: Canvas): Partial<Grids>
}

/** The scene's own ground, and the ground as it is now. */
interface Heights {
  readonly base: Ground
  readonly ground: Ground
}

const between = (min: number, max: number): z.ZodNumber => {
  const message = `it must be a number from ${min} to ${max}`
  return z.number(message).min(min, message).max(max, message)
}
// A stroke must leave room for its patches within the world's bounds.
const coordinate = between(2 * MAX_RADIUS - MAX_COORDINATE, MAX_COORDINATE - 2 * MAX_RADIUS)
const common = {
  position: z.tuple([coordinate, z.number(), coordinate], 'it must be three numbers, such as [1, 0, 2]'),
  radius: between(MIN_RADIUS, MAX_RADIUS),
  continues: z.boolean().optional()
}
const COLOUR = 'it must be a colour such as "#c2b280", or null'
const SCULPT = z.strictObject({ ...common, by: between(-MAX_RISE, MAX_RISE) })
const FLATTEN = z.strictObject({ ...common, height: between(-MAX_COORDINATE, MAX_COORDINATE).optional() })
const PAINT = z.strictObject({
  ...common,
  color: z
    .string(COLOUR)
    .regex(/^#[\da-f]{6}$/i, COLOUR)
    .nullable()
})

/** Each checks what it is given. */
export const BRUSHES: Record<StrokeKind, (given: unknown, heights: Heights) => Brush> = {
  sculpt(given) {
    const { by, ...stroke } = parse('The stroke', SCULPT, given)
    const [x, , z] = stroke.position
    // The centre may lie between points, and must still rise by the whole amount.
    const peak = facetAt((column, row) => eased(shareAt(stroke, column, row)), x, z)
    const apply = ({ patch: { grids }, points, own }: Canvas): Partial<Grids> => {
      const rise = [...own.rise]
      for (const { at, share } of points) {
        const step = Math.round((by * CENTIMETRES * eased(share)) / peak)
        // Never more than its own step: what made up for others' excess would outlast their ban.
        const shown = riseIn(grids, at)
        rise[at] += clamped(shown + step, MAX_RISE * CENTIMETRES) - shown
        if (Math.abs(rise[at]) > MAX_LAYER_RISE * CENTIMETRES)
          throw tooLarge(
            `One device sculpts a point by at most ${MAX_LAYER_RISE} m in all; flatten it to a height instead.`
          )
      }
      return { rise }
    }
    return { ...stroke, apply }
  },

  flatten(given, { base, ground }) {
    const stroke = parse('The stroke', FLATTEN, given)
    const { height = ground(stroke.position[0], stroke.position[2]) } = stroke
    const apply = (canvas: Canvas): Partial<Grids> =>
      overwritten(canvas, REGISTERS[0], ({ at, x, z, share }) => {
        const { grids } = canvas.patch
        const [from, to] = [riseIn(grids, at), clamped(height - base(x, z), MAX_RISE) * CENTIMETRES]
        return clamped(Math.round(from + (to - from) * eased(share / (1 - LEVEL_SHARE))) - grids.rise[at], MAX_VALUE)
      })
    return { ...stroke, apply }
  },

  paint(given) {
    const { color, ...stroke } = parse('The stroke', PAINT, given)
    const paint = color === null ? 0 : Number.parseInt(color.slice(1), 16) + 1
    return { ...stroke, apply: canvas => overwritten(canvas, REGISTERS[1], () => paint) }
  }
}

export function colourOf(paint: number): string | null {
  return paint > 0 ? `#${(paint - 1).toString(16).padStart(6, '0')}` : null
}

export function shareAt({ position, radius }: Stroke, x: number, z: number): number {
  return 1 - Math.hypot(x - position[0], z - position[2]) / radius
}

/** Under one rank, which beats all that the stroke covers and rises only when writers take turns. */
function overwritten(
  { points, own, others, topRank }: Canvas,
  [name, rankName]: (typeof REGISTERS)[number],
  valueAt: (point: Canvas['points'][number]) => number
): Partial<Grids> {
  const needed = points.map(({ at }) => Math.max(own[rankName][at], others[rankName][at] + 1))
  const rank = Math.min(Math.max(...needed), topRank + 1)
  const [values, ranks] = [[...own[name]], [...own[rankName]]]
  for (const point of points) {
    values[point.at] = valueAt(point)
    ranks[point.at] = rank
  }
  return { [name]: values, [rankName]: ranks }
}
