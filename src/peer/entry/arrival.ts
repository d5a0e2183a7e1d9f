// How long a newcomer waits, and where it appears.
import { MAX_COORDINATE } from '../../../overlay/index.js'
import type { Vector3 } from '../../api/types.js'
import type { Definition } from '../../identity/definition.js'

/** For the invite's contacts to answer. */
export const INVITED_MS = 10_000
/** From the first dial to having a place, without the time that the database takes. */
export const ENTER_MS = 20_000
/** Metres from the giver of the invite: in plain sight, and not inside it. */
const SPAWN_DISTANCE = 4

export function beside([x, y, z]: Vector3, { world }: Definition, random = Math.random): Vector3 {
  const [angle, distance] = [2 * Math.PI * random(), Math.min(SPAWN_DISTANCE, world.aoi / 4)]
  const inside = (value: number): number => Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, value))
  return [inside(x + distance * Math.cos(angle)), y, inside(z + distance * Math.sin(angle))]
}
