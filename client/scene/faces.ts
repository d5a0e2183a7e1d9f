// Cameras' pictures, on the faces of those who send one.
import { CircleGeometry, Group, Mesh, MeshBasicMaterial, VideoTexture, type Matrix4 } from 'three'
import { HEAD } from './figure.js'

const DISC = new CircleGeometry(0.36, 20).rotateY(Math.PI).translate(HEAD[0], HEAD[1], HEAD[2] - 0.33)

export interface Faces {
  group: Group
  restart(): void
  /** `matrix` places the rider. */
  put(id: string, matrix: Matrix4): void
}

export function createFaces(videoOf: (id: string) => HTMLVideoElement | undefined): Faces {
  const group = new Group()
  const faces = new Map<HTMLVideoElement, Mesh<CircleGeometry, MeshBasicMaterial>>()
  return {
    group,
    restart() {
      for (const [video, face] of faces) {
        if (!face.visible) {
          face.material.map?.dispose()
          face.material.dispose()
          face.removeFromParent()
          faces.delete(video)
        }
        face.visible = false
      }
    },
    put(id, matrix) {
      const video = videoOf(id)
      if (!video) return
      if (!faces.has(video)) faces.set(video, new Mesh(DISC, new MeshBasicMaterial({ map: new VideoTexture(video) })))
      const face = faces.get(video)!
      // The middle square of the picture.
      const side = Math.min(video.videoWidth, video.videoHeight)
      face.material.map?.center.setScalar(0.5)
      face.material.map?.repeat.set(side / video.videoWidth, side / video.videoHeight)
      Object.assign(face, { visible: true, matrixAutoUpdate: false, frustumCulled: false }).matrix.copy(matrix)
      if (!face.parent) group.add(face)
    }
  }
}
