// Which of some files is the scene, and not a part of it.
import { VorldError } from '../api/errors.js'
import type { Folder } from './files/folder.js'
import { baseName } from './models/sources.js'
import { decodeText } from './text/text.js'
import { unpacked } from './x3d/graph/gzip.js'
import { MAX_BYTES } from './x3d/graph/limits.js'
import { isX3d } from './scene/compiled.js'

/** All that could be a path to another. Of X3D only `url` fields count, since its title names the file itself. */
async function pathsIn(folder: Folder, file: string): Promise<string> {
  const bytes = unpacked((await folder.read(file, MAX_BYTES)) ?? new Uint8Array(), MAX_BYTES)
  const text = typeof bytes === 'string' ? '' : decodeText(bytes)
  const paths = isX3d(file) ? (text.match(/\burl\s*=\s*("[^"]{0,4000}"|'[^']{0,4000}')/gi) ?? []).join() : text
  return paths.replace(/&quot;|%20/g, sign => (sign === '%20' ? ' ' : '"'))
}

export async function mainFileOf(folder: Folder & { names: string[] }): Promise<string> {
  const scenes = folder.names.filter(name => /\.(ya?ml|json)$/i.test(name) || isX3d(name))
  const named = scenes.find(name => /(^|\/)scene\.\w+$/i.test(name)) ?? (scenes.length === 1 ? scenes[0] : undefined)
  if (named !== undefined) return named
  const paths = await Promise.all(scenes.map(file => pathsIn(folder, file)))
  const names = (text: string, file: string): boolean => {
    const befores = text.split(baseName(file)).slice(0, -1)
    return befores.some(before => !/[\w.-]$/.test(before.slice(-1)))
  }
  const isPart = (file: string, index: number): boolean => paths.some((text, at) => at !== index && names(text, file))
  const [main, ...rivals] = scenes.filter((file, index) => !isPart(file, index))
  if (main !== undefined && rivals.length === 0) return main
  throw new VorldError(
    'unknown-scene',
    'The files must hold one YAML, JSON or X3D scene that no other names, or one that is named "scene".'
  )
}
