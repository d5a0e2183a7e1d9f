// Loads a scene by name or path. Node only.
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { parse } from 'node:path'
import { VorldError } from '../errors.js'
import type { Behaviours, Scene } from '../world/types.js'
import { buildScene } from './build.js'
import { EARTH_GRAVITY, readScene } from './files.js'
import { Mistakes, quoted } from './mistakes.js'

const MAX_NAME_BYTES = 64

/** Throws a `VorldError`: `unknown-scene`, or `bad-scene` as a `SceneError` that lists the mistakes. */
export async function loadScene(nameOrPath: string, behaviours: Behaviours): Promise<{ name: string; scene: Scene }> {
  if (nameOrPath === 'empty') return { name: 'empty', scene: { gravity: EARTH_GRAVITY, objects: [] } }
  // Through the package's own exports, which lead there from the source and from the build alike.
  const file =
    nameOrPath === 'playground' ? createRequire(import.meta.url).resolve('vorld/worlds/playground.yaml') : nameOrPath
  if (!existsSync(file)) {
    const message = `The scene ${quoted(file)} is unknown: it is no file, and not built in (empty, playground).`
    throw new VorldError('unknown-scene', message)
  }
  const mistakes = new Mistakes()
  const scene = buildScene(await readScene(file, mistakes), behaviours, mistakes)
  const { name } = parse(file)
  return { name: name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(MAX_NAME_BYTES)).read), scene }
}
