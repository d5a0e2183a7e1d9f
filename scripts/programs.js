// Finds the programs that tests and `vorld stream` need, and installs Debian's where that is possible.
import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { run } from './run.js'

/** @param {string} path */
export function isProgram(path) {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** @param {string[]} names */
export function findOnPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return names.flatMap(name => folders.map(folder => join(folder, name))).find(isProgram)
}

/** @param {string} variable of the environment, which may be unset */
export function namedProgram(variable) {
  const path = process.env[variable] || undefined
  if (path && !isProgram(path)) throw new Error(`${variable} names ${path}, which is not a program`)
  return path
}

/** @param {string} name of a package; nothing happens but for root on Debian */
export function installWithApt(name) {
  if (process.getuid?.() !== 0 || !existsSync('/etc/debian_version')) return
  console.log(`Installing ${name} with apt...`)
  run('apt-get', ['update', '-qq'])
  run('apt-get', ['install', '-qq', '--no-install-recommends', name], { DEBIAN_FRONTEND: 'noninteractive' })
}
