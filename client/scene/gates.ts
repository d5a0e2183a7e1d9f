// The rings of a mission. Only this visitor sees them, so they are not world objects.
import { Color, Matrix4, MeshBasicMaterial, TorusGeometry } from 'three'
import type { Vector3 } from '../../src/browser.js'
import { GATE_RADIUS } from '../mission/levels.js'
import { Instances } from '../../kit/three/instances.js'

const COLOURS = [new Color('#ffb21e'), new Color('#fff3dc')]
const matrix = new Matrix4()

export class Gates extends Instances {
  constructor(private readonly heightAt: (x: number, z: number) => number) {
    super(new TorusGeometry(GATE_RADIUS, 0.16, 6, 28), new MeshBasicMaterial({ fog: false }), COLOURS.length)
  }

  /** Shows the first two, above any land that was raised over them. */
  show(gates: readonly Vector3[], origin: Readonly<Vector3>): void {
    this.restart()
    let from = origin
    for (const [index, gate] of gates.slice(0, COLOURS.length).entries()) {
      matrix.makeRotationY(Math.atan2(gate[0] - from[0], gate[2] - from[2]))
      const y = Math.max(gate[1], this.heightAt(gate[0], gate[2]))
      this.put(matrix.setPosition(gate[0] - origin[0], y + 1.5, gate[2] - origin[2]), COLOURS[index])
      from = gate
    }
  }
}
