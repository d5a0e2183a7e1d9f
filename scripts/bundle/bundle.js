// Bundles what the package ships, into dist/node and dist/browser. Only `dependencies` and `peerDependencies` stay
// outside, so a user installs none of the rest. The entries of one folder share their chunks, and so their classes.
import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { build } from 'rolldown'
import { ROOT } from '../run.js'
import { licences } from './licences.js'
import { browserFiles, levelBinaries, nodeFiles } from './located-files.js'
import { oneFirstChunk } from './first-chunk.js'
import { bundleStreamPages } from './stream-pages.js'
import { trimForBrowsers, trimForNode } from './trim.js'

const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
/** Names and lines stay, so that stacks can be read. Some bundlers of pages would not compress the rest as well. */
const COMPRESSED = { compress: true, mangle: false, codegen: { removeWhitespace: false } }
const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })

/**
 * The source of each export that leads into a folder. It is the one behind its types, or for a browser the browser.ts
 * beside that.
 * @param {string} folder
 */
function entriesOf(folder) {
  return Object.values(manifest.exports).flatMap(({ types, browser, default: other }) => {
    const target = [browser, other].find(path => path?.startsWith(`./dist/${folder}/`))
    if (!target) return []
    const source = join(ROOT, types.replace(/^\.\/dist\/(.*)\.d\.ts$/, '$1.ts'))
    const own = join(dirname(source), `${folder}.ts`)
    return [[basename(target, '.js'), existsSync(own) ? own : source]]
  })
}

/**
 * @param {'node' | 'browser'} platform
 * @param {string[][]} entries names and sources
 * @param {string[]} outside names of packages
 * @param {import('rolldown').Plugin[]} plugins
 */
function bundle(platform, entries, outside, plugins) {
  return build({
    cwd: ROOT,
    platform,
    // Only a package's ES modules can be shaken. In a browser they come first anyway.
    resolve: platform === 'node' ? { mainFields: ['module', 'main'] } : {},
    input: Object.fromEntries(entries),
    external: outside.map(name => new RegExp(`^${name}(/|$)`)),
    plugins: [...plugins, licences()],
    onLog(level, log, print) {
      // These would fail only once a user's program got there.
      print(log.code === 'UNRESOLVED_IMPORT' || log.code === 'IMPORT_IS_UNDEFINED' ? 'error' : level, log)
    },
    checks: { pluginTimings: false },
    output: {
      dir: `dist/${platform}`,
      cleanDir: true,
      comments: { jsdoc: false },
      minify: platform === 'browser' && COMPRESSED
    }
  })
}

const command = join(ROOT, 'bin/vorld.ts')
const forNode = [['vorld', command], ...entriesOf('node')]
/** `ws` does without them. */
const accelerators = ['bufferutil', 'utf-8-validate']
await Promise.all([
  bundleStreamPages(),
  bundle('node', forNode, [...installed, ...accelerators], [trimForNode(), nodeFiles(command), levelBinaries()]),
  bundle(
    'browser',
    entriesOf('browser'),
    // Its decoder names modules of Node, which a user's bundler would look for.
    installed.filter(name => name !== 'draco3dgltf'),
    [trimForBrowsers(), browserFiles(), oneFirstChunk(join(ROOT, 'src/browser.ts'))]
  )
])
