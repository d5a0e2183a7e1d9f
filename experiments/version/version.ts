// Which code made a result.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { moduleHash } from './hash.js'

/** Above `dist`, or above this source. */
export const PACKAGE_ROOT = [2, 3]
  .map(levels => join(import.meta.dirname, '../'.repeat(levels)))
  .find(folder => existsSync(join(folder, 'package.json')))!
/** Hashed whole, since a run may import some of their files only when it needs them. */
const SIMULATING_FOLDERS = ['overlay', 'src', 'sim', 'experiments/jobs']

/** A hash of the code that a run goes through, libraries included. Results and workers of other code are not used. */
export function codeHash(): string {
  const hash = createHash('sha256').update(moduleHash(join(import.meta.dirname, '../jobs/run.js')))
  for (const folder of SIMULATING_FOLDERS.map(name => join(import.meta.dirname, '../..', name))) {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(file => file.endsWith('.js'))
    for (const file of files.map(name => name.replaceAll('\\', '/')).sort())
      hash.update(readFileSync(join(folder, file)))
  }
  return hash.digest('hex').slice(0, 12)
}

/** The package's version, and in a clone its commit. */
export function describeVersion(): string {
  const { version } = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as { version: string }
  const args = ['describe', '--always', '--abbrev=12', '--exclude=*', '--dirty=, with changes']
  const git = existsSync(join(PACKAGE_ROOT, '.git'))
    ? spawnSync('git', args, { cwd: PACKAGE_ROOT, encoding: 'utf8' })
    : undefined
  return git?.status === 0 ? `${version}, commit ${git.stdout.trim()}` : version
}
