// From the patches of an OBJ or 3DS file to a glTF document.
import { Document, TextureInfo, type Material, type Texture, type vec3 } from '@gltf-transform/core'
import { KHRTextureTransform } from '@gltf-transform/extensions'
import { shown } from '../../api/checks.js'
import { baseName, type Sources } from './sources.js'
import { accessorOf } from './pose.js'
import { SLOTS, type Layout, type Patch } from './types.js'

const PLAIN = 0.8

type Mapper = (part: number, at: number) => number

const share = (value: number): number => Math.max(0, Math.min(1, value))
/** From sRGB, which these formats have, to glTF's linear light. */
const linear = (value: number): number =>
  value <= 0.04045 ? share(value) / 12.92 : ((share(value) + 0.055) / 1.055) ** 2.4

export async function documentOf(patches: readonly Patch[], sources: Sources): Promise<Document> {
  const document = new Document()
  const textures = new Map<string, Texture | undefined>()
  const mesh = document.createMesh()
  const origin = farOrigin(patches)
  for (const patch of patches) {
    const { positions, normals, uvs, colours, indices } = patch
    const material = await materialOf(document, patch, sources, textures)
    const primitive = document.createPrimitive().setMaterial(material)
    primitive.setIndices(accessorOf(document, 'SCALAR', Uint32Array.from(indices)))
    const add = (name: string, type: 'VEC2' | 'VEC3', values: ArrayLike<number>, map: Mapper = part => part): unknown =>
      primitive.setAttribute(name, accessorOf(document, type, Float32Array.from(values, map)))
    add('POSITION', 'VEC3', positions, (part, at) => part - origin[at % 3])
    const units = unitNormals(normals)
    if (units) add('NORMAL', 'VEC3', units)
    else if (normals.length > 0) sources.notes.add('Some normals have no direction, so their part is shaded flat.')
    const isTextured = uvs.length > 0 && SLOTS.some(slot => patch.paint[slot] !== undefined)
    if (isTextured) add('TEXCOORD_0', 'VEC2', uvs, (part, at) => (at % 2 ? 1 - part : part))
    const full = colours.some(part => part > 1) ? 255 : 1
    if (colours.length > 0) add('COLOR_0', 'VEC3', colours, part => linear(part / full))
    mesh.addPrimitive(primitive)
  }
  document.createScene().addChild(document.createNode().setMesh(mesh))
  return document
}

async function materialOf(
  document: Document,
  { name, paint, uvs, colours }: Patch,
  sources: Sources,
  textures: Map<string, Texture | undefined>
): Promise<Material> {
  const textureOf = async (reference: string | undefined): Promise<Texture | null> => {
    if (reference === undefined || uvs.length === 0) return null
    if (!textures.has(reference)) {
      const image = await sources.read(reference)
      if (!image) sources.noteMissing('texture', reference)
      textures.set(reference, image && document.createTexture(baseName(reference)).setImage(image))
    }
    return textures.get(reference) ?? null
  }
  for (const reference of uvs.length === 0 ? SLOTS.flatMap(slot => paint[slot] ?? []) : [])
    sources.notes.add(`The texture ${shown(baseName(reference))} is left out: its faces have no texture coordinates.`)
  const { opacity = 1, glow = [0, 0, 0], layouts } = paint
  const [texture, glowTexture] = [await textureOf(paint.texture), await textureOf(paint.glowTexture)]
  // Beside a texture the colour is a leftover, and often black.
  const [red, green, blue] =
    texture || colours.length > 0 ? [1, 1, 1] : (paint.colour ?? [PLAIN, PLAIN, PLAIN]).map(linear)
  const light = glowTexture && !glow.some(Boolean) ? [1, 1, 1] : glow.map(linear)
  const material = document
    .createMaterial(name)
    .setBaseColorFactor([red, green, blue, share(opacity)])
    .setBaseColorTexture(texture)
    .setEmissiveFactor(light as vec3)
    .setEmissiveTexture(glowTexture)
    .setAlphaMode(opacity < 1 ? 'BLEND' : 'OPAQUE')
    .setMetallicFactor(0)
    .setDoubleSided(true)
  layOut(document, material.getBaseColorTextureInfo(), layouts?.texture)
  layOut(document, material.getEmissiveTextureInfo(), layouts?.glowTexture)
  return material
}

export function layOut(document: Document, info: TextureInfo | null, layout: Layout | undefined): void {
  if (!info || !layout) return
  const { scale, offset, wrap } = layout
  info.setWrapS(TextureInfo.WrapMode[wrap]).setWrapT(TextureInfo.WrapMode[wrap])
  if (scale.every(part => part === 1) && offset.every(part => part === 0)) return
  // In glTF, v runs downward.
  const transform = document.createExtension(KHRTextureTransform).createTransform()
  transform.setScale(scale).setOffset([offset[0], 1 - scale[1] - offset[1]])
  info.setExtension(KHRTextureTransform.EXTENSION_NAME, transform)
}

/** A model in a map's coordinates would lose its detail in 32 bits, so it is brought to the origin. */
function farOrigin(patches: readonly Patch[]): number[] {
  const first = patches.at(0)?.positions.slice(0, 3) ?? [0, 0, 0]
  let reach = 0
  for (const { positions } of patches)
    positions.forEach((part, at) => (reach = Math.max(reach, Math.abs(part - first[at % 3]))))
  return Math.hypot(...first) > 100 * reach ? first : [0, 0, 0]
}

/** Undefined if there are none or one has no direction; the faces are then shaded flat. */
function unitNormals(normals: readonly number[]): Float32Array<ArrayBuffer> | undefined {
  const units = new Float32Array(normals.length)
  for (let at = 0; at < normals.length; at += 3) {
    const length = Math.hypot(normals[at], normals[at + 1], normals[at + 2])
    if (!(length > 0 && length < Infinity)) return undefined
    for (let axis = 0; axis < 3; axis++) units[at + axis] = normals[at + axis] / length
  }
  return normals.length > 0 ? units : undefined
}
