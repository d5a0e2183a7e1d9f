// Builds the scripts of `vorld stream` that run in a browser. Only dist/stream/public is served.
import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'rolldown'
import { ROOT } from '../run.js'

const [FROM, TO] = [join(ROOT, 'bin/stream/pages'), join(ROOT, 'dist/stream')]

export async function bundleStreamPages() {
  for (const [name, folder] of Object.entries({ viewer: 'public', sender: '.', guard: '.' }))
    await build({
      input: join(FROM, `${name}.ts`),
      // They share a function with the kit, and must get none of the library with it.
      treeshake: { moduleSideEffects: false },
      external: /src.browser\.js$/,
      output: { file: join(TO, folder, `${name}.js`), format: 'iife', name, minify: true }
    })
  copyFileSync(join(FROM, 'index.html'), join(TO, 'public/index.html'))
}
