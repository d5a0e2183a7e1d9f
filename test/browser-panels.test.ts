// What a visitor meets in the panels, in long visits of few pages.
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { Peer } from '../src/api/types.js'
import { heard, startPeer as startLibraryPeer } from '../src/testing/peers.js'
import { entered, newVisitor, openWorld, say, standAt } from './pages.js'
import { startPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }
const SMALL = { viewport: { width: 800, height: 500 } }
const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true }
const TRIANGLE = 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n'

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const press = (page: Page, name: string) => button(page, name).click()
const logged = (page: Page, text: string) => expect.poll(() => page.textContent('#log')).toContain(text)
const focused = (page: Page) => page.evaluate(() => document.activeElement?.id)
const objects = (page: Page) =>
  page.evaluate(() =>
    window.vorld.look().objects.map(({ name, size, worldPosition, props }) => ({
      name,
      size,
      position: worldPosition,
      text: props.text
    }))
  )

async function enter(page: Page, label: string, value: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).fill(value)
  await page.keyboard.press('Enter')
}

async function overlap(page: Page, ...selectors: [string, string]): Promise<boolean> {
  const [a, b] = await Promise.all(selectors.map(async selector => (await page.locator(selector).boundingBox())!))
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

async function join(invite: string, name: string, page: Page): Promise<Peer> {
  const peer = await startLibraryPeer({ invite, name, at: [3, 0, 3] })
  await expect.poll(() => page.evaluate(() => window.vorld.look().peers.map(one => one.name))).toContain(name)
  return peer
}

test('building and keys, at 800 × 500', SLOW, async () => {
  const host = await startPeer(['--world', 'empty', '--at', '0,0,20'])
  const page = await openWorld(await newVisitor({ hasWebGl: false, ...SMALL }), host.ready.url)
  // Not at x = 0, where a stretched cylinder would only graze the plot that the host claims below.
  await standAt(page, [2, 0, 0])

  for (const name of ['Invite', 'Help']) {
    await press(page, name)
    await press(page, 'Close')
    await page.keyboard.press('Enter')
    expect(await focused(page)).toBe('say')
    await page.keyboard.press('Escape')
  }
  await press(page, 'You')
  await page.click('#hue')
  await page.keyboard.press('Enter')
  await page.keyboard.type('cool\n')
  await logged(page, 'cool')
  expect(await objects(page)).toEqual([])

  await press(page, 'Build')
  for (const width of [460, 461, 639, 640, 800]) {
    await page.setViewportSize({ ...SMALL.viewport, width })
    expect(await overlap(page, '#build', '#map'), `at a width of ${width}`).toBe(false)
  }
  const layout = () => Promise.all(['#undo', '#redo', '#delete'].map(id => page.locator(id).boundingBox()))
  const unselected = await layout()
  const tops = await page.locator('#selection').evaluate(line =>
    ['', 'wall', '家 😀 '.repeat(80)].map(text => {
      line.textContent = text
      return document.getElementById('delete')!.offsetTop
    })
  )
  expect(new Set(tops).size).toBe(1)
  await press(page, 'cylinder')
  expect([await page.textContent('#selection'), await layout()]).toEqual(['cylinder', unselected])
  await enter(page, 'Size y', '0')
  await logged(page, 'Not changed: a side must be at least 0.001 m.')
  expect(await host.call('claimHome')).toMatchObject({ result: { position: [12.5, 0, 12.5] } })
  // The page learns of the claim a moment after it sees the marker.
  const trespass = async (): Promise<void> =>
    (await window.vorld.spawn({ position: [9, 0, 9], lasting: false })).remove()
  await expect.poll(() => page.evaluate(trespass).catch(String)).toContain("another person's home")
  await enter(page, 'Size z', '40')
  await logged(page, "Not changed: It would be on another person's home")
  await host.call('leaveHome')
  await enter(page, 'Size y', '6')
  for (const [name, after] of [
    ['Undo', []],
    ['Redo', [{ size: [1, 6, 1] }]]
  ] as const) {
    await button(page, name).hover()
    for (let time = 0; time < 2; time++) await page.mouse.down().then(() => page.mouse.up())
    await expect.poll(() => objects(page)).toMatchObject(after)
  }
  await press(page, 'Delete')
  await expect.poll(() => objects(page)).toEqual([])

  await press(page, 'wall')
  await page.locator('#lettering').pressSequentially('Inn')
  await page.keyboard.press('Escape')
  const wall = [{ name: 'wall', text: 'Inn', position: [expect.anything(), expect.closeTo(1.5), expect.anything()] }]
  await expect.poll(() => objects(page)).toMatchObject(wall)
  await press(page, 'Build')
  await press(page, 'Take')
  await logged(page, 'You put wall among your things.')
  await press(page, 'Undo')
  await logged(page, 'You put wall back.')
  await press(page, 'Take')
  await press(page, 'Things')
  await press(page, 'Drop')
  await expect.poll(() => objects(page)).toMatchObject(wall)

  await press(page, 'Build')
  await press(page, 'cone')
  await page.check('#several')
  await expect.poll(() => page.textContent('#prompt')).toContain('select wall')
  await page.keyboard.press('e')
  await press(page, 'Group')
  await expect.poll(() => page.textContent('#selection')).toBe('group')
  await press(page, 'Take')
  await expect.poll(() => objects(page)).toEqual([])
  await press(page, 'Things')
  await page.getByRole('listitem').filter({ hasText: 'group' }).getByText('Drop').click()
  await expect.poll(async () => (await objects(page)).filter(({ name }) => name === 'wall')).toMatchObject(wall)

  const files = ['one', 'two'].map(name => ({
    name: `${name}.obj`,
    mimeType: 'text/plain',
    buffer: Buffer.from(TRIANGLE)
  }))
  await page.setInputFiles('#import-file', files)
  await expect
    .poll(async () => (await objects(page)).map(({ name }) => name).sort())
    .toEqual(['cone', 'group', 'one', 'two', 'wall'])

  // While the host is frozen, nothing is acknowledged by it.
  host.child.kill('SIGSTOP')
  for (const name of ['box', 'sphere']) {
    await press(page, name)
    expect(await page.textContent('#selection')).toBe(name)
  }
  await enter(page, 'Size y', '7')
  expect((await objects(page)).filter(({ size }) => size[1] === 7)).toMatchObject([{ name: 'sphere' }])
  host.child.kill('SIGCONT')
  await page.keyboard.press('Escape')

  await host.stop('SIGINT')
  await expect.poll(() => page.evaluate(() => window.vorld.stats().links)).toBe(0)
  await say(page, 'anyone?')
  await logged(page, 'Not sent: you have no link')
  expect([await page.inputValue('#say'), await page.locator('#log .speech').count()]).toEqual(['anyone?', 1])
})

test('selling, guests and the purse, on a phone and then in a new browser', { tags: 'long' }, async () => {
  const host = await startPeer(['--world', 'empty', '--at', '0,0,20'])
  const page = await openWorld(await newVisitor({ hasWebGl: false, ...PHONE }), host.ready.url, 'Ann')
  const ann = await page.evaluate(() => window.vorld.id)
  const bo = await join(host.ready.invite, 'Bo', page)
  await bo.save('name', { value: 'Bo', at: 1 })
  const [shells, messages] = [`${bo.id}/shells`, heard(bo, 'message')]
  const send = (message: object): void => bo.send(JSON.stringify({ page: 1, ...message }), { to: ann })
  await bo.transact(transaction => [ann, bo.id].forEach(person => transaction.issue(shells, 10, person)))

  await press(page, 'People')
  await page.selectOption('#microphone', 'push')
  await expect.poll(() => page.innerText('#talk')).toBe('Hold to talk')
  await expect.poll(() => page.isVisible('#talk')).toBe(true)
  expect(await overlap(page, '#talk', '#people')).toBe(false)
  await page.selectOption('#microphone', 'open')
  await press(page, 'Microphone on: press to stop')
  expect([await page.inputValue('#microphone'), await page.isVisible('#talk')]).toEqual(['off', false])
  await page.getByRole('listitem').filter({ hasText: 'Bo' }).getByText('Mute').click()

  await press(page, 'Build')
  await press(page, 'cone')
  await press(page, 'Take')
  await press(page, 'Things')
  await page.selectOption('#partner', { label: 'Bo' })
  await page.selectOption('#unit', shells)
  await page.fill('#price', '')
  await press(page, 'Trade')
  await logged(page, 'Not offered: give a price')
  expect((await page.locator('#log').boundingBox())!.width).toBeGreaterThan(370)
  await page.fill('#price', '2')
  await press(page, 'Trade')
  await expect.poll(() => messages).toHaveLength(1)
  await bo.accept(JSON.parse(messages[0].data as string).offer)
  await logged(page, 'Bo accepted your offer of cone.')
  expect(await button(page, 'Withdraw').count()).toBe(0)
  await expect.poll(() => page.textContent('#purse')).toMatch(/^12 shells/)

  const [cone] = await bo.inventory()
  send({ kind: 'offer', offer: await bo.offer({ give: { objects: [cone.id] }, want: { counters: { [shells]: 99 } } }) })
  await press(page, 'Accept')
  await logged(page, 'No trade: there is not enough to pay with.')
  await press(page, 'Decline')

  await press(page, 'Claim this plot')
  await press(page, 'Add guest')
  await logged(page, 'Bo may now build')
  await bo.leave()
  await press(page, 'People')
  await expect.poll(() => page.locator('#shunned bdi').allTextContents()).toEqual(['Bo'])
  await page.click('#shunned [name=Mute]')
  expect(await page.locator('#shunned li').count()).toBe(0)

  await press(page, 'You')
  await press(page, 'Identity')
  await press(page, 'Show')
  await expect.poll(() => page.inputValue('#identity-own')).not.toBe('')
  const identity = await page.inputValue('#identity-own')
  await page.close()
  await host.call('issue', { counter: 'gems', amount: 3, to: ann })
  const other = await openWorld(await newVisitor({ hasWebGl: false, ...SMALL }), host.ready.url)
  for (const name of ['You', 'Identity']) await press(other, name)
  await other.fill('#identity-other', identity)
  await press(other, 'Use')
  await Promise.all([other.waitForEvent('load'), press(other, 'Replace me')])
  await entered(other)
  await press(other, 'Things')
  await expect.poll(() => other.textContent('#purse')).toMatch(/^3 gems · 12 shells/)
  await expect.poll(() => other.inputValue('#name')).toBe('Ann')
  await expect.poll(() => other.locator('#guests bdi').allTextContents()).toEqual(['Bo'])
  await press(other, 'Remove')
  expect(await other.innerText('#guests')).toContain('will be hidden')
  await press(other, 'Remove and hide')
  await expect.poll(() => other.textContent('#home-text')).toContain('guests: 0')
})
