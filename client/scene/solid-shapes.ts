// The plain shapes, each filling a box of one metre.
import { BoxGeometry, ConeGeometry, CylinderGeometry, IcosahedronGeometry, type BufferGeometry } from 'three'
import type { Shape } from '../objects/survey.js'

export const SHAPES: Record<Shape, (isCoarse: boolean) => BufferGeometry> = {
  box: () => new BoxGeometry(),
  sphere: isCoarse => new IcosahedronGeometry(0.5, isCoarse ? 0 : 2),
  cylinder: isCoarse => new CylinderGeometry(0.5, 0.5, 1, isCoarse ? 6 : 24),
  tetrahedron: () => new ConeGeometry(0.5, 1, 3),
  cone: isCoarse => new ConeGeometry(0.5, 1, isCoarse ? 6 : 12)
}
