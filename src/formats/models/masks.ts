// OBJ and 3DS keep opacity in a picture of its own, and glTF in the alpha of the colour's texture.
import type { Document, Texture } from '@gltf-transform/core'
import { encode as encodePng } from 'fast-png'
import { shown } from '../../api/checks.js'
import { checkLimit, MAX_INPUT_PIXELS, MAX_MATERIALS, MAX_TEXTURE_SIDE } from './limits.js'
import { layOut } from './patches.js'
import { fitted, pictureOf, sidesOf } from './reduce.js'
import { baseName, type Sources } from './sources.js'
import type { ModelTools, Patch } from './types.js'

/** With fewer half-clear pixels than this share it is a cut-out, which needs no sorting to be drawn right. */
const SOFT_SHARE = 0.1

interface Pixels {
  width: number
  height: number
  data: Uint8Array
}

interface Masked {
  texture: Texture
  mode: 'OPAQUE' | 'MASK' | 'BLEND'
}

/** The document is that of the patches, with a material for each. */
export async function applyMasks(
  document: Document,
  patches: readonly Patch[],
  sources: Sources,
  tools: ModelTools
): Promise<void> {
  const made = new Map<string, Masked | undefined>()
  for (const [index, material] of document.getRoot().listMaterials().entries()) {
    const { paint, uvs } = patches[index]
    if (paint.mask === undefined || uvs.length === 0) continue
    const [colour, key] = [material.getBaseColorTexture(), `${paint.texture}\n${paint.mask}`]
    if (!made.has(key)) {
      checkLimit(made.size + 1, MAX_MATERIALS, 'opacity maps')
      made.set(key, await masked(document, colour, paint.mask, paint.mask === paint.texture, sources, tools))
    }
    const { texture, mode } = made.get(key) ?? {}
    if (!texture || !mode) continue
    material.setBaseColorTexture(texture).setAlphaMode(material.getAlpha() < 1 ? 'BLEND' : mode)
    if (!colour) layOut(document, material.getBaseColorTextureInfo(), paint.layouts?.mask)
    else if (JSON.stringify(paint.layouts?.mask) !== JSON.stringify(paint.layouts?.texture))
      sources.notes.add(`The opacity map ${shown(baseName(paint.mask))} takes the scale and offset of the colour's.`)
  }
}

async function masked(
  document: Document,
  colour: Texture | null,
  reference: string,
  isSameFile: boolean,
  sources: Sources,
  tools: ModelTools
): Promise<Masked | undefined> {
  const bytes = isSameFile ? colour?.getImage() : await sources.read(reference)
  if (!bytes) return sources.noteMissing('texture', reference)
  const leaveOut = (why: string): undefined =>
    void sources.notes.add(`The opacity map ${shown(baseName(reference))} is left out${why}.`)
  const texture = document.createTexture(colour?.getName() ?? baseName(reference)).setImage(bytes)
  const mask = await pixelsOf(texture, tools)
  if (!mask) return leaveOut('; save it as PNG or JPEG')
  const hasAlpha = mask.data.some((value, at) => at % 4 === 3 && value < 255)
  // Exporters name the colour's own file as the opacity map, even if it has no alpha.
  if (isSameFile) return { texture: colour!, mode: hasAlpha ? modeOf(mask) : 'OPAQUE' }
  const paint = colour
    ? await pixelsOf(colour, tools)
    : { width: 1, height: 1, data: Uint8Array.of(255, 255, 255, 255) }
  if (!paint) return leaveOut(', since its colours cannot be read')
  const pixels = combined(paint, mask, hasAlpha ? 3 : 1)
  return { texture: texture.setImage(encodePng(pixels)), mode: modeOf(pixels) }
}

/** Undefined if it cannot be decoded. */
async function pixelsOf(texture: Texture, tools: ModelTools): Promise<Pixels | undefined> {
  const sides = sidesOf(texture)
  if (!sides || !(sides[0] * sides[1] <= MAX_INPUT_PIXELS)) return undefined
  const [width, height] = fitted(sides, MAX_TEXTURE_SIDE)
  const data = await tools.pixels(pictureOf(texture), width, height).catch(() => undefined)
  return data && { width, height, data }
}

function combined(paint: Pixels, mask: Pixels, channel: number): Pixels {
  const [width, height] = [Math.max(paint.width, mask.width), Math.max(paint.height, mask.height)]
  const data = new Uint8Array(4 * width * height)
  const placeIn = (from: Pixels, at: number): number =>
    4 *
    (Math.floor((Math.floor(at / width) * from.height) / height) * from.width +
      Math.floor(((at % width) * from.width) / width))
  for (let at = 0; at < width * height; at++) {
    const source = placeIn(paint, at)
    for (let part = 0; part < 3; part++) data[4 * at + part] = paint.data[source + part]
    data[4 * at + 3] = mask.data[placeIn(mask, at) + channel]
  }
  return { width, height, data }
}

function modeOf({ data }: Pixels): Masked['mode'] {
  let soft = 0
  for (let at = 3; at < data.length; at += 4) if (data[at] > 15 && data[at] < 240) soft++
  return soft < (SOFT_SHARE * data.length) / 4 ? 'MASK' : 'BLEND'
}
