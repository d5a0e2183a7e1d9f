import {
  BufferAttribute,
  Color,
  NoColorSpace,
  type BufferGeometry,
  type Material,
  type MeshLambertMaterial,
  type MeshStandardMaterial,
  type Object3D
} from 'three'
import { meshesOf } from '../../kit/three/resources.js'
import { hazyMaterial } from './haze.js'

function repainted(material: Material): MeshLambertMaterial {
  const { color, map, emissive, emissiveMap, flatShading } = material as MeshStandardMaterial
  const { side, transparent, opacity, alphaTest, vertexColors } = material
  for (const texture of [map, emissiveMap]) if (texture) texture.colorSpace = NoColorSpace
  const paint = { color: color.clone().convertLinearToSRGB(), map, side, transparent, opacity, alphaTest }
  const glow = 'emissive' in material ? { emissive: emissive.clone().convertLinearToSRGB(), emissiveMap } : {}
  return hazyMaterial({ ...paint, ...glow, vertexColors, flatShading: flatShading ?? false, forceSinglePass: true })
}

function recolour(geometry: BufferGeometry): void {
  const linear = geometry.getAttribute('color') as BufferAttribute | undefined
  if (!linear) return
  const [shown, colour] = [new BufferAttribute(new Float32Array(3 * linear.count), 3), new Color()]
  for (let i = 0; i < linear.count; i++)
    colour
      .fromBufferAttribute(linear, i)
      .convertLinearToSRGB()
      .toArray(shown.array, 3 * i)
  geometry.setAttribute('color', shown)
}

/** Converts a model to the page's own shading: Lambert, with colours mixed in sRGB. */
export function repaint(model: Object3D): void {
  const meshes = meshesOf(model)
  for (const geometry of new Set(meshes.map(mesh => mesh.geometry))) recolour(geometry)
  for (const given of new Set(meshes.map(mesh => mesh.material))) {
    const material = repainted(given)
    for (const mesh of meshes) if (mesh.material === given) mesh.material = material
  }
}
