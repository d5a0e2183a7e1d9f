// 3D Studio's files: meshes with their materials, placed and copied as the keyframer says.
import type { Vector3 } from '../../api/types.js'
import { Chunk } from './chunks.js'
import { placementsOf } from './keyframer.js'
import { badModel, checkLimit, MAX_INPUT_MATERIALS, MAX_INPUT_TRIANGLES } from './limits.js'
import { compose, coordinate, determinant, IDENTITY, inverse, product, type Matrix } from './matrix.js'
import { SLOTS, emptyPatch, type Layout, type Paint, type Patch } from './types.js'
import { Unread } from './unread.js'

const [MAIN, EDITOR, KEYFRAMER, MASTER_SCALE, OBJECT, MESH] = [0x4d4d, 0x3d3d, 0xb000, 0x100, 0x4000, 0x4100]
const [VERTICES, FACES, FACE_MATERIAL, UVS, SMOOTHING, AXES] = [0x4110, 0x4120, 0x4130, 0x4140, 0x4150, 0x4160]
const [MATERIAL, NAME, DIFFUSE, TRANSPARENCY, TWO_SIDED, GLOW] = [0xafff, 0xa000, 0xa020, 0xa050, 0xa081, 0xa084]
const MAPS = { texture: 0xa200, mask: 0xa210, glowTexture: 0xa33d }
const [FILE, TILING, BLUR, ANGLE] = [0xa300, 0xa351, 0xa353, 0xa35c]
const [U_SCALE, V_SCALE, U_OFFSET, V_OFFSET] = [0xa354, 0xa356, 0xa358, 0xa35a]
const [MIRRORS, DOES_NOT_TILE] = [0x2, 0x10]
const [FLOAT_COLOUR, BYTE_COLOUR, LINEAR_BYTES, LINEAR_FLOATS, PERCENT, FLOAT_PERCENT] = [
  0x10, 0x11, 0x12, 0x13, 0x30, 0x31
]
/** The versions of the file and of its meshes, and the editor's selection and its colour for a wireframe. */
const BOOKKEEPING = [0x2, 0x3d3e, 0x4111, 0x4165]
const GLOSSARY = {
  '0x4150': 'smoothing groups',
  '0x4600': 'lights',
  '0x4700': 'cameras',
  '0xa010': 'ambient colours',
  '0xa030': 'highlights',
  '0xa040': 'shininess',
  '0xa041': 'strength of highlights',
  '0xa052': 'falloff of opacity',
  '0xa053': 'blur of reflections',
  '0xa087': 'width of wires',
  '0xa08a': 'direction of falloff',
  '0xa100': 'shading models',
  '0xa204': 'highlight maps',
  '0xa220': 'reflection maps',
  '0xa230': 'bump maps',
  '0xa35c': "a texture's angle",
  '0xb003': 'paths of cameras',
  '0xb004': "paths of cameras' targets"
}

interface Mesh {
  name: string
  positions: number[]
  uvs: number[]
  /** Three corners, and flags. */
  faces: number[]
  /** Of each face. */
  materials: string[]
  /** From the scene, in which its vertices are saved, to its own axes. Undefined if those are flat. */
  toOwn?: Matrix
}

export function isThreeDs(bytes: Uint8Array): boolean {
  return bytes[0] === 0x4d && bytes[1] === 0x4d
}

export function readThreeDs(bytes: Uint8Array, file: string, notes: Set<string>): Patch[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  try {
    const whole = new DataView(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, view.getUint32(2, true)))
    const main = new Chunk(0, whole).first(MAIN)
    const editor = main?.first(EDITOR)
    if (!main || !editor) return []
    for (const chunk of [main, editor]) chunk.all(...BOOKKEEPING)
    editor.takeIf(MASTER_SCALE, scale => scale.f32() === 1)
    const paints = new Map(editor.all(MATERIAL).map(one => [one.first(NAME)?.text(), paintOf(one)]))
    const copies = copiesOf(meshesOf(editor), placementsOf(main.first(KEYFRAMER), notes))
    const triangles = copies.reduce((sum, [mesh]) => sum + mesh.materials.length, 0)
    checkLimit(triangles, MAX_INPUT_TRIANGLES, 'triangles')
    const patches = new Map<string, Patch>()
    const patchFor = (name: string): Patch => {
      if (!patches.has(name)) patches.set(name, emptyPatch(name, paints.get(name) ?? {}))
      checkLimit(patches.size, MAX_INPUT_MATERIALS, 'materials')
      return patches.get(name)!
    }
    for (const [mesh, matrix] of copies) {
      addMesh(mesh, matrix, patchFor)
      if (mesh.uvs.length === 0 && mesh.materials.some(name => paints.get(name)?.layouts))
        notes.add('Some faces have a texture but no texture coordinates, and take one colour from it.')
    }
    const unread = new Unread(file, GLOSSARY)
    main.listUntaken(unread)
    unread.noteIn(notes)
    return [...patches.values()]
  } catch (error) {
    throw error instanceof RangeError ? badModel(`${file} is cut short or damaged.`, error) : error
  }
}

function shareOf(holder: Chunk | undefined): number | undefined {
  const whole = holder?.first(PERCENT)?.u16()
  return whole === undefined ? holder?.first(FLOAT_PERCENT)?.f32() : whole / 100
}

