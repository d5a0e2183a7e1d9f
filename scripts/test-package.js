// Installs Vorld as users do, from a tarball and from a git URL, and tests both. The git URL gives the last commit.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { fail, npm, ROOT, run } from './run.js'

const scratch = mkdtempSync(join(tmpdir(), 'vorld-package-'))
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }))

// As an earlier build might have left it; the package must not hold it.
writeFileSync(join(ROOT, 'dist/stale.test.js'), '')
if (!npm(['pack', '--silent', '--pack-destination', scratch])) fail('npm pack failed')
const sources = { tarball: join(scratch, readdirSync(scratch)[0]), git: `git+${pathToFileURL(ROOT).href}` }

for (const [name, source] of Object.entries(sources)) {
  console.log(`Installing from ${source}`)
  const folder = join(scratch, name)
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), '{}')
  const flags = ['--prefix', folder, '--no-audit', '--no-fund', '--loglevel=error']
  if (!npm(['install', ...flags, source])) fail(`installing from ${source} failed`)
}
process.exitCode = run(process.execPath, ['scripts/test.js', '--mode', 'package'], { VORLD_INSTALLED: scratch }) ? 0 : 1
