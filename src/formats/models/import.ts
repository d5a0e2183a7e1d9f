// The way in to the importer, which is large and so loads only when it is needed.
import type { Files, Model, ModelOptions } from '../../api/types.js'
import { heldFolder, type Folder } from '../files/folder.js'
import type { ModelTools } from './types.js'

export type LoadTools = () => Promise<ModelTools>

/** Rejects with `Unreadable` if there is no such file. */
export async function importFrom(
  folder: Folder,
  file: string,
  options: ModelOptions,
  loadTools: LoadTools
): Promise<Model> {
  const [{ convertModel }, { files, main }, tools] = await Promise.all([
    import('./convert.js'),
    folder.around(file),
    loadTools()
  ])
  return convertModel(files, main, options, tools)
}

export async function importHeld(files: Files, options: ModelOptions, loadTools: LoadTools): Promise<Model> {
  const folder = heldFolder(files)
  const { mainOf } = await import('./convert.js')
  return importFrom(folder, mainOf(folder.names), options, loadTools)
}
