// Wavefront OBJ: faces with their materials.
import { shown } from '../../api/checks.js'
import { decodeText } from '../text/text.js'
import { checkLimit, MAX_CORNERS, MAX_INPUT_MATERIALS, MAX_INPUT_TRIANGLES } from './limits.js'
import { MAX_LIBRARIES, readPaints } from './mtl.js'
import { triangulate } from './polygon.js'
import { baseName, type Sources } from './sources.js'
import { numberOf, readStatements, type Readers, type Statement } from './statements.js'
import type { Patch } from './types.js'
import { Unread } from './unread.js'

const ABSENT = -1
const GLOSSARY = { l: 'lines', p: 'points', s: 'smoothing groups', curv: 'curves', surf: 'curved surfaces' }

/** Three numbers for each corner: its position, its texture point and its normal. */
type Corners = number[]

function copyTriple(from: readonly number[], index: number, to: number[]): void {
  to.push(from[3 * index], from[3 * index + 1], from[3 * index + 2])
}

export async function readObj(bytes: Uint8Array, sources: Sources): Promise<Patch[]> {
  const [file, text, { notes }] = [baseName(sources.main), decodeText(bytes), sources]
  checkTriangles(text)
  const lists: Lists = { positions: [], uvs: [], normals: [], colours: [] }
  const [byMaterial, libraries, unread] = [new Map<string, Corners>(), new Set<string>(), new Unread(file, GLOSSARY)]
  let [material, triangles, isSmooth] = ['', 0, false]
  let badVertex: Error | undefined
  const readers: Readers = {
    v(statement) {
      const numbers = statement.numbers(3)
      if (Number.isNaN(numbers[0] + numbers[1] + numbers[2])) badVertex ??= statement.notANumber()
      lists.positions.push(numbers[0], numbers[1], numbers[2])
      if (numbers.length < 6) return
      while (lists.colours.length < lists.positions.length - 3) lists.colours.push(NaN)
      lists.colours.push(numbers[3], numbers[4], numbers[5])
    },
    vt(statement) {
      const [u, v = 0] = statement.numbers(1)
      if (Number.isNaN(u + v)) notes.add('Texture coordinates that are not numbers are taken to be 0.')
      lists.uvs.push(u || 0, v || 0)
    },
    vn: ({ words }) => lists.normals.push(...words.concat('0', '0', '0').slice(0, 3).map(numberOf)),
    f(statement) {
      const counts = [lists.positions.length / 3, lists.uvs.length / 2, lists.normals.length / 3]
      const face = cornersOf(statement, counts, notes)
      const points: number[] = []
      for (let at = 0; at < face.length; at += 3) copyTriple(lists.positions, face[at], points)
      checkLimit((triangles += face.length / 3 - 2), MAX_INPUT_TRIANGLES, 'triangles')
      if (badVertex && points.some(Number.isNaN)) return notes.add(`${badVertex.message} Such faces are left out.`)
      if (isSmooth && face[2] === ABSENT) unread.add('s')
      if (!byMaterial.has(material)) checkLimit(byMaterial.set(material, []).size, MAX_INPUT_MATERIALS, 'materials')
      const corners = byMaterial.get(material)!
      for (const corner of triangulate(points)) copyTriple(face, corner, corners)
      return true
    },
    s: ({ words }) => void (isSmooth = !/^(off|0)$/i.test(words[0] ?? 'off')),
    // A model is one thing, so its parts need no names.
    o() {},
    g() {},
    usemtl: ({ rest }) => (material = rest),
    mtllib: ({ rest }) => checkLimit(libraries.add(rest).size, MAX_LIBRARIES, 'material files')
  }
  readStatements(file, text, readers, unread)
  if (badVertex && byMaterial.size === 0) throw badVertex
  unread.noteIn(notes)
  const { paints, isAnyMissing } = await readPaints(libraries, sources)
  const inAnyCase = new Map([...paints].map(([name, paint]) => [name.toLowerCase(), paint]))
  return [...byMaterial].map(([name, corners]) => {
    const paint = paints.get(name) ?? inAnyCase.get(name.toLowerCase())
    // A missing file has its note already.
    if (!paint && name !== '' && !isAnyMissing) notes.add('Faces whose material is in no material file are grey.')
    return { name, paint: paint ?? {}, ...indexed(corners, lists) }
  })
}

