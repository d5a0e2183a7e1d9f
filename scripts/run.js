// These scripts run before anything is installed or built, so they are plain JavaScript on Node alone.
import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'

/** Found by the package's name, since the benchmarks run a copy of this file in `dist`. */
export const ROOT = dirname(createRequire(import.meta.url).resolve('vorld/package.json'))

/**
 * Runs a command in the project's folder, with its output shown.
 * @param {string} command
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {boolean} whether it succeeded
 */
export function run(command, args, env = {}) {
  return spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', env: { ...process.env, ...env } }).status === 0
}

/** @param {string[]} args */
export function npm(args) {
  // On Windows `npm` is a batch file, which only a shell can start; npm tells its scripts where its program is.
  const program = process.env.npm_execpath
  return program?.endsWith('npm-cli.js') ? run(process.execPath, [program, ...args]) : run('npm', args)
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(`vorld: ${message}`)
  process.exit(1)
}
