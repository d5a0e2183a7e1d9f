// Loads a scene by name or path. Node only.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { parse } from 'node:path'
import { VorldError } from '../../api/errors.js'
import { compileScene } from '../../formats/compile.js'
import { quoted } from '../../formats/scene/mistakes.js'
import { EMPTY, type NamedScene } from '../../identity/definition.js'
import type { Behaviours } from '../../model/world.js'
import { diskFolder } from './disk-folder.js'
import { loadModelTools } from './load-model-tools.js'

const MAX_NAME_BYTES = 64
const BUILT_IN = ['ocean', 'snow', 'city', 'playground']

/** Throws a `VorldError`: `unknown-scene`, or `bad-scene` as a `SceneError` that lists the mistakes. */
export async function loadScene(nameOrPath: string, behaviours: Behaviours): Promise<NamedScene> {
  if (nameOrPath === EMPTY.name) return EMPTY
  // Through the package's own exports, which lead there from the source and from the build alike.
  const file = BUILT_IN.includes(nameOrPath)
    ? createRequire(import.meta.url).resolve(`vorld/worlds/${nameOrPath}.yaml`)
    : nameOrPath
  if (!existsSync(file)) {
    const message = `The scene ${quoted(file)} is unknown: it is no file, and not built in (${BUILT_IN.join(', ')}, empty).`
    throw new VorldError('unknown-scene', message)
  }
  const { name } = parse(file)
  return {
    name: name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(MAX_NAME_BYTES)).read),
    ...(await compileScene(diskFolder, file, behaviours, loadModelTools))
  }
}
