// Which code made a result.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { moduleHash } from './hash.js'
import { lazyFiles } from './lazy-files.js'

/** Above `dist`, or above this source. */
export const PACKAGE_ROOT = [2, 3]
  .map(levels => join(import.meta.dirname, '../'.repeat(levels)))
  .find(folder => existsSync(join(folder, 'package.json')))!

/** A hash of the code that a run goes through, libraries included. Results and workers of other code are not used. */
export function codeHash(): string {
  const hash = createHash('sha256').update(moduleHash(fileURLToPath(new URL('../jobs/run.js', import.meta.url))))
  for (const file of lazyFiles()) hash.update(readFileSync(file))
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
