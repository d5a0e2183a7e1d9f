// Sets of faces, triangles and quads, and the grid of heights.
import { chunks } from '../../../model/lists.js'
import type { Fields } from '../graph/fields.js'
import { COORDINATES, type Node } from '../graph/nodes.js'
import { boundsOf, gridOf, pointAt, type Faces, type Lookup } from './faces.js'

/** Many shapes may share one list of points. */
const bounds = new WeakMap<readonly number[], ReturnType<typeof boundsOf>>()

/** The runs between each -1. */
function runsOf(indices: readonly number[]): number[][] {
  const runs: number[][] = [[]]
  for (const index of indices) {
    if (index >= 0) runs.at(-1)!.push(index)
    else runs.push([])
  }
  return runs.at(-1)!.length === 0 ? runs.slice(0, -1) : runs
}

function polygonsOf(node: Node, fields: Fields, count: number): number[][] {
  const { type } = node
  if (type === 'IndexedFaceSet') return runsOf(fields.list(node, 'coordIndex', 1))
  const indices = type.startsWith('Indexed') ? fields.list(node, 'index', 1) : [...Array(count).keys()]
  if (!/Fan|Strip/.test(type)) return chunks(indices, type.includes('Quad') ? 4 : 3)
  return runsOf(indices).flatMap(run =>
    run
      .slice(2)
      .map((last, at) =>
        type.includes('Fan') ? [run[0], run[at + 1], last] : [run[at + (at % 2)], run[at + 1 - (at % 2)], last]
      )
  )
}

/** Colours, normals or texture coordinates, each of which may be given by face or by corner, with indices or without. */
function lookupOf(
  node: Node,
  fields: Fields,
  field: string,
  values: readonly number[],
  width: number
): Lookup | undefined {
  const isByCorner =
    fields.flag(node, `${field}PerVertex`, true) || (node.type !== 'IndexedFaceSet' && node.type !== 'ElevationGrid')
  const indices = fields.list(node, `${field}Index`, 1)
  if (values.length === 0) return undefined
  const runs = isByCorner && indices.length > 0 ? runsOf(indices) : undefined
  return (face, corner, point) => {
    const index = isByCorner ? (runs ? runs[face]?.[corner] : point) : indices.length > 0 ? indices[face] : face
    if (Number.isInteger(index) && index >= 0 && width * index < values.length)
      return values.slice(width * index, width * index + Math.min(3, width))
    fields.report.warn(node.place, `The ${node.type} has too few values of ${field}; the first stands in.`)
    return values.slice(0, Math.min(3, width))
  }
}

function dressed(node: Node, fields: Fields, shape: Pick<Faces, 'points' | 'faces'>, usualUvs: Lookup): Faces {
  const colour = fields.child(node, ['Color', 'ColorRGBA'])
  const width = colour?.type === 'ColorRGBA' ? 4 : 3
  const isSmooth =
    node.type !== 'IndexedFaceSet' && node.type !== 'ElevationGrid' && fields.flag(node, 'normalPerVertex', true)
  const colours = fields.list(colour, 'color', width)
  if (width === 4 && colours.some((part, at) => at % 4 === 3 && part < 1))
    fields.report.warn(colour!.place, "A ColorRGBA's alpha is left out.")
  return {
    ...shape,
    isClockwise: !fields.flag(node, 'ccw', true),
    crease: isSmooth ? Math.PI : fields.number(node, 'creaseAngle', 0) * node.header.angle,
    colours: lookupOf(node, fields, 'color', colours, width),
    normals: lookupOf(node, fields, 'normal', fields.list(fields.child(node, ['Normal']), 'vector', 3), 3),
    uvs:
      lookupOf(node, fields, 'texCoord', fields.list(fields.child(node, ['TextureCoordinate']), 'point', 2), 2) ??
      usualUvs
  }
}

export function setFaces(node: Node, fields: Fields): Faces | undefined {
  const points = fields.list(fields.child(node, COORDINATES), 'point', 3)
  const faces = polygonsOf(node, fields, points.length / 3).filter(() => points.length > 0)
  for (const index of faces.flat())
    if (!Number.isInteger(index) || index < 0 || 3 * index >= points.length)
      return fields.mistake(node, 'list of indices', `holds ${index}, but its points are 0 to ${points.length / 3 - 1}`)
  // Without coordinates of its own, a picture lies along the two longest sides.
  const uvs: Lookup = (_, __, point) => {
    if (!bounds.has(points)) bounds.set(points, boundsOf([points]))
    const { low, high } = bounds.get(points)!
    const [along, across] = [0, 1, 2].sort((a, b) => high[b] - low[b] - (high[a] - low[a]))
    return [along, across].map(axis => (pointAt(points, point)[axis] - low[axis]) / (high[along] - low[along] || 1))
  }
  return dressed(node, fields, { points, faces }, uvs)
}

export function gridFaces(node: Node, fields: Fields): Faces | undefined {
  const [columns, rows] = ['x', 'z'].map(axis => Math.floor(fields.number(node, `${axis}Dimension`, 2)))
  const [xStep, zStep] = ['x', 'z'].map(axis => fields.number(node, `${axis}Spacing`, 1))
  const heights = fields.list(node, 'height', 1, [0, 0, 0, 0])
  if (rows < 2 || columns < 2) return undefined
  if (heights.length < rows * columns)
    return fields.mistake(node, 'height', `has ${heights.length} of ${columns} × ${rows} numbers`)
  const points = heights
    .slice(0, rows * columns)
    .flatMap((y, at) => [xStep * (at % columns), y, zStep * Math.floor(at / columns)])
  const faces = gridOf(rows, columns).map(face => face.reverse())
  return dressed(node, fields, { points, faces }, (_, __, at) => [
    (at % columns) / (columns - 1),
    Math.floor(at / columns) / (rows - 1)
  ])
}
