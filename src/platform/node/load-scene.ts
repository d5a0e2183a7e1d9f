// Node reads built-in scenes, and any that a path names, from the disk.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import type { SceneSource } from '../../api/options.js'
import { compileScene } from '../../formats/compile.js'
import type { Compiled } from '../../formats/scene/compiled.js'
import { BUILT_IN_SCENES, type NamedScene } from '../../identity/definition.js'
import type { Behaviours } from '../../model/world.js'
import { loadSceneWith, unknownScene } from '../scenes.js'
import { diskFolder } from './disk-folder.js'
import { loadModelTools } from './load-model-tools.js'

/** Throws a `VorldError`: `unknown-scene`, or `bad-scene`, which for a file is a `SceneError` that lists the mistakes. */
export function loadScene(source: SceneSource, behaviours: Behaviours, folder = diskFolder): Promise<NamedScene> {
  const compileNamed = async (nameOrPath: string): Promise<Compiled> => {
    // Through the package's own exports, which lead there from the source and from the build alike.
    const file = BUILT_IN_SCENES.includes(nameOrPath)
      ? createRequire(import.meta.url).resolve(`vorld/worlds/${nameOrPath}.yaml`)
      : nameOrPath
    if (!existsSync(file)) throw unknownScene(file, 'it is no file')
    return compileScene(folder, file, behaviours, loadModelTools)
  }
  return loadSceneWith(compileNamed, source, behaviours, loadModelTools)
}
