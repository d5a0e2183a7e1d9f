// Installs Vorld as users do, from a tarball and from a git URL, and tests both. The git URL gives the last commit.
// Arguments go to vitest.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { fail, npm, ROOT, run } from './run.js'

const scratch = mkdtempSync(join(tmpdir(), 'vorld-package-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

// As an earlier build might have left it; the package must not hold it.
writeFileSync(join(ROOT, 'dist/node/stale.test.js'), '')
if (!npm(['pack', '--silent', '--pack-destination', scratch])) fail('npm pack failed')
const tarball = join(scratch, readdirSync(scratch)[0])
const projects = {
  tarball: [tarball],
  git: [`git+${pathToFileURL(ROOT).href}`],
  game: [tarball, 'vite', 'esbuild', 'webpack', 'webpack-cli', 'three', '@types/three', 'react', '@types/react']
}

/**
 * @param {string} folder
 * @param {string[]} packages
 */
function install(folder, packages) {
  console.log(`Installing in ${folder}`)
  const flags = ['--no-audit', '--no-fund', '--loglevel=error', `--logs-dir=${join(folder, 'logs')}`]
  if (!npm(['install', '--prefix', folder, ...flags, ...packages])) fail(`installing in ${folder} failed`)
}

for (const [name, packages] of Object.entries(projects)) {
  mkdirSync(join(scratch, name))
  writeFileSync(join(scratch, name, 'package.json'), '{}')
  install(join(scratch, name), packages)
}
const [program, starter] = [join(scratch, 'tarball/node_modules/.bin/vorld'), join(scratch, 'My Game')]
if (!run(process.execPath, [program, 'create', starter])) fail('vorld create failed')
install(starter, [])
const tests = ['scripts/test.js', '--mode', 'package', ...process.argv.slice(2)]
process.exitCode = run(process.execPath, tests, { VORLD_INSTALLED: scratch }) ? 0 : 1
