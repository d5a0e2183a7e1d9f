// The part of glTF that the importer understands. All else is taken out of a file, and noted.
import type { GLTF } from '@gltf-transform/core'
import type { Unread } from './unread.js'

/** The keys of an object, or of each in a list. `true` takes a value as it is. */
interface Shape {
  [key: string]: Shape | true
}

const keys = (names: string, nested: Shape = {}): Shape => ({
  ...Object.fromEntries(names.split(' ').map(name => [name, true])),
  ...nested
})

const TEXTURE = keys('index texCoord', {
  extensions: { KHR_texture_transform: keys('offset rotation scale texCoord') }
})
const ATTRIBUTES = keys('POSITION NORMAL TEXCOORD_0 TEXCOORD_1 COLOR_0 JOINTS_0 WEIGHTS_0')
const MESHOPT: Shape = { extensions: keys('EXT_meshopt_compression KHR_meshopt_compression') }

const SUBSET = keys('asset scene extensionsUsed extensionsRequired', {
  accessors: keys('bufferView byteOffset componentType normalized count type min max sparse'),
  animations: {
    channels: keys('sampler', { target: keys('node path') }),
    samplers: keys('input output interpolation')
  },
  buffers: keys('uri byteLength', MESHOPT),
  bufferViews: keys('buffer byteOffset byteLength byteStride target', MESHOPT),
  images: keys('uri mimeType bufferView'),
  materials: keys('alphaMode alphaCutoff doubleSided emissiveFactor', {
    emissiveTexture: TEXTURE,
    pbrMetallicRoughness: keys('baseColorFactor metallicFactor roughnessFactor', { baseColorTexture: TEXTURE }),
    extensions: {
      KHR_materials_unlit: {},
      KHR_materials_transmission: keys('transmissionFactor'),
      KHR_materials_pbrSpecularGlossiness: keys('diffuseFactor glossinessFactor', { diffuseTexture: TEXTURE })
    }
  }),
  meshes: keys('weights', {
    primitives: keys('indices material mode', {
      attributes: ATTRIBUTES,
      targets: ATTRIBUTES,
      extensions: { KHR_draco_mesh_compression: keys('bufferView', { attributes: ATTRIBUTES }) }
    })
  }),
  nodes: keys('children matrix translation rotation scale mesh skin weights', {
    extensions: {
      EXT_mesh_gpu_instancing: { attributes: keys('TRANSLATION ROTATION SCALE') },
      KHR_node_visibility: keys('visible')
    }
  }),
  samplers: keys('magFilter minFilter wrapS wrapT'),
  scenes: keys('nodes'),
  skins: keys('inverseBindMatrices skeleton joints'),
  textures: keys('sampler source', {
    extensions: keys('EXT_texture_webp EXT_texture_avif KHR_texture_basisu MSFT_texture_dds')
  })
})

/** Any object may have these. */
const LABELS = ['name', 'extras']

function extensionsIn(shape: Shape | true): string[] {
  return Object.entries(shape).flatMap(([key, inner]) => [
    ...(key === 'extensions' ? Object.keys(inner) : []),
    ...extensionsIn(inner)
  ])
}

/** Quantization has no keys of its own. */
export const EXTENSIONS: ReadonlySet<string> = new Set([...extensionsIn(SUBSET), 'KHR_mesh_quantization'])

/** Afterwards `extensionsUsed` has those that are left, also if the file did not list them. */
export function keepSubset(json: GLTF.IGLTF, unread: Unread): void {
  const used = new Set(json.extensionsUsed)
  const visit = (value: unknown, shape: Shape | true): void => {
    if (shape === true) return
    for (const part of [value ?? []].flat() as Array<Record<string, unknown>>) {
      if (typeof part !== 'object') continue
      for (const [key, inner] of Object.entries(part)) {
        if (EXTENSIONS.has(key)) used.add(key)
        if (Object.hasOwn(shape, key)) visit(inner, shape[key])
        else if (key === 'extensions') visit(inner, {})
        else if (!LABELS.includes(key)) {
          if (!Array.isArray(inner) || inner.length > 0) unread.add(key)
          delete part[key]
        }
      }
    }
  }
  visit(json, SUBSET)
  for (const name of used) if (!EXTENSIONS.has(name)) unread.add(name)
  json.extensionsUsed = [...used].filter(name => EXTENSIONS.has(name))
}
