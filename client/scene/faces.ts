// Cameras' pictures, on the faces of those who send one.
import { CircleGeometry, Group, Mesh, MeshBasicMaterial, VideoTexture, type Matrix4 } from 'three'
import { HEAD } from './figure.js'

const DISC = new CircleGeometry(0.36, 20).rotateY(Math.PI).translate(HEAD[0], HEAD[1], HEAD[2] - 0.33)

export class Faces extends Group {
  readonly #faces = new Map<HTMLVideoElement, Mesh<CircleGeometry, MeshBasicMaterial>>()

  constructor(private readonly videoOf: (id: string) => HTMLVideoElement | undefined) {
    super()
  }

  restart(): void {
    for (const [video, face] of this.#faces) {
      if (!face.visible) {
        face.material.map?.dispose()
        face.material.dispose()
        face.removeFromParent()
        this.#faces.delete(video)
      }
      face.visible = false
    }
  }

  /** `matrix` places the rider. */
  put(id: string, matrix: Matrix4): void {
    const video = this.videoOf(id)
    if (!video) return
    const face = this.#faces.get(video) ?? new Mesh(DISC, new MeshBasicMaterial({ map: new VideoTexture(video) }))
    this.#faces.set(video, face)
    // The middle square of the picture.
    const side = Math.min(video.videoWidth, video.videoHeight)
    face.material.map?.center.setScalar(0.5)
    face.material.map?.repeat.set(side / video.videoWidth, side / video.videoHeight)
    Object.assign(face, { visible: true, matrixAutoUpdate: false, frustumCulled: false }).matrix.copy(matrix)
    if (!face.parent) this.add(face)
  }
}
