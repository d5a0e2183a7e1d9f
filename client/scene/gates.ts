// The rings of a mission. They are the visitor's own, and so no objects.
import { Color, Matrix4, MeshBasicMaterial, TorusGeometry, type Mesh } from 'three'
import type { Vector3 } from '../../src/browser.js'
import { GATE_RADIUS } from '../mission/levels.js'
import { Copies } from './instances.js'

const COLOURS = [new Color('#ffb21e'), new Color('#fff3dc')]

export interface Gates {
  mesh: Mesh
  /** The first two are shown. */
  show(gates: readonly Vector3[], origin: Readonly<Vector3>): void
}

export function createGates(): Gates {
  const ring = new TorusGeometry(GATE_RADIUS, 0.16, 6, 28)
  const mesh = new Copies(ring, new MeshBasicMaterial({ fog: false }), COLOURS.length)
  const matrix = new Matrix4()
  return {
    mesh,
    show(gates, origin) {
      mesh.restart()
      let from = origin
      for (const [index, gate] of gates.slice(0, COLOURS.length).entries()) {
        matrix.makeRotationY(Math.atan2(gate[0] - from[0], gate[2] - from[2]))
        mesh.put(matrix.setPosition(gate[0] - origin[0], gate[1] + 1.5, gate[2] - origin[2]), COLOURS[index])
        from = gate
      }
    }
  }
}
