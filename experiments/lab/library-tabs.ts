// Tabs that run the library on a blank page, and what two of them must be able to do once they have met.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Browser, Page } from 'puppeteer-core'
import { build } from 'vite'
import type { EnterOptions } from '../../src/index.js'
import { FOLDER, settled } from '../bench/harness/rpc-peers.js'
import type {} from './library-page.js'
import { check } from './score.js'

/** Returns a folder for a static host. */
export async function buildLibraryPage(): Promise<string> {
  const [input, outDir] = [fileURLToPath(new URL('library-page.js', import.meta.url)), join(FOLDER, 'site')]
  const rolldownOptions = { input, output: { entryFileNames: 'page.js' } }
  await build({ configFile: false, logLevel: 'error', build: { outDir, rolldownOptions } })
  writeFileSync(join(outDir, 'index.html'), '<!doctype html><script type="module" src="page.js"></script>')
  return outDir
}

/** In a window of its own, so that it is not hidden, and with storage of its own. */
export async function openTab(browser: Browser, url: string): Promise<Page> {
  const tab = await (await browser.createBrowserContext()).newPage()
  // Firefox reports a failure of ICE as it does an uncaught error.
  tab.on('pageerror', error => /ICE failed/.test(String(error)) || check(false, `a page threw: ${String(error)}`))
  await tab.goto(url, { timeout: 120_000 })
  return tab
}

export const closeTabs = (tabs: Page[]): Promise<unknown> => Promise.all(tabs.map(tab => tab.browserContext().close()))

export const enter = (tab: Page, options: EnterOptions): Promise<void> =>
  tab.evaluate(options => window.lab.enter({ data: 'lab', ...options }), options)

/** Checks that the two see each other, and then that each hears the other's chat and sees its object. */
export async function checkMeeting(what: string, tabs: Page[], since: number): Promise<void> {
  const inBoth = <T>(script: () => T): Promise<Array<Awaited<T>>> => Promise.all(tabs.map(tab => tab.evaluate(script)))
  const unless = async (fault: string, script: () => unknown): Promise<void> => {
    const faults = await settled(20, async () => ((await inBoth(script)).every(Boolean) ? [] : [fault]))
    if (faults.length > 0) throw new Error(faults[0])
  }
  await unless('they do not see each other', () => window.lab.peer?.look().peers.length)
  const seconds = (Math.max(...(await inBoth(() => window.lab.metAt))) - since) / 1000
  await inBoth(() => window.lab.peer!.chat('Hello'))
  await unless('chat is not heard', () => window.lab.chat.includes('Hello'))
  await inBoth(async () => (await window.lab.peer!.spawn({ position: [0, 1, 0] })).id)
  await unless('an object is not seen', () => window.lab.peer!.look().objects.length === 2)
  const route = await tabs[0].evaluate(() => window.lab.route())
  check(true, `${what}: they see each other after ${seconds.toFixed(1)} s, chat and build (${route.join(' to ')})`)
}
