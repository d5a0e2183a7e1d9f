// Where a ray meets the ground.
import type { Ray } from 'three'
import type { Peer } from '../../src/browser.js'

/** Half the side of the ground's smallest triangles. */
const STEP_METRES = 0.5
const HALVINGS = 8
/** What lies flush with the ground is not under it. */
const SKIN_METRES = 0.01

/** Metres along the ray, if it is within `limit`. */
export function groundAlong(
  { origin, direction }: Ray,
  land: Pick<Peer, 'groundAt'>,
  limit: number
): number | undefined {
  const isUnder = (way: number): boolean =>
    origin.y + way * direction.y <
    land.groundAt(origin.x + way * direction.x, origin.z + way * direction.z) - SKIN_METRES
  for (let above = 0; above < limit; above += STEP_METRES) {
    let below = Math.min(limit, above + STEP_METRES)
    if (!isUnder(below)) continue
    for (let halved = 0; halved < HALVINGS; halved++) {
      const middle = (above + below) / 2
      if (isUnder(middle)) below = middle
      else above = middle
    }
    return above
  }
  return undefined
}
