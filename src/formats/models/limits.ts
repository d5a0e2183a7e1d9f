import { VorldError } from '../../api/errors.js'

/** A model's file, with all those that it refers to. */
export const MAX_INPUT_BYTES = 256 << 20
export const MAX_INPUT_TRIANGLES = 4_000_000
/** Elements of all accessors: positions, normals, indices, keys. */
export const MAX_INPUT_VALUES = 8 * MAX_INPUT_TRIANGLES
export const MAX_INPUT_MATERIALS = 4096
/** Corners of one face. Cutting a concave one up takes up to their square. */
export const MAX_CORNERS = 10_000
export const MAX_INPUT_PIXELS = 8192 * 8192
export const MAX_NODES = 4096
/** After those that can be one are merged. Each is a draw call. */
export const MAX_MATERIALS = 64

/** Beyond these, a model is reduced. */
export const MAX_TRIANGLES = 100_000
export const MAX_TEXTURE_SIDE = 2048
export const MAX_PIXELS = 4 * MAX_TEXTURE_SIDE ** 2
/** Leaves room in an asset for the coarse level. */
export const MAX_MODEL_BYTES = 14 << 20

export function badModel(message: string, cause?: unknown): VorldError {
  return new VorldError('bad-model', message, { cause })
}

export function checkLimit(count: number, max: number, what: string): void {
  if (count > max) throw new VorldError('too-large', `The model has over ${max.toLocaleString('en')} ${what}.`)
}
