// Brings a clone up to date: installs what the lockfile names if that is not there, and builds.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fail, npm, ROOT } from './run.js'

/** @param {string} path */
function readJson(path) {
  return existsSync(join(ROOT, path)) ? JSON.parse(readFileSync(join(ROOT, path), 'utf8')) : undefined
}

function isInstalled() {
  return Object.entries(readJson('package-lock.json').packages).every(
    ([folder, { version, optional }]) =>
      folder === '' || optional || readJson(join(folder, 'package.json'))?.version === version
  )
}

const [major, minor] = process.versions.node.split('.').map(Number)
if (major < 20 || (major === 20 && minor < 19)) fail(`Node 20.19 or newer is needed, and this is ${process.version}`)

if (!isInstalled()) {
  console.log('Installing dependencies...')
  const flags = ['--no-save', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']
  if (!npm(['install', ...flags])) fail('the dependencies could not be installed')
}
console.log('Building...')
if (!npm(['run', '--silent', 'build'])) fail('the build failed')
