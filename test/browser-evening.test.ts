// An evening at a host that runs as `npm start` does: visitors come and go, and so does the host.
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { entered, namesInView, newVisitor, openWorld } from './pages.js'
import { scratchFolder } from './processes.js'
import { startPeer, type RpcPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }
const PLAIN = { hasWebGl: false, viewport: { width: 900, height: 700 } }
const PAUSED =
  'Trading is paused until a keeper of this world is here. You can still chat and build, and your things are safe.'

const startHost = (data: string): Promise<RpcPeer> =>
  startPeer(['--world', 'ocean', '--data', data, '--keep', '--name', 'Host', '--trader'])

async function tellTrader(page: Page, text: string): Promise<void> {
  await expect.poll(() => namesInView(page)).toContain('Trader (bot)')
  // A line that is said before the first link is up reaches nobody.
  await expect.poll(() => page.evaluate(() => window.vorld.stats().links)).toBeGreaterThan(1)
  await page.fill('#say', `Trader, ${text}`)
  await page.press('#say', 'Enter')
}

const savedFor = async (host: RpcPeer, person: string, key: string): Promise<unknown> =>
  (await host.call('saved', { key, person })).result

test(
  'trade goes on after the visitors left and the host restarted, and a mission without it',
  { tags: 'long' },
  async () => {
    const data = scratchFolder()
    const first = await startHost(data)
    const browsers = await Promise.all([newVisitor(PLAIN), newVisitor(PLAIN)])
    const tabs = await Promise.all(browsers.map(browser => openWorld(browser, first.ready.url)))
    for (const tab of tabs) {
      await tellTrader(tab, 'hello')
      await expect.poll(() => tab.textContent('#purse')).toMatch(/^10 shells/)
    }
    await Promise.all(tabs.map(tab => tab.close()))
    await first.stop('SIGINT')

    const second = await startHost(data)
    const page = await openWorld(browsers[0], second.ready.url)
    await page.click('#things-open')
    await expect.poll(() => page.textContent('#purse')).toMatch(/^10 shells/)
    await tellTrader(page, 'a pearl')
    await expect.poll(() => page.textContent('#log')).toContain('A pearl for 3 shells')
    await page.getByRole('button', { name: 'Accept' }).click()
    await expect.poll(() => page.textContent('#purse')).toMatch(/^7 shells/)
    await expect.poll(() => page.locator('#inventory bdi').allTextContents()).toEqual(['pearl'])
    await page.evaluate(() => window.vorld.teleport([70, 0, 70]))
    await page.click('#home-claim')
    await expect.poll(() => page.textContent('#home-text')).toContain('m wide')

    await second.stop('SIGKILL')
    await expect.poll(() => page.textContent('#paused')).toBe(PAUSED)
    await expect.poll(() => page.textContent('#things-note')).toContain('cannot be looked up')
    expect(await page.locator('#inventory bdi').allTextContents()).toEqual(['pearl'])
    await page.click('#home-leave')
    await expect.poll(() => page.textContent('#log')).toContain(`Not given up: ${PAUSED}`)

    await page.click('#mission-play')
    await expect.poll(() => page.textContent('#mission-text')).toContain('Level 1 of 4')
    for (const [gate, next] of [
      [[0, 0, -18], 'Ring 2 of 3'],
      [[10, 0, -32], 'Ring 3 of 3'],
      [[0, 0, -44], 'Level 2 of 4']
    ] as const) {
      // With nobody to meet there, the jump may never be confirmed.
      await page.evaluate(place => void window.vorld.teleport([...place]), gate)
      await expect.poll(() => page.textContent('#mission-text')).toContain(next)
    }
    await expect.poll(() => page.evaluate(() => window.vorld.saved('mission.1'))).toBe(true)

    const third = await startHost(data)
    await expect.poll(() => page.textContent('#log'), { timeout: 60_000 }).toContain('Trading has resumed.')
    expect(await page.isVisible('#paused')).toBe(false)
    await expect.poll(() => page.textContent('#things-note')).toBe('')
    const person = await page.evaluate(() => window.vorld.id)
    await expect.poll(() => savedFor(third, person, 'mission.1')).toBe(true)
    await page.reload()
    await entered(page)
    await page.click('#mission-play')
    await expect.poll(() => page.textContent('#mission-text')).toContain('Level 2 of 4')
  }
)

test('a restored identity has its name and look in a new browser', SLOW, async () => {
  const host = await startPeer(['--world', 'empty', '--data', scratchFolder(), '--keep'])
  const old = await openWorld(await newVisitor(PLAIN), host.ready.url, 'Ann')
  await old.click('#you-open')
  await old.fill('#hue', '123')
  await old.click('#identity-open')
  await old.click('#identity-show')
  await expect.poll(() => old.inputValue('#identity-own')).not.toBe('')
  const [identity, person] = [await old.inputValue('#identity-own'), await old.evaluate(() => window.vorld.id)]
  await expect.poll(() => savedFor(host, person, 'name')).toMatchObject({ value: 'Ann' })
  await expect.poll(() => savedFor(host, person, 'outfit')).toMatchObject({ value: expect.stringMatching(/^hue=123&/) })
  await old.close()

  const page = await openWorld(await newVisitor(PLAIN), host.ready.url, 'Somebody else')
  await page.click('#you-open')
  await page.click('#identity-open')
  await page.fill('#identity-other', identity)
  await page.click('#identity-use')
  await expect.poll(() => page.textContent('#identity-note')).toContain('another person')
  await page.click('#identity-use')
  await expect
    .poll(() => host.look())
    .toMatchObject([{ id: person, name: 'Ann', outfit: expect.stringMatching(/^hue=123&/) }])
  expect([await page.inputValue('#name'), await page.inputValue('#hue')]).toEqual(['Ann', '123'])
  expect(await savedFor(host, person, 'name')).toMatchObject({ value: 'Ann' })
})
