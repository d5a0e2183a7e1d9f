// Node 20 cannot run TypeScript, and later versions take only a part of it.
import { createJiti } from 'jiti'
import * as vorld from '../../src/index.js'

/** Types are dropped unchecked, and lines keep their numbers. */
export function importTypeScript(file: string): Promise<Record<string, unknown>> {
  // The file gets the running copy of Vorld, wherever it lies. The default cache is a folder that all users share.
  return createJiti(file, {
    virtualModules: { vorld },
    fsCache: false,
    moduleCache: false,
    interopDefault: false
  }).import(file)
}
