// A scene as a caller gives it: its text, the object that the text would parse to, or its files.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import type { SceneSource } from '../api/options.js'
import type { Files } from '../api/types.js'
import type { Behaviours } from '../model/world.js'
import { compileScene } from './compile.js'
import { heldFolder } from './files/folder.js'
import { mainFileOf } from './main-file.js'
import type { LoadTools } from './models/import.js'
import type { Compiled } from './scene/compiled.js'
import { SceneError } from './scene/mistakes.js'
import { OBJECT_FILE, spellOut, withPaths } from './scene/object.js'

/** No key of a scene has a dot, and every file's name has one. */
const isFiles = (source: object): source is Files => Object.keys(source).some(key => key.includes('.'))

export function filesOf(text: string): Files {
  const extension = /^\s*(<|#VRML|#X3D V\d)/.test(text) ? 'x3d' : /^\s*(\{|\/[/*])/.test(text) ? 'json' : 'yaml'
  // The byte order mark leaves no encoding to guess.
  return { [`scene.${extension}`]: utf8ToBytes(text.replace(/^\ufeff*/, '\ufeff')) }
}

/** A string is the scene's text. `file` is the main one. Throws a `VorldError`. */
export async function compileGiven(
  source: SceneSource,
  behaviours: Behaviours,
  loadTools: LoadTools
): Promise<Compiled & { file: string }> {
  const compile = async (files: Files): Promise<Compiled & { file: string }> => {
    const folder = heldFolder(files)
    const file = await mainFileOf(folder)
    return { file, ...(await compileScene(folder, file, behaviours, loadTools)) }
  }
  if (typeof source === 'string') return compile(filesOf(source))
  if (isFiles(source)) return compile(source)
  const { text, paths } = spellOut(source)
  return compile({ [OBJECT_FILE]: utf8ToBytes(text) }).catch((error: unknown) => {
    throw error instanceof SceneError ? withPaths(error, paths) : error
  })
}
