// Says in plain glTF what some extensions say, before the library reads a file.
import type { GLTF } from '@gltf-transform/core'

/** Clear glass keeps this much opacity, or it could not be seen at all. */
const GLASS_OPACITY = 0.25

interface SpecularGlossiness {
  diffuseFactor?: number[]
  diffuseTexture?: GLTF.ITextureInfo
  glossinessFactor?: number
}

interface Transmission {
  transmissionFactor?: number
  transmissionTexture?: GLTF.ITextureInfo
}

export function rewriteExtensions(json: GLTF.IGLTF, notes: Set<string>): void {
  // The two differ only in the codecs that they allow, and the decoder has them all.
  for (const { extensions } of [...(json.buffers ?? []), ...(json.bufferViews ?? [])])
    if (extensions?.KHR_meshopt_compression) extensions.EXT_meshopt_compression = extensions.KHR_meshopt_compression
  for (const texture of json.textures ?? []) {
    // `source` is the PNG or JPEG. Without one the other kind stands in, and is refused by name with all such images.
    texture.source ??= (Object.values(texture.extensions ?? {}) as GLTF.ITexture[]).find(one => 'source' in one)?.source
    const image = json.images?.[texture.source ?? -1]
    if (image) image.name ||= texture.name
    else notes.add('A texture is left out: it has no image that can be read.')
  }
  for (const material of json.materials ?? []) rewriteMaterial(material, notes)
}

function rewriteMaterial(material: GLTF.IMaterial, notes: Set<string>): void {
  const old = material.extensions?.KHR_materials_pbrSpecularGlossiness as SpecularGlossiness | undefined
  if (old)
    material.pbrMetallicRoughness = {
      baseColorFactor: old.diffuseFactor,
      baseColorTexture: old.diffuseTexture,
      metallicFactor: 0,
      roughnessFactor: 1 - (old.glossinessFactor ?? 1)
    }
  // Without its map, the factor would make all of it metal.
  if (material.pbrMetallicRoughness?.metallicRoughnessTexture) material.pbrMetallicRoughness.metallicFactor = 0
  const glass = material.extensions?.KHR_materials_transmission as Transmission | undefined
  // A map leaves only some of it clear.
  if (!glass?.transmissionFactor || glass.transmissionTexture) return
  const paint = (material.pbrMetallicRoughness ??= {})
  const [red, green, blue, alpha] = paint.baseColorFactor ?? [1, 1, 1, 1]
  paint.baseColorFactor = [red, green, blue, alpha * (1 - (1 - GLASS_OPACITY) * glass.transmissionFactor)]
  material.alphaMode = 'BLEND'
  notes.add('Glass (KHR_materials_transmission) is shown as plain transparency.')
}
