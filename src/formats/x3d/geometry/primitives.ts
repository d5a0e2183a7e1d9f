// Box, Sphere, Cylinder and Cone: as the shapes that objects have, or as faces where those will not do.
import type { ObjectOptions, Vector3 } from '../../../model/objects.js'
import type { Fields } from '../graph/fields.js'
import type { Node } from '../graph/nodes.js'
import { gridOf, pointAt, type Faces } from './faces.js'

const AROUND = 24
const SMOOTH = 0.8
/** Corners of a cube, by their bits; each face begins at the bottom left of its picture. */
const BOX_FACES = [
  [4, 5, 7, 6],
  [1, 0, 2, 3],
  [5, 1, 3, 7],
  [0, 4, 6, 2],
  [6, 7, 3, 2],
  [0, 1, 5, 4]
]
const SQUARE = [
  [0, 0],
  [1, 0],
  [1, 1],
  [0, 1]
]

export interface Primitive {
  shape: NonNullable<ObjectOptions['shape']>
  size: Vector3
  /** It has all its sides. */
  isWhole: boolean
}

export function primitiveOf(node: Node, fields: Fields): Primitive {
  const shape = node.type.toLowerCase() as Primitive['shape']
  const width = shape === 'box' ? 0 : 2 * fields.number(node, shape === 'cone' ? 'bottomRadius' : 'radius', 1)
  const size =
    shape === 'box'
      ? fields.vector(node, 'size', [2, 2, 2])
      : [width, shape === 'sphere' ? width : fields.number(node, 'height', 2), width]
  const parts = shape === 'cylinder' ? ['side', 'top', 'bottom'] : shape === 'cone' ? ['side', 'bottom'] : []
  return { shape, size: size.map(Math.abs) as Vector3, isWhole: parts.every(part => fields.flag(node, part, true)) }
}

export function primitiveFaces(node: Node, fields: Fields): Faces {
  const { shape, size } = primitiveOf(node, fields)
  const sized = (unit: number[]): number[] => unit.map((part, at) => part * size[at % 3])
  if (shape === 'box') {
    const corners = Array.from({ length: 24 }, (_, at) => ((Math.floor(at / 3) >> (at % 3)) & 1) - 0.5)
    return { points: sized(corners), faces: BOX_FACES, crease: 0, uvs: (_, corner) => SQUARE[corner] }
  }
  // Radius and height of each ring, from the bottom up.
  const rings =
    shape === 'sphere'
      ? Array.from({ length: AROUND / 2 + 1 }, (_, ring) => [
          Math.sin((2 * Math.PI * ring) / AROUND) / 2,
          -Math.cos((2 * Math.PI * ring) / AROUND) / 2
        ])
      : [
          [0.5, -0.5],
          [shape === 'cone' ? 0 : 0.5, 0.5]
        ]
  // A picture begins at the back, and goes round anticlockwise.
  const unit = rings.flatMap(([radius, y]) =>
    Array.from({ length: AROUND + 1 }, (_, step) => (2 * Math.PI * step) / AROUND).flatMap(angle => [
      -radius * Math.sin(angle),
      y,
      -radius * Math.cos(angle)
    ])
  )
  const sides = shape === 'sphere' || fields.flag(node, 'side', true) ? gridOf(rings.length, AROUND + 1) : []
  const rim = [...Array(AROUND).keys()]
  const lids = [
    ...(shape !== 'sphere' && fields.flag(node, 'bottom', true) ? [rim.toReversed()] : []),
    ...(shape === 'cylinder' && fields.flag(node, 'top', true) ? [rim.map(point => point + AROUND + 1)] : [])
  ]
  return {
    points: sized(unit),
    faces: [...sides, ...lids],
    crease: SMOOTH,
    normals: shape === 'sphere' ? (_, __, point) => pointAt(unit, point) : undefined,
    uvs(face, _, point) {
      const [x, y, z] = pointAt(unit, point)
      if (face >= sides.length) return [0.5 + x, 0.5 - Math.sign(y) * z]
      return [(point % (AROUND + 1)) / AROUND, Math.floor(point / (AROUND + 1)) / (rings.length - 1)]
    }
  }
}
