import { chromium, type Browser } from 'playwright-core'
import { FLAGS, provideChromium } from '../../../scripts/chromium.js'
import type { Peer } from '../../../src/index.js'

declare global {
  interface Window {
    vorld: Peer
  }
}

export function launchBrowser(executablePath = provideChromium(), args = FLAGS): Promise<Browser> {
  return chromium.launch({ executablePath, args })
}
