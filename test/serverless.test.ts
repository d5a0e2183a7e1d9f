// A Chromium and a Firefox share a world through the shipped page, and no Node peer ever runs.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { lacksFirefox, startFirefox, type Firefox } from '../src/testing/firefox.js'
import { honestRelay } from '../src/testing/relays.js'
import { newVisitor } from './pages.js'
import { Player } from './player.js'
import { scratchFolder, vorld } from './processes.js'
import { startStaticHost } from './static-host.js'

const SLOW = { timeout: 240_000 }
const PLAIN = { hasWebGl: false, viewport: { width: 800, height: 500 }, deviceScaleFactor: 1 }

/** From now on, the camera of `page` sees this picture. */
function holdUpToCamera(page: Page, png: Buffer): Promise<void> {
  return page.evaluate(async base64 => {
    const picture = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), byte => byte.charCodeAt(0))]))
    const canvas = Object.assign(document.createElement('canvas'), { width: 1280, height: 720 })
    setInterval(() => canvas.getContext('2d')!.drawImage(picture, 100, 20, 1088, 680), 200)
    navigator.mediaDevices.getUserMedia = async () => canvas.captureStream()
  }, png.toString('base64'))
}

async function playerIn(firefox: Firefox): Promise<Player> {
  const page = await firefox.newPage()
  await page.setViewport(PLAIN.viewport)
  return new Player(page)
}

async function meet(ann: Player, bo: Player, words: string): Promise<void> {
  await expect.poll(() => Promise.all([ann.othersInView(), bo.othersInView()])).toEqual([1, 1])
  await Promise.all([ann.say(`Ann ${words}`), bo.say(`Bo ${words}`)])
  await Promise.all([ann.reads('#log', `Bo ${words}`), bo.reads('#log', `Ann ${words}`)])
}

async function allSee(players: Player[], things: string[]): Promise<void> {
  await expect.poll(() => Promise.all(players.map(player => player.things()))).toEqual(players.map(() => things))
}

async function publish(...flags: string[]): Promise<{ folder: string; invite: string }> {
  const [folder, data] = [scratchFolder(), scratchFolder()]
  const { code, stdout, stderr } = await vorld('site', folder, '--world', 'empty', '--data', data, '--json', ...flags)
  expect(code, stderr).toBe(0)
  return { folder, invite: JSON.parse(stdout).invite }
}

test.skipIf(lacksFirefox)('a link on a static host is a world, whoever comes and goes', SLOW, async () => {
  const relay = await honestRelay()
  const [{ folder }, firefox] = await Promise.all([publish('--rendezvous', relay.url), startFirefox(scratchFolder())])
  const host = await startStaticHost(folder)
  const chromium = await newVisitor(PLAIN)
  const [ann, bo] = [new Player(await chromium.newPage()), await playerIn(firefox)]
  const openedAt = performance.now()
  await Promise.all([ann.open(host.url), bo.open(host.url)])
  await expect.poll(() => Promise.all([ann.othersInView(), bo.othersInView()])).toEqual([1, 1])
  console.log(`They saw each other ${Math.round(performance.now() - openedAt)} ms after opening the link.`)
  await meet(ann, bo, 'is here')
  await Promise.all([ann.build('box'), bo.build('cone')])
  await allSee([ann, bo], ['box', 'cone'])
  await ann.reads('#paused', 'until a keeper of this world is here')
  await ann.click('#invite-open')
  expect([await ann.copy('#link'), await ann.address(), await bo.address()]).toEqual([host.url, host.url, host.url])
  await ann.click('#invite .close')

  await bo.reload()
  await meet(ann, bo, 'is back')
  await allSee([bo], ['box', 'cone'])

  await relay.kill()
  await ann.reads('#unmet', 'No relay of this world works')
  await meet(ann, bo, 'goes on')
  await Promise.all([ann.build('wall'), bo.build('sphere')])
  await allSee([ann, bo], ['box', 'cone', 'sphere', 'wall'])
  await expect.poll(() => bo.hasServiceWorker()).toBe(true)
  await Promise.all([ann.close(), bo.close()])

  await honestRelay(relay.port)
  const cy = new Player(await (await newVisitor(PLAIN)).newPage())
  await cy.open(`${host.url}index.html`)
  await cy.enters()
  await cy.build('cylinder')
  await cy.reads('#company', 'You are alone for now')
  await allSee([cy], ['cylinder'])

  await host.close()
  const back = await playerIn(firefox)
  await back.open(host.url)
  await meet(cy, back, 'has returned')
  await allSee([cy, back], ['box', 'cone', 'cylinder', 'sphere', 'wall'])
})

