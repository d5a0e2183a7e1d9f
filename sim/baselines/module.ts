// Imports a protocol's module. Wherever it lies, it can import `vorld/sim`.
import { register } from 'node:module'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

let isHooked = false

export async function importModule(path: string): Promise<unknown> {
  if (!isHooked) register(new URL('./module-hook.js', import.meta.url))
  isHooked = true
  return import(pathToFileURL(resolve(path)).href)
}
