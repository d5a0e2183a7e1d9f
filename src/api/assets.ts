// The public types of files, models and assets.
import type { Vector3 } from '../model/objects.js'

/** By path. */
export type Files = Record<string, Uint8Array>

export interface ModelOptions {
  /** The axis that points up in the file. Default: what its format or its shape suggests. */
  up?: 'y' | 'z'
  /** The file's unit, which decides `size`. Default: metres, unless that gives an unlikely size. */
  unit?: 'm' | 'cm' | 'mm' | 'in' | 'ft'
}

export interface Model {
  /** Its file's, without the ending. */
  name: string
  /** GLB files for `addAsset`. The last is the model, and any before it is a coarse one. */
  levels: Uint8Array[]
  /** Metres, for the object that shows it. */
  size: Vector3
  /** These two are of the file as it was, in its own unit. */
  triangles: number
  area: number
  clips: string[]
  /** What was missing, reduced, left out or guessed, in a sentence each. */
  notes: string[]
}

export interface AssetOptions {
  /** Where it is shown: the nearest assets are read first. Default: at the avatar. */
  at?: Vector3
  /** Gets each level as it is whole, the last one too. Those coarser than one that is here already are left out. */
  onLevel?: (bytes: Uint8Array) => void
  signal?: AbortSignal
}