/** A file may give it twice, with and without gamma. */
function colourOf(holder: Chunk | undefined): Vector3 | undefined {
  const chunk = holder?.all(BYTE_COLOUR, FLOAT_COLOUR, LINEAR_BYTES, LINEAR_FLOATS).sort((a, b) => a.kind - b.kind)[0]
  const isBytes = chunk?.kind === BYTE_COLOUR || chunk?.kind === LINEAR_BYTES
  return chunk && ([0, 1, 2].map(() => (isBytes ? chunk.u8() / 255 : chunk.f32())) as Vector3)
}

function paintOf(material: Chunk): Paint {
  // Every face is shown from both sides.
  material.all(TWO_SIDED)
  const [colour, glow] = [colourOf(material.first(DIFFUSE)), shareOf(material.first(GLOW)) ?? 0]
  const opacity = 1 - (shareOf(material.first(TRANSPARENCY)) ?? 0)
  const paint: Paint = { colour, opacity, glow: colour?.map(part => part * glow) as Vector3 | undefined }
  for (const slot of SLOTS) {
    const map = material.first(MAPS[slot])
    if (!map) continue
    paint[slot] = map.first(FILE)?.text() || undefined
    paint.layouts = { ...paint.layouts, [slot]: layoutOf(map) }
  }
  return paint
}

function layoutOf(map: Chunk): Layout {
  for (const kind of [BLUR, ANGLE]) map.takeIf(kind, setting => setting.isZero())
  map.takeIf(PERCENT, strength => strength.u16() === 100)
  const [tiling, number] = [map.first(TILING)?.u16() ?? 0, (kind: number) => map.first(kind)?.f32()]
  return {
    scale: [number(U_SCALE) || 1, number(V_SCALE) || 1],
    offset: [number(U_OFFSET) || 0, number(V_OFFSET) || 0],
    wrap: tiling & MIRRORS ? 'MIRRORED_REPEAT' : tiling & DOES_NOT_TILE ? 'CLAMP_TO_EDGE' : 'REPEAT'
  }
}

function meshesOf(editor: Chunk): Mesh[] {
  let triangles = 0
  return editor.all(OBJECT).flatMap(object => {
    const name = object.text()
    return object.all(MESH).map(chunk => {
      const mesh = meshOf(name, chunk)
      checkLimit((triangles += mesh.materials.length), MAX_INPUT_TRIANGLES, 'triangles')
      return mesh
    })
  })
}

function meshOf(name: string, mesh: Chunk): Mesh {
  mesh.all(...BOOKKEEPING)
  const [positions, uvs] = [mesh.first(VERTICES)?.list(3, 'f32') ?? [], mesh.first(UVS)?.list(2, 'f32') ?? []]
  const chunk = mesh.first(FACES)
  const faces = chunk?.list(4, 'u16') ?? []
  const materials = new Array<string>(faces.length / 4).fill('')
  for (const group of chunk?.all(FACE_MATERIAL) ?? []) {
    const material = group.text()
    for (const face of group.list(1, 'u16')) if (face < materials.length) materials[face] = material
  }
  chunk?.takeIf(SMOOTHING, groups => groups.isZero())
  const saved = mesh.first(AXES)
  const axes = saved ? [0, 0, 0, 1].flatMap(last => [...saved.floats(3), last]) : IDENTITY
  // The keyframer holds a mirrored mesh with its x reversed.
  const unmirror = compose([0, 0, 0], undefined, [Math.sign(determinant(axes)), 1, 1])
  const toOwn = product(unmirror, inverse(axes))
  return { name, positions, uvs, faces, materials, toOwn: toOwn.every(Number.isFinite) ? toOwn : undefined }
}

/** Names are cut to ten letters, so meshes may share one. They then take its nodes in turn, and the last takes the rest. */
function copiesOf(meshes: readonly Mesh[], placements: Map<string, Array<Matrix | undefined>>): Array<[Mesh, Matrix]> {
  const lasts = new Map(meshes.map(mesh => [mesh.name, mesh]))
  return meshes.flatMap(mesh => {
    const own = placements.get(mesh.name)?.splice(0, lasts.get(mesh.name) === mesh ? Infinity : 1) ?? []
    return (own.length > 0 ? own : [undefined]).map((placement): [Mesh, Matrix] => [
      mesh,
      placement && mesh.toOwn ? product(placement, mesh.toOwn) : IDENTITY
    ])
  })
}

function addMesh({ positions, uvs, faces, materials }: Mesh, matrix: Matrix, patchFor: (name: string) => Patch): void {
  const placed = new Map<Patch, Map<number, number>>()
  materials.forEach((material, face) => {
    const patch = patchFor(material)
    const vertices = placed.get(patch) ?? placed.set(patch, new Map()).get(patch)!
    for (const corner of faces.slice(4 * face, 4 * face + 3)) {
      if (3 * corner >= positions.length) throw new RangeError('a corner that is no vertex')
      if (!vertices.has(corner)) {
        vertices.set(corner, patch.positions.length / 3)
        for (let axis = 0; axis < 3; axis++) patch.positions.push(coordinate(matrix, positions, 3 * corner, axis))
        if (patch.paint.layouts) patch.uvs.push(uvs[2 * corner] || 0, uvs[2 * corner + 1] || 0)
      }
      patch.indices.push(vertices.get(corner)!)
    }
  })
}
