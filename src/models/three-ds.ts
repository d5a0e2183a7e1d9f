// 3D Studio's files: meshes where they were saved, with their materials. Keyframes, lights and cameras are left out.
import type { Vector3 } from '../api.js'
import { decodeText } from '../text.js'
import { badModel, checkLimit, MAX_INPUT_TRIANGLES, MAX_MATERIALS } from './limits.js'
import type { Paint, Patch } from './types.js'

const [MAIN, EDITOR, OBJECT, MESH] = [0x4d4d, 0x3d3d, 0x4000, 0x4100]
const [VERTICES, FACES, FACE_MATERIAL, UVS] = [0x4110, 0x4120, 0x4130, 0x4140]
const [MATERIAL, NAME, DIFFUSE, TRANSPARENCY, TEXTURE, FILE] = [0xafff, 0xa000, 0xa020, 0xa050, 0xa200, 0xa300]
const [FLOAT_COLOUR, BYTE_COLOUR, PERCENT] = [0x10, 0x11, 0x30]
const HEAD_BYTES = 6

/** What follows a chunk's head. Reading past its end throws a `RangeError`. */
class Chunk {
  private at = 0

  constructor(private readonly view: DataView) {}

  u8(): number {
    return this.view.getUint8(this.at++)
  }

  u16(): number {
    return this.view.getUint16((this.at += 2) - 2, true)
  }

  f32(): number {
    return this.view.getFloat32((this.at += 4) - 4, true)
  }

  text(): string {
    const bytes: number[] = []
    for (let byte = this.u8(); byte !== 0; byte = this.u8()) bytes.push(byte)
    return decodeText(Uint8Array.from(bytes))
  }

  /** A count, and then so many times `width` numbers. */
  list(width: number, kind: 'u16' | 'f32'): number[] {
    return Array.from({ length: width * this.u16() }, () => this[kind]())
  }

  /** The chunks of one kind in what has not been read. */
  all(kind: number): Chunk[] {
    const { view } = this
    const found: Chunk[] = []
    for (let at = this.at; at + HEAD_BYTES <= view.byteLength;) {
      const length = view.getUint32(at + 2, true)
      if (length < HEAD_BYTES || at + length > view.byteLength) throw new RangeError('a chunk of an impossible length')
      if (view.getUint16(at, true) === kind)
        found.push(new Chunk(new DataView(view.buffer, view.byteOffset + at + HEAD_BYTES, length - HEAD_BYTES)))
      at += length
    }
    return found
  }

  first(kind: number): Chunk | undefined {
    return this.all(kind).at(0)
  }
}

export function isThreeDs(bytes: Uint8Array): boolean {
  return bytes[0] === 0x4d && bytes[1] === 0x4d
}

export function readThreeDs(bytes: Uint8Array, file: string): Patch[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  try {
    const whole = new DataView(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, view.getUint32(2, true)))
    const editor = new Chunk(whole).first(MAIN)?.first(EDITOR)
    const paints = new Map(editor?.all(MATERIAL).map(one => [one.first(NAME)?.text(), paintOf(one)]))
    const patches = new Map<string, Patch>()
    const patchFor = (name: string): Patch => {
      const paint = paints.get(name) ?? {}
      if (!patches.has(name))
        patches.set(name, { name, paint, positions: [], normals: [], uvs: [], colours: [], indices: [] })
      checkLimit(patches.size, MAX_MATERIALS, 'materials')
      return patches.get(name)!
    }
    let triangles = 0
    for (const object of editor?.all(OBJECT) ?? []) {
      object.text()
      for (const mesh of object.all(MESH))
        checkLimit((triangles += addMesh(mesh, patchFor)), MAX_INPUT_TRIANGLES, 'triangles')
    }
    return [...patches.values()]
  } catch (error) {
    throw error instanceof RangeError ? badModel(`${file} is cut short or damaged.`, error) : error
  }
}

function paintOf(material: Chunk): Paint {
  const diffuse = material.first(DIFFUSE)
  const [bytes, floats] = [diffuse?.first(BYTE_COLOUR), diffuse?.first(FLOAT_COLOUR)]
  const colour = (bytes ?? floats) && ([0, 1, 2].map(() => (bytes ? bytes.u8() / 255 : floats!.f32())) as Vector3)
  const opacity = 1 - (material.first(TRANSPARENCY)?.first(PERCENT)?.u16() ?? 0) / 100
  const texture = material.first(TEXTURE)?.first(FILE)?.text() || undefined
  return { colour, opacity, texture }
}

/** Returns the number of its triangles. */
function addMesh(mesh: Chunk, patchFor: (material: string) => Patch): number {
  const [positions, uvs] = [mesh.first(VERTICES)?.list(3, 'f32') ?? [], mesh.first(UVS)?.list(2, 'f32') ?? []]
  const chunk = mesh.first(FACES)
  // Three corners, and flags.
  const faces = chunk?.list(4, 'u16') ?? []
  const materials = new Array<string>(faces.length / 4).fill('')
  for (const group of chunk?.all(FACE_MATERIAL) ?? []) {
    const name = group.text()
    for (const face of group.list(1, 'u16')) if (face < materials.length) materials[face] = name
  }
  const placed = new Map<Patch, Map<number, number>>()
  materials.forEach((material, face) => {
    const patch = patchFor(material)
    const vertices = placed.get(patch) ?? placed.set(patch, new Map()).get(patch)!
    for (const corner of faces.slice(4 * face, 4 * face + 3)) {
      if (3 * corner >= positions.length) throw new RangeError('a corner that is no vertex')
      if (!vertices.has(corner)) {
        vertices.set(corner, patch.positions.length / 3)
        patch.positions.push(...positions.slice(3 * corner, 3 * corner + 3))
        if (patch.paint.texture) patch.uvs.push(uvs[2 * corner] ?? 0, uvs[2 * corner + 1] ?? 0)
      }
      patch.indices.push(vertices.get(corner)!)
    }
  })
  return materials.length
}
