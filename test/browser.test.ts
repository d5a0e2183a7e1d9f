import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { distance, entered, namesInView, newVisitor, openWorld, ownPosition, positionSeen, say } from './pages.js'
import { startPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }
/** A low speed limit keeps riders in sight of each other, however slow the machine is to lift a key. */
const WORLD = ['--world', 'empty', '--max-speed', '4', '--name', 'Host']

/** The rider rides and stops; the watcher must see it go, and then stand where it really is. */
async function expectSeenMoving(rider: Page, name: string, watcher: Page): Promise<void> {
  const start = await ownPosition(rider)
  await rider.keyboard.down('w')
  await expect.poll(async () => distance(await positionSeen(watcher, name), start)).toBeGreaterThan(2)
  await rider.keyboard.up('w')
  await expect.poll(async () => distance(await positionSeen(watcher, name), await ownPosition(rider))).toBeLessThan(0.2)
}

test(
  'two pages join through a Node peer, and go on moving and chatting after it is killed',
  { tags: 'long' },
  async () => {
    const host = await startPeer(WORLD)
    const ann = await openWorld(await newVisitor(), host.ready.url, 'Ann')
    const bo = await openWorld(await newVisitor(), host.ready.url, 'Bo')
    await expect.poll(() => namesInView(ann)).toEqual(['Bo', 'Host'])
    await expect.poll(() => namesInView(bo)).toEqual(['Ann', 'Host'])
    await expectSeenMoving(ann, 'Ann', bo)
    await expectSeenMoving(bo, 'Bo', ann)
    for (const page of [ann, bo]) {
      await expect.poll(() => page.evaluate(() => window.vorld.stats().transports)).toMatchObject({ webrtc: 1 })
    }

    await host.stop('SIGKILL')
    await expect.poll(() => namesInView(ann)).toEqual(['Bo'])
    await expect.poll(() => namesInView(bo)).toEqual(['Ann'])
    await expectSeenMoving(ann, 'Ann', bo)
    await expectSeenMoving(bo, 'Bo', ann)
    await say(ann, 'Still there?')
    await expect.poll(() => bo.textContent('#log')).toContain('Still there?')
    await say(bo, 'With no server.')
    await expect.poll(() => ann.locator('#log p').allTextContents()).toEqual(['AnnStill there?', 'BoWith no server.'])

    await bo.close()
    await expect.poll(() => ann.textContent('#company')).toContain('alone')
  }
)

test('two tabs of one browser both work, and a reload keeps the name and leaves no ghost', SLOW, async () => {
  const host = await startPeer(WORLD)
  const visitor = await newVisitor({ hasWebGl: false })
  const first = await openWorld(visitor, host.ready.url, 'First')
  const second = await openWorld(visitor, host.ready.url, 'Second')
  await expect.poll(() => host.namesInView()).toEqual(['First', 'Second'])
  await expectSeenMoving(first, 'First', second)
  await expectSeenMoving(second, 'Second', first)

  await second.reload()
  await entered(second)
  expect(await second.inputValue('#name')).toBe('Second')
  expect(await second.evaluate(() => localStorage.getItem('vorld.1.name'))).toBe('Second')
  await expect.poll(() => namesInView(second)).toEqual(['First', 'Host'])
  await expect.poll(() => host.namesInView()).toEqual(['First', 'Second'])
  await expect.poll(() => namesInView(first)).toEqual(['Host', 'Second'])
  await expectSeenMoving(second, 'Second', first)
})

test('markup in names and chat stays text, and typing does not ride', SLOW, async () => {
  const [name, text] = ['<img src=x onerror=alert(1)>', '<b>bold</b><script>alert(2)</script>']
  const host = await startPeer(['--name', name])
  const page = await openWorld(await newVisitor(), host.ready.url)
  // Said again and again, since a bubble lasts only a few seconds.
  await expect
    .poll(
      async () => {
        await host.call('chat', { text })
        return page.locator('.label').allTextContents()
      },
      { interval: 1000 }
    )
    .toContain(text + name)
  expect(await page.locator('#log p').first().textContent()).toBe(name + text)
  expect(await page.locator('body :is(img, b, script)').count()).toBe(0)

  const before = await ownPosition(page)
  await page.keyboard.press('Enter')
  await page.keyboard.type('w a s d', { delay: 60 })
  expect(await page.inputValue('#say')).toBe('w a s d')
  expect(await ownPosition(page)).toEqual(before)
})

test('1,000 km out, the mouse steers, a jump in a long frame holds, and a hidden tab rests', SLOW, async () => {
  const host = await startPeer([...WORLD, '--at', '1e6,0,-1e6'])
  const page = await openWorld(await newVisitor(), host.ready.url)
  const seen = async () => (await host.look())[0]
  await expect.poll(async () => (await seen())?.orientation).toBeTruthy()
  const { orientation } = await seen()
  await page.mouse.move(200, 200)
  await page.mouse.down()
  await page.mouse.move(300, 200)
  await page.mouse.up()
  await expect.poll(async () => (await seen()).orientation).not.toEqual(orientation)

  await page.keyboard.down('ArrowUp')
  await expect.poll(async () => Math.hypot(...(await seen()).velocity)).toBeGreaterThan(1)
  const metresUndone = await page.evaluate(async () => {
    const [x, y, z] = window.vorld.avatar.position
    // A frame so long that the board could have glided as far as it now jumps.
    for (const until = performance.now() + 1200; performance.now() < until;);
    const [vx, , vz] = window.vorld.avatar.velocity
    const [toX, toZ] = [x - 0.9 * vx, z - 0.9 * vz]
    void window.vorld.teleport([toX, y, toZ])
    // This steps the ride at once.
    document.dispatchEvent(new Event('visibilitychange'))
    const [nowX, , nowZ] = window.vorld.avatar.position
    return Math.hypot(nowX - toX, nowZ - toZ)
  })
  expect(metresUndone).toBeLessThan(0.2)

  await page.keyboard.up('ArrowUp')
  await page.keyboard.down('ArrowUp')
  await page.waitForFunction(() => Math.hypot(...window.vorld.avatar.velocity) > 1)
  // A page under automation is never hidden, so the browser's two signs of it are given by hand.
  const speedOnceHidden = await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true })
    document.dispatchEvent(new Event('visibilitychange'))
    return Math.hypot(...window.vorld.avatar.velocity)
  })
  expect(speedOnceHidden).toBe(0)
  await expect.poll(async () => Math.hypot(...(await seen()).velocity)).toBe(0)
  await expect.poll(async () => distance((await seen()).position, await ownPosition(page))).toBeLessThan(0.2)
})

test('the panels keep apart on a phone, and a refused name is explained and put back', SLOW, async () => {
  const host = await startPeer(WORLD)
  const page = await openWorld(await newVisitor({ hasWebGl: false }), host.ready.url, 'Ann')
  for (const width of [320, 390, 480]) {
    await page.setViewportSize({ width, height: 760 })
    await expect.poll(() => page.evaluate(() => innerWidth)).toBe(width)
    const [header, map, notice] = await page.evaluate(() =>
      ['header', '#map', '#no-webgl'].map(panel => document.querySelector(panel)?.getBoundingClientRect().toJSON())
    )
    expect(header.right).toBeLessThan(map.left)
    expect(notice.top).toBeGreaterThan(Math.max(header.bottom, map.bottom))
  }

  await page.fill('#name', 'tab\tbed')
  await page.keyboard.press('Enter')
  await expect.poll(() => page.textContent('#log')).toMatch(/^Not renamed: .*control characters/)
  expect(await page.inputValue('#name')).toBe('Ann')
})
