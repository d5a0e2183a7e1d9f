// Draws the world, from above and behind the player.
import { Color, DirectionalLight, Fog, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from 'three'
import type { Peer } from 'vorld'
import { WorldView } from 'vorld/three'

const SKY = new Color('#1b2440')

export function showWorld(peer: Peer): void {
  const view = new WorldView(peer)
  const sun = new DirectionalLight('white', 1.5)
  sun.position.set(1, 3, 2)
  const scene = new Scene().add(view, sun, new HemisphereLight('white', SKY, 1.5))
  scene.background = SKY
  scene.fog = new Fog(SKY, 25, 60)
  const camera = new PerspectiveCamera(55)
  const renderer = new WebGLRenderer({ antialias: true })

  function fit(): void {
    renderer.setPixelRatio(devicePixelRatio)
    renderer.setSize(innerWidth, innerHeight)
    camera.aspect = innerWidth / innerHeight
    camera.updateProjectionMatrix()
  }

  fit()
  addEventListener('resize', fit)
  document.body.append(renderer.domElement)
  renderer.setAnimationLoop(() => {
    const [x, y, z] = peer.avatar.position
    camera.position.set(x, y + 14, z + 14)
    camera.lookAt(x, y, z - 2)
    view.update(camera)
    renderer.render(scene, camera)
  })
}
