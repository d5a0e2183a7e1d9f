// What the importer is handed, and what its readers of OBJ and 3DS hand on.
import type { Vector3 } from '../../api/types.js'

export interface Picture {
  bytes: Uint8Array
  type: string
}

/** What Node and a browser each do in their own way. */
export interface ModelTools {
  /** A JPEG stays one, and a PNG too. Rejects if it cannot be decoded. */
  shrink(picture: Picture, width: number, height: number): Promise<Picture>
  /** As RGBA, no larger than it is. Rejects if it cannot be decoded. */
  pixels(picture: Picture, width: number, height: number): Promise<Uint8Array>
  dracoDecoder(): Promise<unknown>
}

/** The pictures of a paint: for its colour, its own light and its opacity. */
export const SLOTS = ['texture', 'glowTexture', 'mask'] as const
export type Slot = (typeof SLOTS)[number]

/** A point of the picture is a vertex's (u, v) times `scale`, plus `offset`, with v upward. */
export interface Layout {
  scale: [number, number]
  offset: [number, number]
  wrap: 'REPEAT' | 'MIRRORED_REPEAT' | 'CLAMP_TO_EDGE'
}

/** Each picture is named as the file refers to it. */
export interface Paint extends Partial<Record<Slot, string>> {
  /** As a screen shows it, from 0 to 1. */
  colour?: Vector3
  glow?: Vector3
  opacity?: number
  layouts?: Partial<Record<Slot, Layout>>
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

export function emptyPatch(name: string, paint: Paint): Patch {
  return { name, paint, positions: [], normals: [], uvs: [], colours: [], indices: [] }
}
