// A build of any commit, as its package.json presents it to users.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { fail, npm, ROOT, run } from '../../../scripts/run.js'
import { FOLDER } from '../harness/rpc-peers.js'

/** Paths. */
export type Build = Record<'folder' | 'command' | 'library', string>

export function buildIn(folder: string): Build {
  const manifest = join(folder, 'package.json')
  try {
    const command = join(folder, JSON.parse(readFileSync(manifest, 'utf8')).bin.vorld)
    return { folder, command, library: createRequire(manifest).resolve('vorld') }
  } catch {
    fail(`${folder} holds no build of Vorld; run "npm ci" there`)
  }
}

/** Returns a folder as it is, and builds a commit in one that goes when this process ends. */
export function provideBuild(name: string): string {
  const given = resolve(process.env.INIT_CWD ?? '', name)
  if (existsSync(given)) return given
  const [archive, folder] = [join(FOLDER, 'other.tar'), join(FOLDER, 'other')]
  if (spawnSync('git', ['archive', '--prefix=other/', '-o', archive, '--', name], { cwd: ROOT }).status !== 0)
    fail(`${name} is neither a folder nor a commit`)
  console.log(`Building ${name}...`)
  const flags = ['--prefix', folder, '--include=dev', '--no-audit', '--no-fund', '--silent']
  if (!run('tar', ['-xf', archive, '-C', FOLDER]) || !npm(['ci', ...flags])) fail(`${name} could not be built`)
  return folder
}
