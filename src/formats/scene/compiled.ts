// What a scene's file becomes, whichever format it has.
import type { Scene } from '../../model/world.js'

export interface Compiled {
  scene: Scene
  /** The numbers that stand in as names for the objects that were given none. */
  unnamed?: string[]
  /** The levels of each model that it shows. */
  assets?: Uint8Array[][]
  /** A line for each thing that was left out. */
  warnings?: string[]
}

/** X3D's other encodings count, so that they are refused by name. */
export function isX3d(file: string): boolean {
  return /\.(x3d[vbj]?z?|xml|wr[lz])$/i.test(file)
}
