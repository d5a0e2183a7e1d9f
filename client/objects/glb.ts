import { LoadingManager } from 'three'
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js'
import { checkGlb } from './glb-check.js'

/** Opens a stranger's model. The loader sees only what has passed the check, and can fetch only the model's own bytes. */
export async function openGlb(bytes: Uint8Array): Promise<GLTF> {
  checkGlb(bytes)
  const manager = new LoadingManager().setURLModifier(url => (url.startsWith('blob:') ? url : 'data:,'))
  return new GLTFLoader(manager).parseAsync(bytes.slice().buffer, '')
}
