// From a geometry's node to triangles.
import { MAX_CORNERS as MAX_FACE_CORNERS } from '../../models/limits.js'
import { triangulate } from '../../models/polygon.js'
import { add, cross, directionOf, dotOf } from '../../../model/maths.js'
import type { Vector3 } from '../../../model/objects.js'
import type { Fields } from '../graph/fields.js'
import { PRIMITIVES, type Node } from '../graph/nodes.js'
import { extrusionFaces } from './extrusion.js'
import { pointAt, type Faces } from './faces.js'
import { primitiveFaces } from './primitives.js'
import { gridFaces, setFaces } from './sets.js'

/** Faces that are considered around one point. Without a limit, the hub of a large fan takes quadratic time. */
const MAX_AROUND = 32

/** For each vertex, the index of its point and what is painted on it. */
export interface Mesh {
  sources: number[]
  normals: number[]
  /** These two may be empty. */
  colours: number[]
  uvs: number[]
  indices: number[]
}

export function facesOf(node: Node, fields: Fields): Faces | undefined {
  if (PRIMITIVES.includes(node.type)) return primitiveFaces(node, fields)
  const read = node.type === 'Extrusion' ? extrusionFaces : node.type === 'ElevationGrid' ? gridFaces : setFaces
  const faces = read(node, fields)
  if (!faces?.faces.some(face => face.length > MAX_FACE_CORNERS)) return faces
  return fields.report.add(node.place, `A face has at most ${MAX_FACE_CORNERS} corners.`)
}

function normalOf(points: readonly number[], face: readonly number[]): Vector3 | undefined {
  const spoke = (corner: number): Vector3 => add(pointAt(points, face[corner]), pointAt(points, face[0]), -1)
  let sum: Vector3 = [0, 0, 0]
  for (let corner = 2; corner < face.length; corner++) sum = add(sum, cross(spoke(corner - 1), spoke(corner)))
  return directionOf(sum.map(part => part * 1e12) as Vector3)
}

export function meshOf(geometry: Faces, isTextured: boolean): Mesh {
  const { points, faces, isClockwise, crease, normals, colours, uvs } = geometry
  const mesh: Mesh = { sources: [], normals: [], colours: [], uvs: [], indices: [] }
  const flats = faces.map(face => normalOf(points, isClockwise ? face.toReversed() : face))
  const around = new Map<number, Vector3[]>()
  for (const [at, flat] of crease > 0 && !normals ? flats.entries() : [])
    for (const point of faces[at]) {
      const others = around.get(point) ?? []
      if (flat && others.length < MAX_AROUND) others.push(flat)
      around.set(point, others)
    }
  const cosine = Math.cos(Math.min(Math.PI, crease))
  const smoothed = (flat: Vector3, point: number): Vector3 =>
    (around.get(point) ?? []).reduce((sum, other) => (dotOf(flat, other) >= cosine ? add(sum, other) : sum), [0, 0, 0])
  const made = new Map<number, number[]>()

  function vertexFor(face: number, corner: number): number {
    const point = faces[face][corner]
    const flat: Vector3 = flats[face] ?? [0, 1, 0]
    const normal = directionOf((normals?.(face, corner, point) as Vector3 | undefined) ?? smoothed(flat, point)) ?? flat
    const [colour = [], uv = []] = [colours?.(face, corner, point), isTextured ? uvs?.(face, corner, point) : undefined]
    const has = (vertex: number, list: number[], value: readonly number[]): boolean =>
      value.every((part, at) => list[value.length * vertex + at] === part)
    const twins = made.get(point) ?? []
    const twin = twins.find(
      vertex => has(vertex, mesh.normals, normal) && has(vertex, mesh.colours, colour) && has(vertex, mesh.uvs, uv)
    )
    if (twin !== undefined) return twin
    made.set(point, [mesh.sources.length, ...twins].slice(0, MAX_AROUND))
    mesh.normals.push(...normal)
    mesh.colours.push(...colour)
    mesh.uvs.push(...uv)
    return mesh.sources.push(point) - 1
  }

  for (const [at, face] of faces.entries()) {
    if (face.length < 3) continue
    const vertices = face.map((_, corner) => vertexFor(at, corner))
    const corners = triangulate(face.flatMap(point => pointAt(points, point)))
    for (const corner of isClockwise ? corners.reverse() : corners) mesh.indices.push(vertices[corner])
  }
  return mesh
}
