// Objects in real pages: what is asserted of a picture is read from screenshots.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { Vector3 } from '../src/api/types.js'
import { distance, newVisitor, openWorld, ownPosition, patchOf, settledPatchOf, standAt } from './pages.js'
import { scratchFolder } from './processes.js'
import { startPeer, type RpcPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }
const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>'

/** The host stands behind the cameras, out of the pictures. */
function startWorld(objects: string): Promise<RpcPeer> {
  const file = join(scratchFolder(), 'scene.yaml')
  writeFileSync(file, `vorld: 1\nobjects:${objects}`)
  return startPeer(['--world', file, '--at', '0,0,20'])
}

async function placesOf(host: RpcPeer, name: string): Promise<Vector3[]> {
  const { result } = await host.call<{ objects: Array<{ name: string; position: Vector3 }> }>('look')
  return result.objects.filter(object => object.name === name).map(({ position }) => position)
}

/** Notes each call of a method of the browser's own, which still does its work. */
async function watch(page: Page, kind: 'CanvasRenderingContext2D' | 'OscillatorNode', method: string) {
  const calls = await page.evaluateHandle(
    ([kind, method]) => {
      const calls: unknown[] = []
      const { prototype } = Reflect.get(window, kind)
      const original = prototype[method]
      prototype[method] = function (...args: unknown[]) {
        calls.push(args[0])
        return original.apply(this, args)
      }
      return calls
    },
    [kind, method]
  )
  return () => calls.jsonValue()
}

test('one page clicks a wired button, and another sees the door open and hears it', { tags: 'long' }, async () => {
  const host = await startWorld(`
  - { name: door, position: [2, 2, -7], size: [4, 4, 0.2], color: blue, body: fixed,
      behaviours: { type: interpolator, slide: [0, -4.5, 0], seconds: 0.5 } }
  - { name: prize, position: [2.5, 1.5, -8], size: 1.5, color: magenta }
  - name: button
    shape: none
    position: [-4, 1.5, -5]
    behaviours: [button, sound]
    on: { pressed: { tell: door, message: open } }
    children: [{ shape: sphere, size: 1.5, color: red }]`)
  const [ann, bo] = await Promise.all([0, 1].map(async () => openWorld(await newVisitor(), host.ready.url)))
  await Promise.all([standAt(ann, [-1, 0, 0]), standAt(bo, [0.5, 0, 0])])
  const [button, door] = await Promise.all([settledPatchOf(ann, 'red'), settledPatchOf(bo, 'blue')])
  expect(door.pixels).toBeGreaterThan(2000)
  expect((await patchOf(bo, 'magenta')).pixels).toBe(0)
  const [annHeard, boHeard] = await Promise.all([ann, bo].map(page => watch(page, 'OscillatorNode', 'start')))

  await ann.click('#mute')
  await ann.mouse.move(button.x, button.y)
  await expect.poll(() => ann.innerText('#tip')).toContain('Click to use button')
  await ann.mouse.click(button.x, button.y)

  await expect.poll(async () => (await patchOf(bo, 'blue')).pixels).toBe(0)
  await expect.poll(async () => (await patchOf(bo, 'magenta')).pixels).toBeGreaterThan(200)
  await expect.poll(boHeard).toHaveLength(1)
  await expect.poll(async () => (await patchOf(ann, 'blue')).pixels).toBe(0)
  expect(await annHeard()).toEqual([])
})

test(
  'a page drags a crate, then throws another by keyboard, and a peer sees both land elsewhere',
  { tags: 'long' },
  async () => {
    const start: Vector3 = [-3, 0.5, -5]
    const host = await startWorld(
      `\n  - { name: box, position: [${start.join()}], color: red, body: dynamic, shared: true }`
    )
    const page = await openWorld(await newVisitor(), host.ready.url)
    const placeOf = async (name: string): Promise<Vector3> => (await placesOf(host, name))[0] ?? [NaN, NaN, NaN]
    await standAt(page, [0, 0, 0])
    const { x, y } = await settledPatchOf(page, 'red')
    const facing = await page.evaluate(() => window.vorld.avatar.orientation)

    await page.mouse.move(x, y)
    await page.mouse.down()
    await page.mouse.move(x + 20, y - 70, { steps: 3 })
    await expect.poll(async () => (await placeOf('box'))[1]).toBeGreaterThan(2.5)
    const held = await placeOf('box')
    // The events carry their own times, so that the swing is as quick on a busy machine.
    const input = await page.context().newCDPSession(page)
    const nowSeconds = Date.now() / 1000
    for (const [step, type] of (['mouseMoved', 'mouseMoved', 'mouseMoved', 'mouseReleased'] as const).entries()) {
      const place = { x: x + 25 + 15 * Math.min(step, 2), y: y - 70, timestamp: nowSeconds + 0.03 * step }
      await input.send('Input.dispatchMouseEvent', { type, button: 'left', ...place })
    }
    await expect.poll(async () => (await placeOf('box'))[1]).toBeLessThan(0.6)
    // The drag itself took it little more than a metre to the right.
    await expect.poll(async () => (await placeOf('box'))[0] - held[0]).toBeGreaterThan(3)
    expect(await page.evaluate(() => window.vorld.avatar.orientation)).toEqual(facing)

    await standAt(page, [-20, 0, 0])
    await page.keyboard.press('c')
    await expect.poll(async () => (await placeOf('crate'))[1]).toBeLessThan(0.5)
    const dropped = await placeOf('crate')
    await expect.poll(() => page.textContent('#prompt')).toContain('pick up crate')
    await page.keyboard.press('e')
    await expect.poll(async () => (await placeOf('crate'))[1]).toBeGreaterThan(1)
    await page.keyboard.press('f')
    await expect.poll(async () => distance(await placeOf('crate'), dropped)).toBeGreaterThan(6)
    await expect.poll(async () => (await placeOf('crate'))[1]).toBeLessThan(0.5)
  }
)

