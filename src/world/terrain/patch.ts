// A square of the land's grid, which has a point at every whole metre, with the layers that people have put on it.
import { clamped } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import type { GroundSquare } from '../../model/strokes.js'
import type { LiveObject } from '../objects/live-object.js'
import { blank, CENTIMETRES, type Grids } from './grids.js'
import { MAX_RISE } from './limits.js'

/** Layers lie below every container, so they are all in the open world's zone. */
const LAYER_Y = -10_000_000

export class Patch {
  /** By id. */
  readonly layers = new Map<string, LiveObject>()
  /** Those of its layers that count, merged. */
  grids: Grids
  /** They must be merged anew once this rank counts. */
  nextRank = Infinity
  /** Where its layers lie, which decides their tile. */
  readonly centre: Vector3

  /** `x` and `z` are those of its first point, and `side` counts points. */
  constructor(
    readonly x: number,
    readonly z: number,
    readonly side: number
  ) {
    this.grids = blank(side)
    this.centre = [x + (side - 1) / 2, LAYER_Y, z + (side - 1) / 2]
  }

  /** With the metre around it that its points tilt. */
  get square(): GroundSquare {
    return { x: this.x - 1, z: this.z - 1, size: this.side + 1 }
  }

  get isBlank(): boolean {
    return this.grids.paint.every((paint, at) => paint <= 0 && riseIn(this.grids, at) === 0)
  }

  /** In the order of its grids. */
  get points(): Array<[x: number, z: number]> {
    const { x, z, side } = this
    return Array.from({ length: side * side }, (_, at) => [x + (at % side), z + Math.floor(at / side)])
  }

  indexOf(x: number, z: number): number {
    return x - this.x + this.side * (z - this.z)
  }
}

/** Centimetres above the scene's own ground. */
export function riseIn({ rise, level }: Grids, at: number): number {
  return clamped(rise[at] + level[at], MAX_RISE * CENTIMETRES)
}
