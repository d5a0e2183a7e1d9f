// The compiler never deletes, so a package would ship whatever earlier builds left behind.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from './run.js'

rmSync(join(ROOT, 'dist'), { recursive: true, force: true })
