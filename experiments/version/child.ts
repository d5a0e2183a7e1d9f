// A process that loads one module, and reports its file and then each that it has imported or required.
import { createRequire, register } from 'node:module'
import { importModule } from '../../sim/baselines/module.js'
import { report } from './hook.js'

register(new URL('./hook.js', import.meta.url))
await importModule(process.argv[2])
// `require` passes the hook by.
for (const file of Object.keys(createRequire(import.meta.url).cache)) report(file)
// The module may have left a timer running.
process.exit()
