// `vorld stream` and its viewers, for tests.
import type { BrowserContextOptions, Page } from 'playwright-core'
import { expect, onTestFinished, vi } from 'vitest'
import { findChromium } from '../scripts/chromium.js'
import { newVisitor } from './pages.js'
import { Running, scratchFolder, VORLD } from './processes.js'

const AS_ROOT = process.getuid?.() === 0 ? ['--no-sandbox'] : []

/** `folder` is the stream's temporary one. */
export async function startStream(flags: string[], program = VORLD) {
  const folder = scratchFolder()
  vi.stubEnv('TMPDIR', folder).stubEnv('VORLD_CHROMIUM', findChromium())
  const stream = new Running([program, 'stream', '--size', '480x320', ...AS_ROOT, ...flags])
  vi.unstubAllEnvs()
  onTestFinished(() => stream.stop('SIGTERM').then(() => {}))
  const url = (await stream.printed(/(?<=Streaming to .*: )\S+\n/)).trim()
  return Object.assign(stream, { url, folder })
}

/** `playing`, or what the thin page says. */
export const stateOf = (page: Page) => async () =>
  (await page.isVisible('main')) ? page.innerText('[role=status]') : 'playing'

export async function openThin(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await (await newVisitor({ hasWebGl: false, ...options })).newPage()
  await page.goto(url)
  return page
}

export async function watch(url: string, options?: BrowserContextOptions): Promise<Page> {
  const page = await openThin(url, options)
  await expect.poll(stateOf(page)).toBe('playing')
  return page
}
