// Wavefront OBJ: faces with their materials. Lines, points and curves are left out.
import { shown } from '../checks.js'
import { checkLimit, MAX_CORNERS, MAX_INPUT_TRIANGLES, MAX_MATERIALS } from './limits.js'
import { readPaints } from './mtl.js'
import { triangulate } from './polygon.js'
import { baseName, type Sources } from './sources.js'
import { statementsOf, type Statement } from './statements.js'
import type { Patch } from './types.js'

const MAX_LIBRARIES = 64
const ABSENT = -1

/** Three numbers for each corner: its position, its texture point and its normal. */
type Corners = number[]

export async function readObj(bytes: Uint8Array, sources: Sources): Promise<Patch[]> {
  const lists = { positions: [] as number[], uvs: [] as number[], normals: [] as number[], colours: [] as number[] }
  const byMaterial = new Map<string, Corners>()
  const libraries = new Set<string>()
  let [material, triangles] = ['', 0]
  for (const statement of statementsOf(baseName(sources.main), bytes)) {
    const { keyword, rest } = statement
    if (keyword === 'v') {
      const numbers = statement.numbers(3)
      lists.positions.push(numbers[0], numbers[1], numbers[2])
      if (numbers.length >= 6) lists.colours.push(numbers[3], numbers[4], numbers[5])
    } else if (keyword === 'vt') {
      const [u, v = 0] = statement.numbers(1)
      lists.uvs.push(u, v)
    } else if (keyword === 'vn') lists.normals.push(...statement.words.concat('0', '0', '0').slice(0, 3).map(Number))
    else if (keyword === 'usemtl') material = rest
    else if (keyword === 'mtllib') checkLimit(libraries.add(rest).size, MAX_LIBRARIES, 'material files')
    else if (keyword === 'f') {
      const face = cornersOf(statement, [lists.positions.length / 3, lists.uvs.length / 2, lists.normals.length / 3])
      const points = face.flatMap(([at]) => lists.positions.slice(3 * at, 3 * at + 3))
      if (!byMaterial.has(material)) checkLimit(byMaterial.set(material, []).size, MAX_MATERIALS, 'materials')
      const corners = byMaterial.get(material)!
      for (const corner of triangulate(points)) corners.push(...face[corner])
      checkLimit((triangles += face.length - 2), MAX_INPUT_TRIANGLES, 'triangles')
    } else if (keyword === 'surf' || keyword === 'curv') sources.notes.add('Curves and curved surfaces are left out.')
  }
  const paints = await readPaints(libraries, sources)
  if (lists.colours.length !== lists.positions.length) lists.colours = []
  return [...byMaterial].map(([name, corners]) => ({
    name,
    paint: paints.get(name.toLowerCase()) ?? {},
    ...indexed(corners, lists)
  }))
}

function cornersOf(statement: Statement, counts: readonly number[]): number[][] {
  const { words } = statement
  if (words.length < 3) throw statement.mistake('a face needs 3 corners')
  checkLimit(words.length, MAX_CORNERS, 'corners in one face')
  return words.map(word => {
    const parts = word.split('/')
    return counts.map((count, kind) => {
      const number = Number(parts[kind] || NaN)
      const index = number < 0 ? count + number : number - 1
      if (Number.isInteger(index) && index >= 0 && index < count) return index
      if (kind > 0) return ABSENT
      throw statement.mistake(`the corner ${shown(word)} is none of the ${count} vertices before it`)
    })
  })
}

type Lists = Pick<Patch, 'positions' | 'uvs' | 'normals' | 'colours'>

function indexed(corners: Corners, from: Lists): Lists & Pick<Patch, 'indices'> {
  const hasUvs = corners.some((index, at) => at % 3 === 1 && index !== ABSENT)
  const hasNormals = corners.every((index, at) => at % 3 !== 2 || index !== ABSENT)
  const made: ReturnType<typeof indexed> = { positions: [], uvs: [], normals: [], colours: [], indices: [] }
  const vertices = new Map<string, number>()
  for (let at = 0; at < corners.length; at += 3) {
    const [position, uv, normal] = [corners[at], corners[at + 1], corners[at + 2]]
    const key = `${position} ${uv} ${hasNormals ? normal : ''}`
    if (!vertices.has(key)) {
      vertices.set(key, vertices.size)
      made.positions.push(...from.positions.slice(3 * position, 3 * position + 3))
      made.colours.push(...from.colours.slice(3 * position, 3 * position + 3))
      if (hasUvs) made.uvs.push(from.uvs[2 * uv] ?? 0, from.uvs[2 * uv + 1] ?? 0)
      if (hasNormals) made.normals.push(...from.normals.slice(3 * normal, 3 * normal + 3))
    }
    made.indices.push(vertices.get(key)!)
  }
  return made
}
