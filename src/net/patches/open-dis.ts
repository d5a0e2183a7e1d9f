// Patches open-dis 1.3.6. Loaded as usual it writes to the global `dis`, and breaks any other copy in the process, so
// its source is run with a `dis` of its own.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { compileFunction } from 'node:vm'

export function loadOpenDis(): object {
  const filename = createRequire(import.meta.url).resolve('open-dis')
  const library = {}
  const run = compileFunction(readFileSync(filename, 'utf8'), ['dis', 'exports', 'require'], { filename })
  run(library, {}, createRequire(filename))
  return library
}
