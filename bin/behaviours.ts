// Loads the modules that --behaviours names.
import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { checkBehaviour } from '../src/entry/behaviours.js'
import type { Behaviours } from '../src/world/types.js'
import { UsageError } from './flags.js'

async function loadModule(path: string): Promise<Behaviours> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error('there is no such file')
  const { default: main, ...named }: Record<string, unknown> = await import(pathToFileURL(resolve(path)).href)
  const exported = main ?? named
  if (typeof exported !== 'object' || Array.isArray(exported) || Object.keys(exported).length === 0) {
    throw new Error('it must export behaviours by type, as in: export default { counter: { tick(self) {} } }')
  }
  for (const [type, behaviour] of Object.entries(exported)) checkBehaviour(type, behaviour)
  return exported as Behaviours
}

/** A module's default export maps types to behaviours; without one, its named exports do. Throws `UsageError`. */
export async function loadBehaviours(paths: string[]): Promise<Behaviours> {
  const all: Record<string, Behaviours[string]> = {}
  const sources = new Map<string, string>()
  for (const path of paths) {
    const behaviours = await loadModule(path).catch((error: unknown) => {
      throw new UsageError(`--behaviours ${path}: ${error instanceof Error ? error.message : String(error)}`)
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
