import {
  Color,
  DynamicDrawUsage,
  Float32BufferAttribute,
  InstancedMesh,
  type BufferGeometry,
  type Material,
  type Matrix4
} from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'

const WHITE = new Color(1, 1, 1)

/** Joins coloured parts into one faceted shape. */
export function assemble(...parts: Array<[shape: BufferGeometry, colour: string]>): BufferGeometry {
  const painted = parts.map(([shape, colour]) => {
    const facets = shape.index ? shape.toNonIndexed() : shape
    const rgb = new Color(colour).toArray()
    const colours = Array.from({ length: facets.getAttribute('position').count }, () => rgb).flat()
    facets.setAttribute('color', new Float32BufferAttribute(colours, 3)).deleteAttribute('uv').computeVertexNormals()
    return facets
  })
  return mergeGeometries(painted)
}

/** Copies of one shape, listed anew for each frame and drawn in one call. */
export class Copies extends InstancedMesh {
  constructor(shape: BufferGeometry, material: Material, capacity: number) {
    super(shape, material, capacity)
    this.instanceMatrix.setUsage(DynamicDrawUsage)
    this.setColorAt(0, WHITE)
    this.frustumCulled = false
  }

  restart(): void {
    this.count = 0
    this.instanceMatrix.needsUpdate = true
    if (this.instanceColor) this.instanceColor.needsUpdate = true
  }

  put(matrix: Matrix4, tint: Color = WHITE): void {
    if (this.count === this.instanceMatrix.count) return
    this.setMatrixAt(this.count, matrix)
    this.setColorAt(this.count++, tint)
  }
}
