// The map tiles under which peers are listed in the DHT.
import type { Sited } from '../geometry/site.js'
import type { Tuning } from '../tuning.js'

// What both drivers' DHTs keep to.
/** Copies of each record, and the peers that a query must reach. Each may cost a dial, so far fewer than IPFS's 20. */
export const DHT_REPLICAS = 8
/** A peer lists itself anew about every two minutes. */
export const DHT_RECORD_MS = 180_000
/** After a mass crash most of those listed are dead. */
export const DHT_MAX_ANSWERS = 16

export const TILE_LEVELS = 3
/** A tile of level 0 is four ranges wide, so a walk within one takes a few hops; each level is 16 times wider. */
const FIRST_TILE_RANGES = 4
const LEVEL_RATIO = 16

/** `level/x/z`. The tiles at index 0 are centred on the origin, so that a small world lies in one. */
export function tileAt(level: number, { siteX, siteZ }: Sited, tuning: Tuning): string {
  const width = tuning.firstRangeMetres * FIRST_TILE_RANGES * LEVEL_RATIO ** level
  return `${level}/${Math.round(siteX / width) + 0}/${Math.round(siteZ / width) + 0}`
}
