// What the option `world.scene` stands for, by one rule in Node and in browsers.
import { VorldError } from '../api/errors.js'
import type { SceneSource } from '../api/options.js'
import type { LoadTools } from '../formats/models/import.js'
import { baseName } from '../formats/models/sources.js'
import type { Compiled } from '../formats/scene/compiled.js'
import { quoted } from '../formats/scene/mistakes.js'
import { BUILT_IN_SCENES, EMPTY, type NamedScene } from '../identity/definition.js'
import { MAX_SCENE_NAME_BYTES } from '../identity/revision.js'
import type { Behaviours } from '../model/world.js'

/** One line is text if it begins as JSON, XML or YAML does, and does not end in a file's extension. */
function isText(source: string): boolean {
  return /[\r\n]/.test(source.trim()) || (/^\s*([{<]|\w+:\s)/.test(source) && !/\.[a-z]\w*$/i.test(source))
}

/** `compileNamed` is for a built-in scene's name, or a path. Throws a `VorldError`: `unknown-scene` or `bad-scene`. */
export async function loadSceneWith(
  compileNamed: (nameOrPath: string) => Promise<Compiled>,
  source: SceneSource,
  behaviours: Behaviours,
  loadTools: LoadTools
): Promise<NamedScene> {
  if (source === EMPTY.name) return EMPTY
  const { file, ...compiled } =
    typeof source === 'string' && !isText(source)
      ? { file: source, ...(await compileNamed(source)) }
      : await (await import('../formats/given.js')).compileGiven(source, behaviours, loadTools)
  const name = baseName(file).replace(/(?<=.)\.[^.]*$/, '')
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(MAX_SCENE_NAME_BYTES))
  return { name: name.slice(0, read), ...compiled }
}

export function unknownScene(name: string, why: string): VorldError {
  const known = [...BUILT_IN_SCENES, EMPTY.name].join(', ')
  return new VorldError('unknown-scene', `The scene ${quoted(name)} is unknown: ${why}, and not built in (${known}).`)
}
