import { chromium } from 'playwright-core'
import { findOnPath, installWithApt, isProgram, namedProgram } from './programs.js'
import { npm } from './run.js'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

function search() {
  return namedProgram('VORLD_CHROMIUM') ?? findOnPath(NAMES) ?? [chromium.executablePath()].find(isProgram)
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

/** This list replaces Playwright's own. */
const UNWANTED = [
  // These send multicast, or call home.
  ['WebRtcHideLocalIpsWithMdns', 'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints', 'AimEnabled'],
  // Each window would spend a second of CPU on an address bar that nobody sees.
  ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'SpareRendererForSitePerProcess']
].flat()

/** For WebRTC on loopback, WebGL in software, a microphone that beeps, and no calls home. */
export const FLAGS = [
  '--allow-loopback-in-peer-connection',
  `--disable-features=${UNWANTED.join()}`,
  '--disable-background-networking',
  '--disable-quic',
  '--enable-unsafe-swiftshader',
  '--use-fake-device-for-media-stream'
]