/** Counting takes a fraction of the time that reading does. It may fall short, where a face goes on in the next line. */
function checkTriangles(text: string): void {
  const [face, ends] = [/^[ \t]*f(?=[ \t])/gim, ['\n', '\r', '#', '\\'].map(sign => sign.charCodeAt(0))]
  for (let triangles = 0; face.test(text);) {
    let corners = 0
    for (let at = face.lastIndex, wasBlank = true; at < text.length; at++) {
      const code = text.charCodeAt(at)
      if (code === ends[0] || code === ends[1] || code === ends[2] || code === ends[3]) break
      if (wasBlank && code > 32) corners++
      wasBlank = code <= 32
    }
    checkLimit((triangles += Math.max(0, corners - 2)), MAX_INPUT_TRIANGLES, 'triangles')
  }
}

function cornersOf(statement: Statement, counts: readonly number[], notes: Set<string>): Corners {
  const { words } = statement
  if (words.length < 3) throw statement.mistake('a face needs 3 corners')
  checkLimit(words.length, MAX_CORNERS, 'corners in one face')
  const corners: Corners = []
  for (const word of words) {
    const parts = word.includes('/') ? word.split('/') : [word]
    for (let kind = 0; kind < 3; kind++) {
      const number = parts[kind] ? Number(parts[kind]) : 0
      const index = number < 0 ? counts[kind] + number : number - 1
      const isKnown = Number.isInteger(index) && index >= 0 && index < counts[kind]
      if (!isKnown && kind === 0)
        throw statement.mistake(`the corner ${shown(word)} is none of the ${counts[0]} vertices before it`)
      if (!isKnown && number) notes.add('Some corners name texture coordinates or normals that the file lacks.')
      corners.push(isKnown ? index : ABSENT)
    }
  }
  return corners
}

type Lists = Pick<Patch, 'positions' | 'uvs' | 'normals' | 'colours'>

function indexed(corners: Corners, from: Lists): Lists & Pick<Patch, 'indices'> {
  const hasUvs = corners.some((index, at) => at % 3 === 1 && index !== ABSENT)
  const hasNormals = corners.every((index, at) => at % 3 !== 2 || index !== ABSENT)
  const hasColours = corners.some((index, at) => at % 3 === 0 && from.colours[3 * index] >= 0)
  // A vertex that has none, among others that have, is white.
  const white = hasColours && corners.some((index, at) => at % 3 === 0 && from.colours[3 * index] > 1) ? 255 : 1
  const made: ReturnType<typeof indexed> = { positions: [], uvs: [], normals: [], colours: [], indices: [] }
  const [uvKinds, normalKinds] = [from.uvs.length / 2 + 1, from.normals.length / 3 + 1]
  /** A number is a much faster key than a text, but must be exact. */
  const isNumbered = Number.isSafeInteger(from.positions.length * uvKinds * normalKinds)
  const vertices = new Map<string | number, number>()
  for (let at = 0; at < corners.length; at += 3) {
    const [position, uv, normal] = [corners[at], corners[at + 1], hasNormals ? corners[at + 2] : ABSENT]
    const key = isNumbered ? (position * uvKinds + uv + 1) * normalKinds + normal + 1 : `${position} ${uv} ${normal}`
    let vertex = vertices.get(key)
    if (vertex === undefined) {
      vertices.set(key, (vertex = vertices.size))
      copyTriple(from.positions, position, made.positions)
      for (let part = 3 * position; hasColours && part < 3 * position + 3; part++)
        made.colours.push(from.colours[part] >= 0 ? from.colours[part] : white)
      if (hasUvs) made.uvs.push(from.uvs[2 * uv] ?? 0, from.uvs[2 * uv + 1] ?? 0)
      if (hasNormals) copyTriple(from.normals, normal, made.normals)
    }
    made.indices.push(vertex)
  }
  return made
}
