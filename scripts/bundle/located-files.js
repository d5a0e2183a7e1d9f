// Bundling moves code, and so would lose the files that it finds from its own place.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, relative, sep } from 'node:path'
import { ROOT } from '../run.js'

const { resolve } = createRequire(import.meta.url)
const filter = { id: { include: /\.ts$/, exclude: /node_modules/ }, code: 'import.meta' }

/** It is run as text, and its package would bring a deprecated one along. */
const OPEN_DIS = resolve('open-dis')

/**
 * The script of a thread or a process, named by `new URL('./script.js', import.meta.url)`, becomes a chunk. Any other
 * `import.meta` stands for where the compiler puts the module, so that paths into the package hold.
 * @param {string} command the source of the script that users run
 * @returns {import('rolldown').Plugin}
 */
export function nodeFiles(command) {
  const entries = new Set([command])
  return {
    name: 'node-files',
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter(file => file.type === 'chunk')
      /** @param {string} id */
      const isScript = id => entries.has(id) && this.getModuleInfo(id)?.exports.length === 0
      const imported = new Set(chunks.flatMap(chunk => (chunk.isEntry ? [] : chunk.imports)))
      const mixed = chunks.find(chunk => imported.has(chunk.fileName) && chunk.moduleIds.some(isScript))
      if (mixed)
        this.error(`${mixed.fileName} holds a script beside shared code, whose importers would run that script`)
    },
    transform: {
      filter,
      handler(code, id) {
        /** @param {import('rolldown').EmittedFile} file */
        const urlOf = file => `new URL(import.meta.ROLLUP_FILE_URL_${this.emitFile(file)})`
        const compiled = `../${relative(ROOT, id).replaceAll(sep, '/').replace(/ts$/, 'js')}`
        const edited = code
          .replace(/new URL\('([./\w-]+)\.js', import\.meta\.url\)/g, (found, path) => {
            const script = join(dirname(id), `${path}.ts`)
            if (!existsSync(script)) return found
            entries.add(script)
            return urlOf({ type: 'chunk', id: script, preserveSignature: 'strict' })
          })
          .replace("createRequire(import.meta.url).resolve('open-dis')", () => {
            const copy = { name: 'open-dis.cjs', originalFileName: OPEN_DIS, source: readFileSync(OPEN_DIS) }
            return `pathOfUrl(${urlOf({ type: 'asset', ...copy })})`
          })
          .replaceAll('import.meta.url', `new URL('${compiled}', import.meta.url).href`)
          .replaceAll('import.meta.dirname', `pathOfUrl(new URL('${dirname(compiled)}', import.meta.url))`)
        return `${edited}\nimport { fileURLToPath as pathOfUrl } from 'node:url'`
      }
    }
  }
}

/**
 * LevelDB's binaries are copied, since npm warns of the install script of their package.
 * @returns {import('rolldown').Plugin}
 */
export function levelBinaries() {
  return {
    name: 'level-binaries',
    transform: {
      filter: { id: /classic-level.binding\.js$/ },
      handler(code, id) {
        const paths = readdirSync(dirname(id), { recursive: true, encoding: 'utf8' })
        for (const path of paths.filter(path => /^(prebuilds.*\.node|package\.json|.*(LICENSE|COPYING))$/.test(path))) {
          const [fileName, source] = [`leveldb/${path.replaceAll(sep, '/')}`, readFileSync(join(dirname(id), path))]
          this.emitFile({ type: 'asset', fileName, source })
        }
        return code.replace('__dirname', "require('node:path').join(import.meta.dirname, 'leveldb')")
      }
    }
  }
}

/**
 * WebAssembly goes into the code, since JavaScript is all that every bundler loads unasked.
 * @returns {import('rolldown').Plugin}
 */
export function browserFiles() {
  return {
    name: 'browser-files',
    transform: {
      filter,
      handler: code =>
        code.replace(
          /new URL\('([^']+\.wasm)', import\.meta\.url\)\.href/g,
          (_, name) => `'data:application/wasm;base64,${readFileSync(resolve(name), 'base64')}'`
        )
    }
  }
}
