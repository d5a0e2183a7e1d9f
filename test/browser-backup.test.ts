import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { entered, newVisitor, openWorld } from './pages.js'
import { startPeer } from './rpc-peer.js'

/** Counts requests in the page's title, and answers as a visitor would. */
function answerRequests(isGranted: boolean): void {
  if (!isSecureContext) return
  navigator.storage.persist = async () => {
    document.title += '?'
    return isGranted
  }
}

async function build(page: Page): Promise<void> {
  await page.evaluate(async () => (await window.vorld.spawn({ position: window.vorld.avatar.position })).id)
  await expect.poll(() => page.title()).toBe('Vorld?')
}

test(
  'persistence is asked for once a visitor owns something, and a refusal brings one offer of a backup',
  { tags: 'long' },
  async () => {
    const host = await startPeer([])
    const visitor = await newVisitor({ hasWebGl: false })
    await visitor.addInitScript(answerRequests, false)
    const page = await openWorld(visitor, host.ready.url)
    expect([await page.title(), await page.textContent('#log')]).toEqual(['Vorld', ''])
    await build(page)
    await page.click('#log button')
    await page.click('#identity-show')
    await expect.poll(() => page.inputValue('#identity-own')).not.toBe('')

    await page.reload()
    await entered(page)
    await build(page)
    expect(await page.textContent('#log')).toBe('')

    await page.evaluate(() => localStorage.removeItem('vorld.1.backup-offered'))
    await page.addInitScript(answerRequests, true)
    await page.reload()
    await entered(page)
    await build(page)
    expect(await page.textContent('#log')).toBe('')
  }
)
