// Sorts files that came together into imports: each model or scene, with the files that it may refer to.
import type { Files } from '../../src/browser.js'

const MODEL = /\.(glb|gltf|vrm|obj|3ds)$/i
const SCENE = /(\.(ya?ml|x3d[vbj]?z?|wr[lz])|(^|\/)scene\.json)$/i

export interface Batch {
  /** The model's path. A scene has none, nor have files among which there is neither. */
  model?: string
  isScene: boolean
  files: Files
}

/** Models that come with a scene are its parts. */
export function batchesOf(files: Files): Batch[] {
  const names = Object.keys(files)
  const [models, isScene] = [names.filter(name => MODEL.test(name)), names.some(name => SCENE.test(name))]
  if (isScene || models.length === 0) return [{ isScene, files }]
  const rest = Object.fromEntries(Object.entries(files).filter(([name]) => !MODEL.test(name)))
  return models.map(model => ({ model, isScene, files: { [model]: files[model], ...rest } }))
}
