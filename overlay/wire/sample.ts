// A sample, for spot checks: where one peer's site and avatar are, relative to the sender's grid square.
import type { Square } from '../motion/place.js'
import type { KnownPeer } from '../peers/known.js'
import type { Tuning } from '../tuning.js'
import type { Reader, Writer } from './bytes.js'

/** For one request. */
export const MAX_SAMPLES = 16
export const MAX_SAMPLE_BYTES = 16
/** An avatar's offset from its site's square is in these parts of a square: `strayMetres` is 64 of them. */
const STEPS_PER_SQUARE = 4

export interface Sample {
  shortId: number
  gridX: number
  gridZ: number
  /** The avatar, in metres. */
  x: number
  z: number
}

export function writeSample(writer: Writer, tuning: Tuning, now: number, known: KnownPeer, origin: Square): void {
  const { place, pose } = known
  const offset = (metres: number, grid: number): number =>
    Math.max(-128, Math.min(127, Math.round(STEPS_PER_SQUARE * (metres / tuning.gridMetres - grid))))
  writer.u24(known.shortId)
  writer.zigzag(place.gridX - origin.gridX)
  writer.zigzag(place.gridZ - origin.gridZ)
  writer.u8(offset(pose.xAt(now), place.gridX))
  writer.u8(offset(pose.zAt(now), place.gridZ))
}

export function readSample(reader: Reader, tuning: Tuning, origin: Square): Sample {
  const shortId = reader.u24()
  const gridX = origin.gridX + reader.zigzag()
  const gridZ = origin.gridZ + reader.zigzag()
  const x = (gridX + reader.i8() / STEPS_PER_SQUARE) * tuning.gridMetres
  const z = (gridZ + reader.i8() / STEPS_PER_SQUARE) * tuning.gridMetres
  return { shortId, gridX, gridZ, x, z }
}
