// Somebody else's page. It takes Vorld by the package's own names, and has none of our client.
import { createElement, StrictMode, type FunctionComponent } from 'react'
import { createRoot, type Root } from 'react-dom/client'
import * as THREE from 'three'
import { WorldView, type WorldViewOptions } from 'vorld/three'

export * from 'vorld'
export * from 'vorld/react'
export * from 'vorld/voice'
export { createElement, THREE }

let root: Root | undefined

/** In StrictMode. With no component, it unmounts what is there. */
export function render<Props extends object>(component?: FunctionComponent<Props>, props?: Props): void {
  root ??= createRoot(document.body.appendChild(document.createElement('main')))
  root.render(createElement(StrictMode, null, component && createElement(component, props)))
}

const SIDE = 200

/** A lit scene, seen from straight above the avatar: 20 m across, with -z up. */
export function startScene(options?: WorldViewOptions) {
  const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true })
  renderer.setSize(SIDE, SIDE)
  const camera = new THREE.OrthographicCamera(-10, 10, 10, -10, 1, 200).rotateX(-Math.PI / 2)
  const view = new WorldView(peer, options)
  const scene = new THREE.Scene().add(view, new THREE.AmbientLight('white', Math.PI))
  const draw = () => {
    camera.position.fromArray(peer.avatar.position).y += 50
    view.update(camera)
    renderer.render(scene, camera)
  }
  return {
    view,
    renderer,
    draw,
    /** What is seen so many metres from the avatar. */
    at(x: number, z: number) {
      draw()
      const [gl, pixel, raycaster] = [renderer.getContext(), new Uint8Array(4), new THREE.Raycaster()]
      gl.readPixels((SIDE * (10 + x)) / 20, (SIDE * (10 - z)) / 20, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel)
      raycaster.setFromCamera(new THREE.Vector2(x / 10, -z / 10), camera)
      const [hit] = raycaster.intersectObject(view)
      const name = (view.objectOf(hit) ?? view.avatarOf(hit) ?? hit?.object)?.name
      return { name, height: hit?.point.y, rgb: Array.from(pixel).slice(0, 3) }
    }
  }
}
