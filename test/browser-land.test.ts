// Shaping the land in real pages.
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { newVisitor, openWorld, ownPosition, patchOf, standAt } from './pages.js'
import { scratchFolder } from './processes.js'
import { startPeer } from './rpc-peer.js'
import { startPeer as startLibraryPeer } from '../src/testing/peers.js'

const LONG = { tags: 'long' }
const WIDE = { viewport: { width: 900, height: 480 } }
/** On the ground, a few metres beyond the rider, while Build is open. */
const AHEAD = [274, 262] as const

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click()
const groundAt = (page: Page, x: number, z: number) => page.evaluate(([x, z]) => window.vorld.groundAt(x, z), [x, z])
const magenta = async (page: Page) => (await patchOf(page, 'magenta')).pixels

/** Each whole metre around the origin. */
const survey = (page: Page) =>
  page.evaluate(() =>
    Array.from({ length: 61 * 61 }, (_, at) => {
      const [x, z] = [(at % 61) - 30, Math.floor(at / 61) - 40]
      return { x, z, y: window.vorld.groundAt(x, z), paint: window.vorld.paintAt(x, z) }
    }).filter(({ y, paint }) => y !== 0 || paint)
  )
const lowest = async (page: Page) => (await survey(page)).sort((a, b) => a.y - b.y).at(0) ?? { x: 0, y: 0, z: 0 }

test('one page digs a hollow, a ball rolls into it in another, and a third has it after a restart', LONG, async () => {
  const flags = ['--world', 'empty', '--data', scratchFolder(), '--keep', '--at', '0,0,20']
  const host = await startPeer(flags)
  const visitors = [await newVisitor(WIDE), await newVisitor({ hasWebGl: false })]
  const [ann, bo] = await Promise.all(visitors.map(visitor => openWorld(visitor, host.ready.url)))
  await Promise.all([standAt(ann, [0, 0, 0]), standAt(bo, [12, 0, -8])])
  await ann.keyboard.press('b')
  await press(ann, 'Lower')
  await ann.getByLabel('Brush').fill('6')
  await ann.mouse.move(...AHEAD)
  await ann.mouse.down()
  await expect.poll(async () => (await lowest(bo)).y).toBeLessThan(-2)
  await ann.mouse.up()
  const pit = await lowest(ann)
  expect(Math.hypot(pit.x, pit.z + 8)).toBeLessThan(8)

  const ballId = await bo.evaluate(async ({ x, z }) => {
    const position: [number, number, number] = [x + 4.5, window.vorld.groundAt(x + 4.5, z) + 0.7, z]
    return (await window.vorld.spawn({ shape: 'sphere', body: 'dynamic', position })).id
  }, pit)
  const ballFromBottom = async () => {
    const [x, y, z] = await bo.evaluate(id => window.vorld.object(id)!.position, ballId)
    return Math.hypot(x - pit.x, y - 0.5 - pit.y, z - pit.z)
  }
  await expect.poll(ballFromBottom).toBeLessThan(1.5)

  expect(await magenta(ann)).toBe(0)
  await ann.getByLabel('Paint for the land').fill('#ff00ff')
  await ann.mouse.click(...AHEAD)
  await expect.poll(() => magenta(ann)).toBeGreaterThan(500)
  const ground = await survey(ann)
  await expect.poll(() => survey(bo)).toEqual(ground)
  const painted = ground.find(({ paint }) => paint)!
  await expect.poll(async () => (await host.call('paintAt', { x: painted.x, z: painted.z })).result).toBe('#ff00ff')
  for (const visitor of visitors) await visitor.close()
  await host.stop('SIGINT')

  const cy = await openWorld(await newVisitor(WIDE), (await startPeer(flags)).ready.url)
  await standAt(cy, [0, 0, 0])
  await expect.poll(() => survey(cy)).toEqual(ground)
  await expect.poll(() => magenta(cy)).toBeGreaterThan(500)
})

test('keys and a finger use the brush, a rider goes with the ground, and refusals are said', LONG, async () => {
  const host = await startLibraryPeer({ name: 'Host', at: [0, 0, 20], world: { scene: { objects: [] } } })
  const page = await openWorld(await newVisitor({ ...WIDE, hasTouch: true }), host.url!, 'Ann')
  const heightSeen = () => host.look().peers[0]?.position[1]
  await standAt(page, [0, 0, 0])
  for (const [by, height] of [
    [9, 9],
    [-12, -3],
    [3, 0]
  ]) {
    await host.sculpt({ position: [0, 0, 0], radius: 8, by })
    await expect.poll(async () => (await ownPosition(page))[1]).toBeCloseTo(height)
    await expect.poll(heightSeen).toBeCloseTo(height, 0)
  }

  await page.keyboard.press('b')
  await expect.poll(() => page.isEnabled('#brush-raise')).toBe(true)
  for (const key of ['l', '[']) await page.keyboard.press(key)
  expect(await page.textContent('#brush-width')).toBe('6 m')
  await page.keyboard.down('x')
  await expect.poll(() => host.groundAt(0, -5)).toBeGreaterThan(1)
  await page.keyboard.up('x')
  const hill = await groundAt(page, 0, -5)
  await page.keyboard.press('Control+z')
  await expect.poll(() => host.groundAt(0, -5)).toBe(0)
  await press(page, 'Redo')
  await expect.poll(() => host.groundAt(0, -5)).toBe(hill)

  await press(page, 'Paint')
  await page.touchscreen.tap(...AHEAD)
  await expect.poll(async () => (await survey(page)).some(({ paint }) => paint)).toBe(true)

  await host.claimHome({ position: [0, 0, -5] })
  const refusal = async () => (await page.touchscreen.tap(...AHEAD), page.textContent('#log'))
  await expect.poll(refusal).toMatch(/The land is not changed: .*home/)
  await host.revise({ scene: { sculpting: false, objects: [] } })
  await expect.poll(() => page.isVisible('#brush')).toBe(false)
})
