import { CircleGeometry, Matrix4, MeshBasicMaterial, type Mesh } from 'three'
import { Copies } from './shapes.js'

const MAX_SHADOWS = 1024

/** Dark discs on the ground. They tie things to it, at a sliver of the cost of a shadow map. */
export interface Shadows {
  mesh: Mesh
  restart(): void
  put(x: number, z: number, radius: number): void
}

export function createShadows(sight: number): Shadows {
  const material = new MeshBasicMaterial({ color: '#17454d', transparent: true, opacity: 0.22, depthWrite: false })
  const discs = new Copies(new CircleGeometry(1, 14).rotateX(-Math.PI / 2), material, MAX_SHADOWS)
  const matrix = new Matrix4()
  return {
    mesh: discs,
    restart: () => discs.restart(),
    put(x, z, radius) {
      if (Math.hypot(x, z) < 0.8 * sight) discs.put(matrix.makeScale(radius, 1, radius).setPosition(x, 0, z))
    }
  }
}
