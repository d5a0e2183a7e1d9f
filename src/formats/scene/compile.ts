// From a scene's YAML or JSON files to its objects, and the assets that they show.
import { VorldError } from '../../api/errors.js'
import type { Model } from '../../api/types.js'
import type { Behaviours } from '../../model/world.js'
import { cut } from '../../wire/blocks.js'
import { Unreadable, type Folder } from '../files/folder.js'
import { importFrom, type LoadTools } from '../models/import.js'
import { buildScene, type Shown } from './build.js'
import type { Compiled } from './compiled.js'
import { draftsOf, type Draft } from './drafts.js'
import { pathBeside, problemWith, readScene } from './files.js'
import { MAX_MODEL_BYTES, MAX_MODELS } from './limits.js'
import { Mistakes } from './mistakes.js'
import { field } from './tree.js'

/** Throws a `SceneError`. */
export async function compileYaml(
  folder: Folder,
  file: string,
  behaviours: Behaviours,
  loadTools: LoadTools
): Promise<Compiled> {
  const mistakes = new Mistakes()
  const contents = await readScene(folder, file, mistakes)
  const drafts = draftsOf(contents, mistakes)
  const models = new Map<string, (Model & Shown) | undefined>()
  const shown = new Map<Draft, Shown | undefined>()
  let bytes = 0
  for (const draft of drafts.values()) {
    const written = field(draft.tree, 'model')
    const path = written && pathBeside(folder, written, mistakes)
    if (!written || !path) continue
    if (!models.has(path)) {
      const model = await importFrom(folder, path, {}, loadTools).catch((error: unknown) => {
        if (error instanceof Unreadable) return mistakes.add(written.place, problemWith(path, error))
        if (error instanceof VorldError) return mistakes.add(written.place, error.message)
        throw error
      })
      models.set(path, model && { ...model, id: cut(model.levels).id })
      for (const { length } of model?.levels ?? []) bytes += length
      if (models.size > MAX_MODELS || bytes > MAX_MODEL_BYTES)
        mistakes.stop(
          written.place,
          `A scene has at most ${MAX_MODELS} models, of ${MAX_MODEL_BYTES >> 20} MiB in all.`
        )
    }
    shown.set(draft, models.get(path))
  }
  const scene = buildScene(contents, drafts, shown, behaviours, mistakes)
  const unnamed = [...drafts.values()].flatMap(({ name, tree }) => (field(tree, 'name') ? [] : name))
  return { scene, unnamed, ...(models.size > 0 && { assets: [...models.values()].map(model => model!.levels) }) }
}
