// A browser has no disk, so its built-in scenes come from a module that the build makes of worlds/.
import type { SceneSource } from '../../api/options.js'
import type { Compiled } from '../../formats/scene/compiled.js'
import { BUILT_IN_SCENES, type NamedScene } from '../../identity/definition.js'
import type { Behaviours } from '../../model/world.js'
import { loadSceneWith, unknownScene } from '../scenes.js'
import { loadModelTools } from './load-model-tools.js'

export function loadScene(source: SceneSource, behaviours: Behaviours): Promise<NamedScene> {
  const compileNamed = async (name: string): Promise<Compiled> => {
    if (!BUILT_IN_SCENES.includes(name))
      throw unknownScene(name, "a browser opens no path, and it is not a scene's text")
    const { loaders } = await import('#worlds')
    return JSON.parse((await loaders[name]()).default) as Compiled
  }
  return loadSceneWith(compileNamed, source, behaviours, loadModelTools)
}