test('markup on a sign stays text, a wall stops the board and the camera, and a tap takes a seat', SLOW, async () => {
  const host = await startWorld(`
  - { name: board, position: [-3, 2, -6], size: [4, 2, 0.2], color: red }
  - { position: [0, 5, 4], size: [30, 10, 0.3], color: blue, body: fixed }
  - { name: bench, position: [2.5, 0.4, -5], size: [1.5, 0.8, 1.5], color: magenta, behaviours: seat }`)
  const page = await openWorld(await newVisitor({ hasTouch: true, deviceScaleFactor: 2 }), host.ready.url)
  await standAt(page, [0, 0, 0])
  // The camera would stand 8 m back, and see nothing but the wall.
  const board = await settledPatchOf(page, 'red')
  expect((await patchOf(page, 'blue')).pixels).toBe(0)

  const painted = await watch(page, 'CanvasRenderingContext2D', 'fillText')
  const id = await page.evaluate(() => window.vorld.object('board')?.id)
  await host.call('set', { id, props: { text: MARKUP } })
  await expect.poll(async () => (await painted()).join('').replaceAll(' ', '')).toBe(MARKUP.replaceAll(' ', ''))
  const red = async (): Promise<number> => (await patchOf(page, 'red')).pixels
  await expect.poll(red).toBeLessThan(0.95 * board.pixels)
  await page.mouse.move(board.x, board.y)
  await expect.poll(() => page.textContent('#tip-text')).toBe(MARKUP)
  expect(await page.locator('body :is(img, b, script)').count()).toBe(0)

  // Out of the way, or the hint would cover the bench.
  await page.mouse.move(240, 4)
  // A slow page also blurs its picture, so the red must come back as the text goes.
  const written = (await settledPatchOf(page, 'red')).pixels
  await host.call('set', { id, props: { text: '' } })
  await expect.poll(red).toBeGreaterThan(1.05 * written)
  const bench = await settledPatchOf(page, 'magenta')
  await page.touchscreen.tap(bench.x, bench.y)
  await expect.poll(() => page.textContent('#prompt')).toContain('stand up')
  await page.keyboard.down('s')
  await expect.poll(() => page.evaluate(() => window.vorld.riding === null)).toBe(true)
  await expect.poll(async () => (await ownPosition(page))[2]).toBeGreaterThan(3)
  await expect.poll(() => page.evaluate(() => Math.abs(window.vorld.avatar.velocity[2]))).toBeLessThan(0.01)
  expect((await ownPosition(page))[2]).toBeLessThan(3.85)
})

test('an open page shows a revision, on its new land too', SLOW, async () => {
  const wall = (x: number) => ({ name: 'wall', position: [x, 1.5, -8], size: 2, color: 'magenta' })
  const host = await startWorld(` [${JSON.stringify(wall(-4))}]`)
  const page = await openWorld(await newVisitor(), host.ready.url)
  await standAt(page, [0, 0, 0])
  expect((await settledPatchOf(page, 'magenta')).x).toBeLessThan(220)
  const sunk = { position: [0, -2, -6], size: 3, color: 'blue' }
  await host.call('revise', { scene: { objects: [wall(4), sunk] } })
  await expect.poll(async () => (await patchOf(page, 'magenta')).x).toBeGreaterThan(260)
  expect((await patchOf(page, 'blue')).pixels).toBe(0)
  await host.call('revise', { scene: { land: 'glass', objects: [wall(4), sunk] } })
  await expect.poll(async () => (await patchOf(page, 'blue')).pixels).toBeGreaterThan(50)
})
