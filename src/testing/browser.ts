// One Chromium serves all tests of a file, since a launch takes seconds. Each profile is its test's own.
import type { Browser, BrowserContext, BrowserContextOptions } from 'playwright-core'
import { expect, onTestFinished } from 'vitest'

/** Names that lead to loopback, but are no secure context. */
const PLAIN_HOSTS = ['--host-resolver-rules=MAP *.test 127.0.0.1', '--no-proxy-server']

let launched: Promise<Browser> | undefined
const fileFlags: string[] = []

/** For all tests of the calling file. */
export function addBrowserFlags(...flags: string[]): void {
  fileFlags.push(...flags)
}

async function launch(): Promise<Browser> {
  const [{ chromium }, { findChromium, FLAGS }, { TRUST_TEST_KEY }] = await Promise.all([
    import('playwright-core'),
    import('../../scripts/chromium.js'),
    import('../../experiments/bench/harness/certificates.js')
  ])
  return chromium.launch({
    executablePath: findChromium(),
    args: [...FLAGS, ...PLAIN_HOSTS, TRUST_TEST_KEY, ...fileFlags]
  })
}

/** Its test fails on an error that a page does not catch. */
export async function newProfile(options: BrowserContextOptions): Promise<BrowserContext> {
  // With the microphone allowed, WebRTC offers its loopback address.
  const profile = await (await (launched ??= launch())).newContext({ permissions: ['microphone'], ...options })
  const errors: string[] = []
  profile.on('weberror', error => errors.push(error.error().stack ?? error.error().message))
  // three.js only logs a shader that does not compile.
  profile.on('console', line => line.type() === 'error' && line.text().startsWith('THREE.') && errors.push(line.text()))
  onTestFinished(async () => {
    await profile.close()
    expect(errors, 'errors in pages').toEqual([])
  })
  return profile
}

export async function closeBrowser(): Promise<void> {
  const browser = launched
  launched = undefined
  fileFlags.length = 0
  await (await browser)?.close()
}
