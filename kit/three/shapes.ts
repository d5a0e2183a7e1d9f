// The plain shapes, each filling a box of one metre.
import {
  Quaternion,
  Vector3,
  BoxGeometry,
  ConeGeometry,
  CylinderGeometry,
  IcosahedronGeometry,
  type BufferGeometry
} from 'three'
import type { Shape, Volume } from './survey.js'

/** A sphere's subdivisions, and the sides of the other round shapes. */
export const FACETS = {
  far: { sphere: 0, cylinder: 6, cone: 6 },
  near: { sphere: 2, cylinder: 24, cone: 12 },
  saved: { sphere: 3, cylinder: 24, cone: 24 }
}

export const SHAPES: Record<Shape, (facets: typeof FACETS.near) => BufferGeometry> = {
  box: () => new BoxGeometry(),
  sphere: ({ sphere }) => new IcosahedronGeometry(0.5, sphere),
  cylinder: ({ cylinder }) => new CylinderGeometry(0.5, 0.5, 1, cylinder),
  tetrahedron: () => new ConeGeometry(0.5, 1, 3),
  cone: ({ cone }) => new ConeGeometry(0.5, 1, cone)
}

const [along, turn] = [new Vector3(), new Quaternion()]

/** How far the volume reaches above and below its centre. */
export function halfHeight({ shape, rotation, size }: Pick<Volume, 'shape' | 'rotation' | 'size'>): number {
  const { x, y, z } = along.set(0, 0.5, 0).applyQuaternion(turn.fromArray(rotation).conjugate())
  const [across, up, deep] = [Math.abs(x) * size[0], Math.abs(y) * size[1], Math.abs(z) * size[2]]
  if (shape === 'box') return across + up + deep
  return shape === 'sphere' ? Math.hypot(across, up, deep) : up + Math.hypot(across, deep)
}
