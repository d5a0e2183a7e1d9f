// All that differs between a user's scene, with the usual materials of three.js, and our page, which has shaders of its own.
import type { Object3D } from 'three'
import type { Vector3 } from '../../src/browser.js'
import type { Appearance } from './appearance.js'
import type { Piece, Shape } from './survey.js'

/** Of the shape that stands in for a model. */
const PLACEHOLDER_OPACITY = 0.35

export type Pass = 'near' | 'far' | 'glass'

/** Copies of one shape, drawn in one call. */
export interface Batch extends Object3D {
  restart(): void
  put(piece: Piece, origin: Readonly<Vector3>, isLit: boolean): void
  upload(): void
}

export interface Style {
  /** Metres. */
  sight: number
  batchOf: (shape: Shape, pass: Pass) => Batch
  /** Changes the materials of a model that has just been loaded. */
  repaint?: (model: Object3D) => void
  /** The factor by which a model shrinks, so many metres away. */
  presence: (metres: number) => number
  /** Gets the reason why a model is not shown. */
  onError: (error: unknown) => void
}

export function opacityOf({ model, opacity }: Appearance): number {
  return model === '' ? opacity : PLACEHOLDER_OPACITY
}
