// How people change the land. All of these types are public.
import type { Vector3 } from './objects.js'

export interface Stroke {
  /** Its height is ignored. */
  position: Vector3
  /** From 1 to 32 m. */
  radius: number
  /** It is part of the stroke before, as with a held brush, and one undo takes back both. */
  continues?: boolean
}

export interface SculptStroke extends Stroke {
  /** Metres up at the centre, and less toward the radius. Negative digs. */
  by: number
}

export interface FlattenStroke extends Stroke {
  /** Default: that of the ground at the centre. */
  height?: number
}

export interface PaintStroke extends Stroke {
  /** As `#rrggbb`. Null wipes paint off. */
  color: string | null
}

/** From `x` to `x + size`, and from `z` to `z + size`. */
export interface GroundSquare {
  readonly x: number
  readonly z: number
  readonly size: number
}
