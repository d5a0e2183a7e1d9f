import { accessSync, constants, existsSync, statSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'
import { npm, run } from './run.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function search() {
  const setting = process.env.VORLD_CHROMIUM
  if (setting && !isProgram(setting)) throw new Error(`VORLD_CHROMIUM names ${setting}, which is not a program`)
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  const onPath = NAMES.flatMap(name => folders.map(folder => join(folder, name)))
  return setting || [...onPath, chromium.executablePath()].find(isProgram)
}

/** The browser for tests: the one that VORLD_CHROMIUM names, else one on PATH, else Playwright's. */
export function findChromium() {
  const found = search()
  if (found) return found
  throw new Error('the browser tests need Chromium: install it on PATH, or set VORLD_CHROMIUM to its program')
}

/** Like `findChromium`, but first installs one if there is none. */
export function provideChromium() {
  if (!search() && process.getuid?.() === 0 && existsSync('/etc/debian_version')) {
    console.log('Installing Chromium with apt...')
    run('apt-get', ['update', '-qq'])
    run('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium'], { DEBIAN_FRONTEND: 'noninteractive' })
  }
  if (!search()) {
    console.log("Installing Playwright's Chromium...")
    npm(['exec', '--no', '--', 'playwright-core', 'install', '--no-shell', 'chromium'])
  }
  return findChromium()
}
