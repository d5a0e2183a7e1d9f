// Makes a model smaller: fewer triangles, and fewer pixels.
import { ImageUtils, type Document, type Primitive, type Texture } from '@gltf-transform/core'
import { MeshoptSimplifier } from 'meshoptimizer/simplifier'
import { shown } from '../../api/checks.js'
import { MAX_INPUT_PIXELS } from './limits.js'
import { accessorOf, floatsOf } from './pose.js'
import { countTriangles, primitivesOf, setIndices } from './tidy.js'
import type { ModelTools, Picture } from './types.js'

/** So that a small part keeps a shape. */
const LEAST_TRIANGLES = 12
const ANY_ERROR = 1

const texturesOf = (document: Document): Texture[] => document.getRoot().listTextures()

/** Leaves about so many triangles, if the model's parts are few enough for that. */
export async function thin(document: Document, triangles: number): Promise<void> {
  const share = triangles / countTriangles(document)
  if (share >= 1) return
  await MeshoptSimplifier.ready
  for (const primitive of primitivesOf(document)) {
    const indices = Uint32Array.from(primitive.getIndices()!.getArray()!)
    const positions = floatsOf(primitive.getAttribute('POSITION')!)
    const target = 3 * Math.max(LEAST_TRIANGLES, Math.floor((share * indices.length) / 3))
    if (target >= indices.length) continue
    let [left] = MeshoptSimplifier.simplify(indices, positions, 3, target, ANY_ERROR)
    if (left.length > target || left.length === 0) {
      // Texture and shading seams have blocked the simplifier, so vertices are welded across them.
      const welded = MeshoptSimplifier.generatePositionRemap(positions, 3)
      const joined = indices.map(index => welded[index])
      ;[left] = MeshoptSimplifier.simplify(joined, positions, 3, target, ANY_ERROR)
      if (left.length > target || left.length === 0)
        [left] = MeshoptSimplifier.simplifySloppy(joined, positions, 3, null, target, ANY_ERROR)
    }
    if (left.length > 0) keepOnly(document, primitive, left)
  }
}

/** Parts that share one list of vertices would each cost a viewer all of it. */
export function unshare(document: Document): void {
  for (const primitive of primitivesOf(document)) {
    const indices = primitive.getIndices()!
    if (primitive.getAttribute('POSITION')!.getCount() > indices.getCount())
      keepOnly(document, primitive, Uint32Array.from(indices.getArray()!))
  }
}

function keepOnly(document: Document, primitive: Primitive, indices: Uint32Array): void {
  const used = [...new Set(indices)]
  for (const holder of [primitive, ...primitive.listTargets()]) {
    for (const name of holder.listSemantics()) {
      const old = holder.getAttribute(name)!
      const [from, width] = [old.getArray()!, old.getElementSize()]
      const array = from.slice(0, width * used.length)
      used.forEach((vertex, at) => array.set(from.subarray(width * vertex, width * (vertex + 1)), width * at))
      holder.setAttribute(name, accessorOf(document, old.getType(), array).setNormalized(old.getNormalized()))
    }
  }
  const places = new Map(used.map((vertex, at) => [vertex, at]))
  const renumbered = indices.map(vertex => places.get(vertex)!)
  setIndices(document, primitive, renumbered)
}

export const pictureOf = (texture: Texture): Picture => ({ bytes: texture.getImage()!, type: texture.getMimeType() })

/** Undefined unless it is a PNG or a JPEG. */
export function pictureTypeOf(bytes: Uint8Array): 'image/png' | 'image/jpeg' | undefined {
  const type = ImageUtils.getMimeType(bytes)
  return type === 'image/png' || type === 'image/jpeg' ? type : undefined
}

/** Undefined if it cannot be used. It also sets the texture's MIME type, which a GLB needs. */
export function sidesOf(texture: Texture): [width: number, height: number] | undefined {
  try {
    const image = texture.getImage()!
    const type = pictureTypeOf(image)
    if (!type) return undefined
    texture.setMimeType(type).setURI('')
    return ImageUtils.getSize(image, type) ?? undefined
  } catch {
    return undefined
  }
}

/** Leaves out, with a note, the textures that cannot be used. */
export function checkTextures(document: Document, notes: Set<string>): void {
  for (const [index, texture] of texturesOf(document).entries()) {
    const name = shown(texture.setName(texture.getName() || `texture ${index + 1}`).getName())
    const [width, height] = sidesOf(texture) ?? [0, 0]
    if (width * height > MAX_INPUT_PIXELS)
      notes.add(`The texture ${name} is left out: ${width} × ${height} pixels are too many.`)
    else if (width * height > 0) continue
    // One that is missing has its note already.
    else if (texture.getImage()?.length) notes.add(`The texture ${name} is left out; save it as PNG or JPEG.`)
    texture.dispose()
  }
}

export function countPixels(document: Document, side: number): number {
  return texturesOf(document)
    .map(texture => fitted(sidesOf(texture)!, side))
    .reduce((sum, [width, height]) => sum + width * height, 0)
}

export function fitted(sides: readonly number[], side: number): number[] {
  return sides.map(own => Math.max(1, Math.round(own * Math.min(1, side / Math.max(...sides)))))
}

/** Returns whether any was larger. */
export async function shrinkTextures(
  document: Document,
  side: number,
  tools: ModelTools,
  notes: Set<string>
): Promise<boolean> {
  const large = texturesOf(document).filter(texture => Math.max(...sidesOf(texture)!) > side)
  for (const texture of large) {
    const [width, height] = fitted(sidesOf(texture)!, side)
    try {
      const { bytes, type } = await tools.shrink(pictureOf(texture), width, height)
      texture.setImage(bytes).setMimeType(type)
    } catch {
      notes.add(`The texture ${shown(texture.getName())} is left out: it is damaged.`)
      texture.dispose()
    }
  }
  return large.length > 0
}
