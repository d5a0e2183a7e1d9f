// Writes the built-in scenes as the module `#worlds`, since JavaScript is all that every bundler loads unasked. They are
// compiled here, by what tsc has built, so that a page needs no parser for them.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT } from './run.js'

/** @param {string} path */
const built = path => import(pathToFileURL(join(ROOT, 'dist/src', path)).href)

/** @returns {import('vite').Plugin} */
export function worldsModule() {
  return {
    name: 'worlds-module',
    async configResolved() {
      const { BUILT_IN_SCENES } = await built('identity/definition.js')
      const { loadScene } = await built('platform/node/load-scene.js')
      const { BUILT_IN } = await built('world/behaviours/built-in/index.js')
      mkdirSync(join(ROOT, 'dist/worlds'), { recursive: true })
      const loaders = []
      for (const name of BUILT_IN_SCENES) {
        const scene = await loadScene(name, BUILT_IN)
        writeFileSync(join(ROOT, `dist/worlds/${name}.js`), `export default ${JSON.stringify(JSON.stringify(scene))}\n`)
        loaders.push(`${name}: () => import('./worlds/${name}.js')`)
      }
      writeFileSync(join(ROOT, 'dist/worlds.js'), `export const loaders = { ${loaders.join(', ')} }\n`)
    }
  }
}
