// Sorts files that came together into imports: each model or scene, with the files that it may refer to.
import type { Files } from '../../src/browser.js'

const MODEL = /\.(glb|gltf|vrm|obj|3ds)$/i
const SCENE = /(\.(ya?ml|x3d[vbj]?z?|wr[lz])|(^|\/)scene\.json)$/i

export interface FileSet {
  /** The model's path. Missing for a scene, and for files that hold neither a model nor a scene. */
  model?: string
  isScene: boolean
  files: Files
}

/** The models among a scene's files whose names do not show in it. */
export function straysAmong(files: Files): string[] {
  const names = Object.keys(files)
  const text = names
    .filter(name => SCENE.test(name))
    .map(name => new TextDecoder().decode(files[name]))
    .join()
  return names.filter(name => MODEL.test(name) && !text.includes(name.split('/').at(-1)!))
}

/** Models that come with a scene are its parts. */
export function fileSetsOf(files: Files): FileSet[] {
  const names = Object.keys(files)
  const [models, isScene] = [names.filter(name => MODEL.test(name)), names.some(name => SCENE.test(name))]
  if (isScene || models.length === 0) return [{ isScene, files }]
  const rest = Object.fromEntries(Object.entries(files).filter(([name]) => !MODEL.test(name)))
  return models.map(model => ({ model, isScene, files: { [model]: files[model], ...rest } }))
}
