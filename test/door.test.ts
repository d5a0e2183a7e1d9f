// Ways into the world from a browser, and what it says when there is none.
import { expect, test } from 'vitest'
import { importIdentity } from '../src/index.js'
import { personFrom, personOf } from '../src/identity/keys.js'
import { encodeIdentity } from '../src/storage/identity.js'
import { honestRelay } from '../src/testing/relays.js'
import { entered, namesInView, newVisitor, openWorld } from './pages.js'
import { scratchFolder } from './processes.js'
import { startPeer } from './rpc-peer.js'
import { startStaticHost } from './static-host.js'

const SLOW = { timeout: 120_000 }

test('on a static host the page asks for an invite, explains bad ones, and then joins', SLOW, async () => {
  const [host, gone, { url: site }] = await Promise.all([
    startPeer(['--name', 'Host']),
    startPeer([]),
    startStaticHost()
  ])
  await gone.stop('SIGKILL')
  const page = await (await newVisitor()).newPage()
  const requested = new Set<string>()
  page.on('request', request => requested.add(new URL(request.url()).origin))
  const offer = async (invite: string): Promise<void> => {
    await page.fill('#door-invite', invite)
    await page.keyboard.press('Enter')
  }

  await page.goto(site)
  await expect.poll(() => page.textContent('#door-text')).toContain('Paste an invite')
  await offer(host.ready.invite.slice(0, -9))
  await expect.poll(() => page.textContent('#door-text')).toContain('not valid')
  await offer(gone.ready.invite)
  await expect.poll(() => page.textContent('#door-text')).toContain('cannot be reached')
  await offer(host.ready.url)
  await entered(page)
  await expect.poll(() => namesInView(page)).toEqual(['Host'])
  expect(page.url()).toBe(`${site}#${host.ready.invite}`)
  expect([...requested]).toEqual([new URL(site).origin])
})

test('with no fragment and no WebGL the page joins, its invite works, and its identity moves', SLOW, async () => {
  const host = await startPeer(['--name', 'Host'])
  const visitor = await newVisitor({ hasWebGl: false })
  await visitor.grantPermissions(['clipboard-read', 'clipboard-write'])
  const page = await openWorld(visitor, new URL(host.ready.url).origin, 'Ann')
  expect(await page.isVisible('#no-webgl')).toBe(true)

  await page.click('#invite-open')
  await page.click('#copy')
  await expect.poll(() => page.textContent('#copy')).toBe('Copied')
  await page.keyboard.press('Escape')
  const link = await page.evaluate(() => navigator.clipboard.readText())
  const friend = await startPeer(['--join', link])
  await expect.poll(() => friend.namesInView()).toEqual(['Ann', 'Host'])

  const data = scratchFolder()
  const own = await page.evaluate(() => window.vorld.id)
  await page.click('#you-open')
  await page.click('#person-copy')
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(own)
  await page.click('#identity-open')
  await page.click('#identity-show')
  await expect.poll(async () => importIdentity(data, await page.inputValue('#identity-own'))).toBe(own)
  await page.fill('#identity-other', encodeIdentity(new Uint8Array(32)))
  await page.click('#identity-use')
  await expect.poll(() => page.textContent('#identity-note')).toContain('another person')
  await page.click('#identity-use')
  await expect.poll(() => page.evaluate(() => window.vorld.id)).toBe(personOf(personFrom(new Uint8Array(32)).key))
})

test('on plain HTTP from another host the page joins, and shows the invite to copy by hand', SLOW, async () => {
  // Only localhost and HTTPS get crypto.subtle, locks and a clipboard; this name leads to loopback without them.
  const host = await startPeer(['--name', 'Host'])
  const page = await openWorld(await newVisitor(), host.ready.url.replace('127.0.0.1', 'vorld.test'))
  expect(await page.evaluate(() => isSecureContext)).toBe(false)
  await expect.poll(() => namesInView(page)).toEqual(['Host'])
  await page.click('#invite-open')
  await page.click('#copy')
  await expect.poll(() => page.textContent('#copy')).toBe('Copy it by hand')
  await expect.poll(() => page.inputValue('#link')).toMatch(/^http:\/\/vorld\.test:\d+\/#\S{20,}$/)
  expect(await page.isVisible('#link')).toBe(true)
})

test(
  'a page founds a world from text, its link works through a relay, and it says when that is dead',
  SLOW,
  async () => {
    const [{ url }, relay] = await Promise.all([startStaticHost(), honestRelay()])
    const ann = await (await newVisitor({ hasWebGl: false })).newPage()
    await ann.goto(url)
    await ann.selectOption('#found-scene', 'text')
    await ann.fill('#found-text', 'objects: [{ name: well, position: here }]')
    await ann.fill('#found-form [name=rendezvous]', relay.url)
    await ann.click('#found')
    await expect.poll(() => ann.innerText('#door')).toMatch(/has a mistake[^]*position/)
    await ann.fill('#found-text', 'objects: [{ name: well }]')
    await ann.click('#found')
    await entered(ann)
    await ann.click('#invite-open')
    const bo = await openWorld(await newVisitor({ hasWebGl: false }), await ann.inputValue('#link'), 'Bo')
    await expect.poll(() => namesInView(ann)).toEqual(['Bo'])
    expect(await bo.evaluate(() => window.vorld.look().objects.map(({ name }) => name))).toEqual(['well'])
    expect(await ann.isVisible('#invite-problem')).toBe(false)

    await relay.kill()
    await ann.keyboard.press('Escape')
    await expect.poll(() => ann.innerText('#unmet')).toContain(`${relay.url} cannot be reached`)
    await ann.click('#invite-open')
    await expect.poll(() => ann.innerText('#invite-problem')).toMatch(/A link cannot[^]*A code needs no relay/)
    expect(await ann.isVisible('#link')).toBe(false)

    const spare = await honestRelay()
    await ann.click('#invite-relays')
    await ann.fill('#relays [name=rendezvous]', spare.url)
    await ann.keyboard.press('Enter')
    await expect.poll(() => bo.evaluate(() => window.vorld.network.rendezvous)).toEqual([spare.url])
    await expect.poll(() => Promise.all([ann.isVisible('#link'), ann.isVisible('#unmet')])).toEqual([true, false])
    await ann.close()
    await expect.poll(() => bo.innerText('#paused')).toContain('until a keeper of this world is here')
  }
)
