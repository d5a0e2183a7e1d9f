// A browser has no disk, so its built-in scenes come from a module that the build makes of worlds/.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import type { SceneSource } from '../../api/options.js'
import { compileScene } from '../../formats/compile.js'
import { heldFolder } from '../../formats/files/folder.js'
import type { Compiled } from '../../formats/scene/compiled.js'
import { BUILT_IN_SCENES, type NamedScene } from '../../identity/definition.js'
import type { Behaviours } from '../../model/world.js'
import { loadSceneWith, unknownScene } from '../scenes.js'
import { loadModelTools } from './load-model-tools.js'

export function loadScene(source: SceneSource, behaviours: Behaviours): Promise<NamedScene> {
  const compileNamed = async (name: string): Promise<Compiled> => {
    if (!BUILT_IN_SCENES.includes(name))
      throw unknownScene(name, "a browser opens no path, and it is not a scene's text")
    const { texts } = await import('#worlds')
    const files = Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, utf8ToBytes(text)]))
    return compileScene(heldFolder(files), `${name}.yaml`, behaviours, loadModelTools)
  }
  return loadSceneWith(compileNamed, source, behaviours, loadModelTools)
}
