// A process that loads one module, and reports its file and then each that it has imported or required.
import { createRequire, register } from 'node:module'
import { pathToFileURL } from 'node:url'
import { report } from './hook.js'

register(new URL('./hook.js', import.meta.url))
await import(pathToFileURL(process.argv[2]).href)
// `require` passes the hook by.
for (const file of Object.keys(createRequire(import.meta.url).cache)) report(file)
// The module may have left a timer running.
process.exit()
