// What the importer is handed, and what its readers of OBJ and 3DS hand on.
import type { Vector3 } from '../api.js'

/** The files around a model. It can refer to nothing else. */
export interface ModelFiles {
  /** Paths with forward slashes. */
  readonly names: readonly string[]
  read(name: string): Promise<Uint8Array>
}

export interface Picture {
  bytes: Uint8Array
  type: string
}

/** What Node and a browser each do in their own way. */
export interface ModelTools {
  /** A JPEG stays one, and a PNG too. Rejects if it cannot be decoded. */
  shrink(picture: Picture, width: number, height: number): Promise<Picture>
  dracoDecoder(): Promise<unknown>
}

export interface Paint {
  /** As a screen shows it, from 0 to 1. */
  colour?: Vector3
  opacity?: number
  /** As the file refers to it. */
  texture?: string
}

/** Triangles of one paint. The other lists are empty, or as long as `positions` calls for. */
export interface Patch {
  name: string
  paint: Paint
  positions: number[]
  normals: number[]
  /** With v upward. */
  uvs: number[]
  colours: number[]
  indices: number[]
}
