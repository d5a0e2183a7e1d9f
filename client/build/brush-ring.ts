// The ring that shows where the brush will act. It lies on the ground, and shows through whatever stands before it.
import { DoubleSide, Mesh, MeshBasicMaterial, RingGeometry, Vector3 } from 'three'
import type { Peer, Vector3 as Position } from '../../src/browser.js'
import type { Stage } from '../scene/stage.js'

const SEGMENTS = 96
/** Of its distance from the camera, so that its line is as wide near and far. */
const WIDTH = 0.007

export class BrushRing extends Mesh<RingGeometry, MeshBasicMaterial> {
  readonly #centre = new Vector3()

  constructor(
    private readonly camera: Stage['camera'],
    private readonly land: Pick<Peer, 'groundAt'>
  ) {
    const paint = { color: '#ffa51e', transparent: true, opacity: 0.9, depthTest: false, fog: false }
    super(
      new RingGeometry(1, 2, SEGMENTS),
      new MeshBasicMaterial({ ...paint, side: DoubleSide, forceSinglePass: true })
    )
    Object.assign(this, { visible: false, frustumCulled: false, renderOrder: 2 })
  }

  show(place: Position | undefined, radius: number): void {
    this.visible = place !== undefined
    if (!place) return
    const [x, y, z] = place
    this.#centre.set(x, y, z)
    const eye = this.camera.position.clone().add(this.camera.origin).sub(this.#centre)
    const points = Array.from({ length: SEGMENTS }, (_, step) => {
      const point = new Vector3().setFromCylindricalCoords(radius, (2 * Math.PI * step) / SEGMENTS, 0)
      return point.setY(this.land.groundAt(x + point.x, z + point.z) - y)
    })
    const corners = this.geometry.getAttribute('position')
    for (let step = 0; step <= SEGMENTS; step++) {
      const [before, point, after] = [-1, 0, 1].map(offset => points.at((step + offset) % SEGMENTS)!)
      // Its line faces the camera, or it would be too thin to see from low down.
      const aside = after.clone().sub(before).normalize().cross(eye.clone().sub(point))
      aside.setLength((WIDTH / 2) * eye.distanceTo(point))
      corners.setXYZ(step, ...point.clone().sub(aside).toArray())
      corners.setXYZ(step + SEGMENTS + 1, ...aside.add(point).toArray())
    }
    corners.needsUpdate = true
  }

  /** Only now is the scene's origin where it is in this frame. */
  override onBeforeRender(): void {
    this.position.subVectors(this.#centre, this.camera.origin)
    this.updateMatrixWorld()
  }
}
