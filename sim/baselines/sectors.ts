// The plane round an avatar, cut into equal sectors.
import type { State } from './protocol.js'
import { xAt, zAt } from './reckoning.js'

/** For each sector, the nearest of those who are further than `beyondMetres` from `centre`. */
export function nearestBySector(
  centre: State,
  among: readonly State[],
  now: number,
  sectors: number,
  beyondMetres = -1
): Array<State | undefined> {
  const nearest = new Array<State | undefined>(sectors).fill(undefined)
  const least = new Array<number>(sectors).fill(Infinity)
  const [x, z] = [xAt(centre, now), zAt(centre, now)]
  for (const one of among) {
    const [dx, dz] = [xAt(one, now) - x, zAt(one, now) - z]
    const metres = Math.sqrt(dx * dx + dz * dz)
    if (one.id === centre.id || metres <= beyondMetres) continue
    const sector = Math.floor((Math.atan2(dz, dx) / (2 * Math.PI) + 1) * sectors) % sectors
    if (metres < least[sector]) [nearest[sector], least[sector]] = [one, metres]
  }
  return nearest
}
