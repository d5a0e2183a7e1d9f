// The scene's own ground. It follows from the world's seed, so every peer has the same and nothing is sent.
import { mix } from '../../overlay/index.js'
import type { Blueprint } from './blueprint.js'
import type { Land } from './objects.js'

export const LANDS = ['meadow', 'ocean', 'snow', 'city', 'glass'] as const satisfies Land[]
/** The ground is flat within each half of a square of this side, split from +x to +z. */
export const FACET_METRES = 4

/** Of the objects that carry people's changes to the land. Its number is their format. */
export const LAYER_NAME = 'vorld/land/1'

export type Ground = (x: number, z: number) => number

/** These two are the same for every seed, so that a scene can build on them. */
const VALLEY_METRES = 40
const SUMMIT = { z: -130, height: 24, top: 18, foot: 100 }
/** Over this distance from either, the seeded hills rise to their full height. */
const RISE_METRES = 70
const HILLS = [
  { span: 210, height: 26 },
  { span: 70, height: 7 },
  { span: 23, height: 1.2 }
]

export function eased(share: number): number {
  const within = Math.max(0, Math.min(1, share))
  return within * within * (3 - 2 * within)
}

/** Smooth, from 0 to 1, with a bump at about each whole number. */
function noise(seed: number, x: number, z: number): number {
  const [column, row] = [Math.floor(x), Math.floor(z)]
  const at = (i: number, j: number): number => (mix(mix(seed + column + i) + row + j) >>> 0) / 2 ** 32
  const [across, down] = [eased(x - column), eased(z - row)]
  const along = (j: number): number => at(0, j) * (1 - across) + at(1, j) * across
  return along(0) * (1 - down) + along(1) * down
}

function snowAt(seed: number, x: number, z: number): number {
  const [fromValley, fromSummit] = [Math.hypot(x, z), Math.hypot(x, z - SUMMIT.z)]
  const mountain = SUMMIT.height * eased((SUMMIT.foot - fromSummit) / (SUMMIT.foot - SUMMIT.top))
  const fromPiste = Math.hypot(x, z - Math.max(SUMMIT.z, Math.min(0, z)))
  const wildness = eased((fromPiste - VALLEY_METRES) / RISE_METRES)
  let hills = 0
  for (const [index, { span, height }] of HILLS.entries())
    hills += height * noise(mix(seed + index), x / span, z / span)
  return eased((fromValley - VALLEY_METRES + 16) / 24) * mountain * (1 - 0.6 * wildness) + wildness * hills
}

/** Never below 0. Undefined for a land that is flat. */
export function hillsOf(land: Land | undefined, seed: number): Ground | undefined {
  if (land !== 'snow') return undefined
  const atCorner: Ground = (column, row) => snowAt(seed, column * FACET_METRES, row * FACET_METRES)
  return (x, z) => facetAt(atCorner, x / FACET_METRES, z / FACET_METRES)
}

/** Between heights at whole numbers: flat within each half of a square, split from +x to +z. */
export function facetAt(atCorner: Ground, x: number, z: number): number {
  const [column, row] = [Math.floor(x), Math.floor(z)]
  const [across, down] = [x - column, z - row]
  const at = (i: number, j: number): number => atCorner(column + i, row + j)
  if (across + down === 0) return at(0, 0)
  if (across + down <= 1) return at(0, 0) * (1 - across - down) + at(1, 0) * across + at(0, 1) * down
  return at(1, 1) * (across + down - 1) + at(1, 0) * (1 - down) + at(0, 1) * (1 - across)
}

/** Nobody is shown a layer, so it may have nothing that acts: no body, walls or behaviours. */
export function isLayer(blueprint: Blueprint): boolean {
  return blueprint.name === LAYER_NAME && Object.keys(blueprint).sort().join() === 'name,position,props,shape'
}
