import { chromium } from 'playwright-core'
import { CHROMIUM_NAMES, UNWANTED_FEATURES } from './chromium-traits.js'
import { findOnPath, installWithApt, isProgram, namedProgram } from './programs.js'
import { npm } from './run.js'

function search() {
  return namedProgram('VORLD_CHROMIUM') ?? findOnPath(CHROMIUM_NAMES) ?? [chromium.executablePath()].find(isProgram)
}

/** The browser for tests: the one that VORLD_CHROMIUM names, else one on PATH, else Playwright's. */
export function findChromium() {
  const found = search()
  if (found) return found
  throw new Error('the browser tests need Chromium: install it on PATH, or set VORLD_CHROMIUM to its program')
}

/** Like `findChromium`, but first installs one if there is none. */
export function provideChromium() {
  if (!search()) installWithApt('chromium')
  if (!search()) {
    console.log("Installing Playwright's Chromium...")
    npm(['exec', '--no', '--', 'playwright-core', 'install', '--no-shell', 'chromium'])
  }
  return findChromium()
}

/** For WebRTC on loopback, WebGL in software, a microphone that beeps, and no calls home. */
export const FLAGS = [
  '--allow-loopback-in-peer-connection',
  // This list replaces Playwright's own.
  `--disable-features=${UNWANTED_FEATURES.join()}`,
  '--disable-background-networking',
  '--disable-quic',
  '--enable-unsafe-swiftshader',
  '--use-fake-device-for-media-stream'
]
