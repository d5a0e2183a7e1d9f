// The plain shapes, each filling a box of one metre.
import { BoxGeometry, ConeGeometry, CylinderGeometry, IcosahedronGeometry, type BufferGeometry } from 'three'
import type { Shape } from './survey.js'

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
