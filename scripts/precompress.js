// A Vite plugin that writes a gzipped copy beside each built file, so that a peer spends no CPU on compression. Browsers
// accept Brotli only in a secure context, and it would add as much again to the package.
import { readdir, readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'

const COMPRESSIBLE = /\.(html|css|js|json|svg|wasm)$/

/** @returns {import('vite').Plugin} */
export function precompress() {
  let folder = ''
  /** @param {string} name */
  const compress = async name =>
    writeFile(join(folder, `${name}.gz`), await promisify(gzip)(await readFile(join(folder, name))))
  return {
    name: 'precompress',
    apply: 'build',
    configResolved({ root, build }) {
      folder = resolve(root, build.outDir)
    },
    // Last of all, since other plugins write files too.
    closeBundle: {
      order: 'post',
      sequential: true,
      async handler(error) {
        if (error) return
        const names = await readdir(folder, { recursive: true })
        await Promise.all(names.filter(name => COMPRESSIBLE.test(name)).map(compress))
      }
    }
  }
}
