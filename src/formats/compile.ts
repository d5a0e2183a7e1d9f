// The scene formats. Each compiler loads only when a file needs it.
import type { Behaviours } from '../model/world.js'
import type { Folder } from './files/folder.js'
import type { LoadTools } from './models/import.js'
import { isX3d, type Compiled } from './scene/compiled.js'

/** Throws a `SceneError`. `isFragment` if its objects are to be spawned in a world, rather than found one. */
export async function compileScene(
  folder: Folder,
  file: string,
  behaviours: Behaviours,
  loadTools: LoadTools,
  isFragment = false
): Promise<Compiled> {
  if (isX3d(file)) return (await import('./x3d/compile.js')).compileX3d(folder, file, loadTools, isFragment)
  return (await import('./scene/compile.js')).compileYaml(folder, file, behaviours, loadTools)
}
