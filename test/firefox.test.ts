import type { Page } from 'puppeteer-core'
import { expect, test } from 'vitest'
import { lacksFirefox, startFirefox } from '../src/testing/firefox.js'
import { scratchFolder, startPeer } from '../src/testing/peers.js'
import { enteredInFirefox, openWorldInFirefox, sayInFirefox, textIn } from './firefox-pages.js'
import { newVisitor, openWorld, say } from './pages.js'

const transports = (): Record<string, number> => window.vorld.stats().transports
const idAndOwner = (page: Page): Promise<unknown[]> =>
  page.evaluate(() => [window.vorld.id, window.vorld.object('kept')?.owner])

test.skipIf(lacksFirefox)(
  'Firefox joins a Node peer, talks to Chromium by WebRTC, and keeps its person and objects',
  { tags: 'long' },
  async () => {
    const [data, profile] = [await scratchFolder(), await scratchFolder()]
    const host = await startPeer({ data })
    const url = host.url!
    const [firefox, chromium] = await Promise.all([startFirefox(profile), newVisitor({ hasWebGl: false })])
    const [fox, chrome] = await Promise.all([openWorldInFirefox(firefox, url), openWorld(chromium, url)])
    await expect.poll(() => fox.evaluate(transports)).toEqual({ websockets: 1, webrtc: 1 })

    await host.leave()
    await expect.poll(() => chrome.evaluate(transports)).toEqual({ webrtc: 1 })
    await sayInFirefox(fox, 'From Firefox')
    await expect.poll(() => chrome.textContent('#log')).toContain('From Firefox')
    await say(chrome, 'From Chromium')
    await expect.poll(() => textIn(fox, '#log')).toContain('From Chromium')

    await Promise.all([fox.select('#microphone', 'open'), chrome.click('#people-open')])
    await expect.poll(() => chrome.locator('li .speaking').count()).toBe(1)

    // Nobody is left, so the object can come only from Firefox's own storage.
    await chrome.close()
    const id = await fox.evaluate(async () => (await window.vorld.spawn({ name: 'kept' })).owner)
    await firefox.close()
    await startPeer({ data })
    const back = await openWorldInFirefox(await startFirefox(profile), url)
    await expect.poll(() => idAndOwner(back)).toEqual([id, id])
    await back.reload()
    await enteredInFirefox(back)
    await expect.poll(() => idAndOwner(back)).toEqual([id, id])
  }
)
