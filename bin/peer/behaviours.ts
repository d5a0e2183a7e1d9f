// Loads the modules that --behaviours names.
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isMap } from '../../src/model/json.js'
import type { Behaviours } from '../../src/model/world.js'
import { checkBehaviour } from '../../src/peer/entry/behaviours.js'
import { messageOf } from '../terminal/printable.js'
import { UsageError } from '../terminal/usage-error.js'
import { placeOf } from './place.js'

const WANTED = 'must export behaviours by type, as in: export default { counter: { tick(self) {} } }'

async function importJavaScript(file: string): Promise<Record<string, unknown>> {
  try {
    // Node loads each URL only once, and --watch must get the file as it is now.
    return await import(`${pathToFileURL(file).href}?${statSync(file).ctimeMs}`)
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error
    // Node tells where a module's syntax is wrong only in what it prints.
    const { stderr } = spawnSync(process.execPath, ['--check', file], { encoding: 'utf8' })
    const line = /:(\d+)$/m.exec(stderr)?.[1]
    throw line === undefined ? error : new Error(`line ${line}: ${error.message}`)
  }
}

async function importModule(file: string): Promise<Record<string, unknown>> {
  const load = /\.[cm]?ts$/.test(file) ? (await import('./typescript.js')).importTypeScript : importJavaScript
  return load(file).catch((error: unknown) => {
    // Further lines only repeat the place.
    throw new Error(placeOf(error) + messageOf(error).split(/\n(?= |Require stack)/)[0])
  })
}

async function loadModule(path: string): Promise<Behaviours> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error('there is no such file')
  const { default: main, ...named } = await importModule(resolve(path))
  const exported = main ?? named
  if (!isMap(exported) || Object.keys(exported).length === 0) throw new Error(`it ${WANTED}`)
  for (const [type, behaviour] of Object.entries(exported)) {
    if (!isMap(behaviour)) throw new Error(`${JSON.stringify(type)} is no behaviour; the module ${WANTED}`)
    checkBehaviour(type, behaviour)
  }
  return exported as Behaviours
}

/** A module's default export maps types to behaviours; without one, its named exports do. Throws `UsageError`. */
export async function loadBehaviours(paths: string[]): Promise<Behaviours> {
  const all: Record<string, Behaviours[string]> = {}
  const sources = new Map<string, string>()
  for (const path of paths) {
    const behaviours = await loadModule(path).catch((error: unknown) => {
      throw new UsageError(`--behaviours ${path}: ${messageOf(error)}`)
    })
    for (const [type, behaviour] of Object.entries(behaviours)) {
      const earlier = sources.get(type)
      if (earlier !== undefined && all[type] !== behaviour) {
        throw new UsageError(`--behaviours ${path}: ${earlier} defines the behaviour ${JSON.stringify(type)} too`)
      }
      sources.set(type, path)
      all[type] = behaviour
    }
  }
  return all
}
