// Anyone can put any bytes under an asset's id. A viewer opens only what the importer could have made.

/** A little over the importer's own limits. */
const MAX = { triangles: 250_000, nodes: 8192, values: 32_000_000, pixels: 5 * 2048 ** 2, materials: 64 }
const [MAGIC, JSON_CHUNK] = [0x46546c67, 0x4e4f534a]
const HEADER_BYTES = 20

interface Gltf {
  extensionsUsed?: string[]
  buffers?: Array<{ uri?: string }>
  bufferViews?: Array<{ byteOffset?: number; byteLength: number }>
  images?: Array<{ uri?: string; bufferView: number }>
  textures?: Array<{ source?: number }>
  materials?: unknown[]
  accessors?: Array<{ count: number; type: string }>
  meshes?: Array<{ primitives: Array<{ indices?: number; attributes: { POSITION: number } }> }>
  nodes?: Array<{ mesh?: number; children?: number[]; extensions?: object }>
  scenes?: Array<{ nodes?: number[] }>
}

/** What has passed the check, with the pixels of its textures. */
export interface CheckedGlb {
  readonly bytes: Uint8Array
  readonly pixels: number
}

const VALUES: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 }
/** The others bring decoders, lights or copies of their own. */
const HARMLESS = /^KHR_(materials_\w+|texture_transform|mesh_quantization)$/

function demand(holds: boolean, otherwise: string): void {
  if (!holds) throw new Error(otherwise)
}

/** From a PNG's or a JPEG's header. Infinity for anything else. */
function pixelsOf(picture: DataView): number {
  if (picture.getUint32(0) === 0x89504e47) return picture.getUint32(16) * picture.getUint32(20)
  if (picture.getUint16(0) !== 0xffd8) return Infinity
  for (let at = 2; picture.getUint8(at) === 0xff; at += 2 + picture.getUint16(at + 2))
    if ([0xc0, 0xc1, 0xc2].includes(picture.getUint8(at + 1)))
      return picture.getUint16(at + 5) * picture.getUint16(at + 7)
  return Infinity
}

function check(bytes: Uint8Array): CheckedGlb {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  demand(view.getUint32(0, true) === MAGIC && view.getUint32(16, true) === JSON_CHUNK, 'it is no GLB file.')
  const jsonEnd = HEADER_BYTES + view.getUint32(12, true)
  // The loader would take a later chunk in place of the one that is checked here.
  const isPlain =
    view.getUint32(jsonEnd + 4, true) !== JSON_CHUNK && jsonEnd + 8 + view.getUint32(jsonEnd, true) === bytes.length
  demand(isPlain, 'it is damaged.')
  const json = JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER_BYTES, jsonEnd))) as Gltf
  const { extensionsUsed = [], buffers = [], bufferViews = [], images = [], textures = [], materials = [] } = json
  const { accessors = [], meshes = [], nodes = [], scenes = [] } = json
  const sum = (counts: number[]): number => counts.reduce((total, count) => total + Math.abs(count), 0)

  const isSelfContained = [...buffers, ...images].every(({ uri }) => uri === undefined)
  demand(isSelfContained, 'it refers to a URL.')
  // The loader heeds a node's extension even if the file does not list it.
  const extensions = [...extensionsUsed, ...nodes.flatMap(node => Object.keys(node.extensions ?? {}))]
  const isHarmless = extensions.every(name => HARMLESS.test(name))
  demand(isHarmless, 'it needs an extension of glTF.')
  demand(nodes.length <= MAX.nodes && materials.length <= MAX.materials, 'it has too many parts.')
  const placed = [...nodes.flatMap(({ children = [] }) => children), ...scenes.flatMap(scene => scene.nodes ?? [])]
  demand(new Set(placed.map(Number)).size === placed.length, 'its parts form no tree.')
  demand(sum(accessors.map(({ count, type }) => count * (VALUES[type] ?? 16))) <= MAX.values, 'it is too large.')
  const corners = meshes.map(({ primitives }) =>
    sum(
      primitives.map(({ indices, attributes: { POSITION } }) =>
        Math.max(3, accessors[indices ?? POSITION].count, accessors[POSITION].count)
      )
    )
  )
  const drawnCorners = sum(nodes.map(({ mesh }) => (mesh === undefined ? 0 : corners[mesh])))
  demand(drawnCorners <= 3 * MAX.triangles, 'it has too many triangles.')
  const pixels = images.map(({ bufferView }) => {
    const { byteOffset = 0, byteLength } = bufferViews[bufferView]
    return pixelsOf(new DataView(bytes.buffer, bytes.byteOffset + jsonEnd + 8 + byteOffset, byteLength))
  })
  demand(sum(pixels) <= MAX.pixels && textures.length <= 8 * MAX.materials, 'its textures are too large.')
  return { bytes, pixels: sum(pixels) }
}

/** Throws the reason why the model is not shown. */
export function checkGlb(bytes: Uint8Array): CheckedGlb {
  try {
    return check(bytes)
  } catch (error) {
    // A RangeError, TypeError or SyntaxError means that the file is truncated, or refers to something that it lacks.
    throw error instanceof Error && error.constructor === Error ? error : new Error('it is damaged.')
  }
}
