// Kooima's generalised perspective projection. The camera stands and turns as the leader's does, and only its projection
// knows of the screen. So whatever is worked out in view space, such as light and fog, is the same on every screen.
import { Euler, Matrix4, PerspectiveCamera, Vector3 } from 'three'
import { FAR, NEAR } from '../scene/chase.js'
import type { Corners, Layout } from './layout.js'

export function projectionThrough([lowerLeft, lowerRight, upperLeft]: Corners): Matrix4 {
  const across = lowerRight.clone().sub(lowerLeft).normalize()
  const normal = across.clone().cross(upperLeft.clone().sub(lowerLeft)).normalize()
  const up = new Vector3().crossVectors(normal, across)
  const scale = NEAR / -lowerLeft.dot(normal)
  const [left, right] = [lowerLeft, lowerRight].map(corner => scale * corner.dot(across))
  const [bottom, top] = [lowerLeft, upperLeft].map(corner => scale * corner.dot(up))
  const toScreen = new Matrix4().makeBasis(across, up, normal).transpose()
  return new Matrix4().makePerspective(left, right, top, bottom, NEAR, FAR).multiply(toScreen)
}

const angles = new Euler()

export class OffAxisCamera extends PerspectiveCamera {
  readonly isSurrounded: boolean

  constructor(
    private readonly layout: Layout,
    /** The canvas is rounded to whole pixels, at a resolution of its own, so its shape is not quite the window's. */
    private readonly window: { width: number; height: number }
  ) {
    super()
    this.isSurrounded = !layout.isFlat
  }

  /** `pose` is the leader's camera's position and rotation. */
  place(pose: readonly number[]): void {
    this.position.fromArray(pose)
    this.quaternion.fromArray(pose, 3)
    if (this.layout.isLevel) this.rotation.set(0, angles.setFromQuaternion(this.quaternion, 'YXZ').y, 0)
  }

  override updateProjectionMatrix(): void {
    // The base class calls this before there is a layout.
    if (!this.layout) return
    this.projectionMatrix.copy(projectionThrough(this.layout.cornersFor(this.window.width / this.window.height || 1)))
    this.projectionMatrixInverse.copy(this.projectionMatrix).invert()
  }
}
