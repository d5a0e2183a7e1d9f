import { LoadingManager } from 'three'
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js'
import type { CheckedGlb } from './glb-check.js'

/** Opens a stranger's model. The loader can fetch only the model's own bytes. */
export async function openGlb({ bytes }: CheckedGlb): Promise<GLTF> {
  const manager = new LoadingManager().setURLModifier(url => (url.startsWith('blob:') ? url : 'data:,'))
  return new GLTFLoader(manager).parseAsync(bytes.slice().buffer, '')
}
