import { Color, Float32BufferAttribute, Vector3, type BufferGeometry } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'

export type Part = [shape: BufferGeometry, colour: string]

/** Gives each vertex a colour, in place of its normal and texture coordinates. */
export function paint(shape: BufferGeometry, colourAt: (point: Vector3) => Color): BufferGeometry {
  const points = shape.getAttribute('position')
  const colours = Array.from({ length: points.count }, (_, i) =>
    colourAt(new Vector3().fromBufferAttribute(points, i)).toArray()
  )
  shape.deleteAttribute('uv').deleteAttribute('normal')
  return shape.setAttribute('color', new Float32BufferAttribute(colours.flat(), 3))
}

/** Joins coloured parts into one faceted shape. */
export function assemble(...parts: Part[]): BufferGeometry {
  const painted = parts.map(([shape, hex]) => {
    const colour = new Color(hex)
    return paint(shape.index ? shape.toNonIndexed() : shape, () => colour)
  })
  for (const facets of painted) facets.computeVertexNormals()
  return mergeGeometries(painted)
}
