// Writes the scenes of worlds/ as the module `#worlds`, since JavaScript is all that every bundler loads unasked.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, sep } from 'node:path'
import { ROOT } from './run.js'

/** @returns {import('vite').Plugin} */
export function worldsModule() {
  return {
    name: 'worlds-module',
    configResolved() {
      const folder = join(ROOT, 'worlds')
      const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(path => path.endsWith('.yaml'))
      const texts = paths.sort().map(path => [path.replaceAll(sep, '/'), readFileSync(join(folder, path), 'utf8')])
      mkdirSync(join(ROOT, 'dist'), { recursive: true })
      writeFileSync(join(ROOT, 'dist/worlds.js'), `export const texts = ${JSON.stringify(Object.fromEntries(texts))}\n`)
    }
  }
}
