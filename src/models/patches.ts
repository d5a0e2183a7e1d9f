// From the patches of an OBJ or 3DS file to a glTF document.
import { Document, type Accessor, type Material, type Texture } from '@gltf-transform/core'
import { baseName, type Sources } from './sources.js'
import type { Patch } from './types.js'

const PLAIN = 0.8

const share = (value: number): number => Math.max(0, Math.min(1, value))
/** glTF counts light, and these formats what a screen shows. */
const linear = (value: number): number =>
  value <= 0.04045 ? share(value) / 12.92 : ((share(value) + 0.055) / 1.055) ** 2.4

export async function documentOf(patches: readonly Patch[], sources: Sources): Promise<Document> {
  const document = new Document()
  const accessor = (
    type: 'SCALAR' | 'VEC2' | 'VEC3',
    array: Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>
  ): Accessor => document.createAccessor().setType(type).setArray(array)
  const textures = new Map<string, Texture | undefined>()
  const mesh = document.createMesh()
  const origin = farOrigin(patches)
  for (const patch of patches) {
    const { positions, normals, uvs, colours, indices } = patch
    const material = await materialOf(document, patch, sources, textures)
    const primitive = document
      .createPrimitive()
      .setMaterial(material)
      .setIndices(accessor('SCALAR', Uint32Array.from(indices)))
    primitive.setAttribute(
      'POSITION',
      accessor(
        'VEC3',
        Float32Array.from(positions, (part, at) => part - origin[at % 3])
      )
    )
    const units = unitNormals(normals)
    if (units) primitive.setAttribute('NORMAL', accessor('VEC3', units))
    if (material.getBaseColorTexture())
      primitive.setAttribute(
        'TEXCOORD_0',
        accessor(
          'VEC2',
          Float32Array.from(uvs, (part, at) => (at % 2 ? 1 - part : part))
        )
      )
    const full = colours.some(part => part > 1) ? 255 : 1
    if (colours.length > 0)
      primitive.setAttribute(
        'COLOR_0',
        accessor(
          'VEC3',
          Float32Array.from(colours, part => linear(part / full))
        )
      )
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
  const { texture: reference, opacity = 1 } = paint
  if (reference !== undefined && uvs.length > 0 && !textures.has(reference)) {
    const image = await sources.read(reference)
    if (!image) sources.noteMissing('texture', reference)
    textures.set(reference, image && document.createTexture(baseName(reference)).setImage(image))
  }
  const texture = uvs.length > 0 ? textures.get(reference ?? '') : undefined
  // Beside a texture the colour is a leftover, and often black.
  const [red, green, blue] =
    texture || colours.length > 0 ? [1, 1, 1] : (paint.colour ?? [PLAIN, PLAIN, PLAIN]).map(linear)
  return document
    .createMaterial(name)
    .setBaseColorFactor([red, green, blue, share(opacity)])
    .setBaseColorTexture(texture ?? null)
    .setAlphaMode(opacity < 1 ? 'BLEND' : 'OPAQUE')
    .setMetallicFactor(0)
    .setDoubleSided(true)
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