test('a private site needs its invite, and an altered one is refused, but locks nobody out', SLOW, async () => {
  const { folder, invite } = await publish('--private')
  const { url } = await startStaticHost(folder)
  const ann = new Player(await (await newVisitor(PLAIN)).newPage())
  await ann.open(url)
  await ann.reads('#door', 'This world is private')
  await ann.paste('#door-invite', `${url}#${invite}`)
  await ann.enters()
  await ann.build('box')
  expect(await ann.address()).toBe(`${url}#${invite}`)

  const file = join(folder, 'world.json')
  writeFileSync(file, readFileSync(file, 'utf8').replace('"sealed": "', '$&AAAA'))
  await ann.open(url)
  await ann.reads('#door', 'world.json was cut short or altered')
  await ann.click('#door-last')
  await ann.enters()
  await allSee([ann], ['box'])
})

test.skipIf(lacksFirefox)(
  'with no relay, they meet by a pasted code, and again by a scanned one',
  { tags: 'long' },
  async () => {
    const [{ url }, firefox] = await Promise.all([startStaticHost(), startFirefox(scratchFolder())])
    const chromium = await (await newVisitor(PLAIN)).newPage()
    const fetched: string[] = []
    chromium.on('request', request => fetched.push(request.url()))
    const [ann, bo] = [new Player(chromium), await playerIn(firefox)]
    await Promise.all([ann.open(url), bo.open(url)])
    await chromium.selectOption('#found-scene', 'empty')
    await ann.click('#found')
    await ann.enters()
    await ann.build('box')
    await ann.click('#invite-open')
    await ann.reads('#invite-problem', 'this world has no relay')
    await ann.click('#codes-open')
    const code = await ann.copy('#codes-out')

    await bo.paste('#door-invite', code.slice(0, -20))
    await bo.reads('#door', 'The code was cut short or altered')
    await bo.paste('#door-invite', code)
    const answer = await bo.copy('#door-answer')
    await ann.paste('#codes-in', `${answer.slice(0, 40)}x${answer.slice(40)}`)
    await ann.reads('#codes-note', 'The answer was cut short or altered')
    await ann.paste('#codes-in', answer)
    await Promise.all([bo.enters(), ann.reads('#log', 'The code worked')])
    await meet(ann, bo, 'came by a code')
    await bo.build('cone')
    await allSee([ann, bo], ['box', 'cone'])

    await Promise.all([ann.reload(), bo.reload()])
    await allSee([ann, bo], ['box', 'cone'])
    for (const player of [ann, bo]) await player.click('#invite-open').then(() => player.click('#codes-open'))
    await ann.paste('#codes-in', answer)
    await ann.reads('#codes-note', 'make a new code')
    await bo.paste('#codes-in', await ann.copy('#codes-out'))
    await bo.reads('#codes', 'Send this answer back')
    await holdUpToCamera(chromium, await bo.screenshot())
    const hasScanner = (): boolean => fetched.some(address => /assets.decode-/.test(address))
    expect(hasScanner()).toBe(false)
    await ann.click('#codes .scan')
    await ann.reads('#log', 'The code worked')
    expect(hasScanner()).toBe(true)
    await bo.click('#codes .close')
    await meet(ann, bo, 'is back')

    await chromium.clock.setSystemTime(Date.now() + 11 * 60_000)
    await ann.open('about:blank')
    await ann.open(code)
    await ann.reads('#door', 'The code is over 10 minutes old')
    await ann.click('#door-last')
    await ann.enters()
    await allSee([ann], ['box', 'cone'])
  }
)
