// Models, building and trade in real pages.
import { readFileSync } from 'node:fs'
import { unzipSync } from 'fflate'
import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { importModel } from '../src/index.js'
import { entered, newVisitor, openWorld, patchOf, settledPatchOf, standAt } from './pages.js'
import { startPeer } from './rpc-peer.js'

const SLOW = { timeout: 180_000 }
const WORLD = ['--world', 'empty', '--name', 'Host', '--at', '0,0,20']
const PYRAMID = {
  'pyramid.obj':
    'mtllib paint.mtl\nusemtl blue\nv -3 0 -3\nv 3 0 -3\nv 3 0 3\nv -3 0 3\nv 0 5 0\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n',
  'paint.mtl': 'newmtl blue\nKd 0 0 1\nnewmtl unused\n'
}

function drop(page: Page, files: Record<string, string>): Promise<void> {
  return page.evaluate(given => {
    const dataTransfer = new DataTransfer()
    for (const [name, text] of Object.entries(given)) dataTransfer.items.add(new File([text], name))
    document.getElementById('view')?.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
  }, files)
}

async function saved(page: Page, button: string): Promise<Uint8Array> {
  const [download] = await Promise.all([page.waitForEvent('download'), page.click(button)])
  return new Uint8Array(readFileSync(await download.path()))
}

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click()

test('a dropped model appears in a second page, and in a third after both have closed', { tags: 'long' }, async () => {
  const host = await startPeer(WORLD)
  const [ann, bo] = await Promise.all([0, 1].map(async () => openWorld(await newVisitor(), host.ready.url)))
  await Promise.all([standAt(ann, [0, 0, 0]), standAt(bo, [2, 0, 3])])
  const blue = async (page: Page) => (await patchOf(page, 'blue')).pixels
  expect(await blue(bo)).toBe(0)

  await drop(ann, { 'notes.txt': 'no model' })
  await expect.poll(() => ann.textContent('#log')).toContain('Not imported: "notes.txt" is not glTF')
  await drop(ann, PYRAMID)
  await expect.poll(() => blue(bo)).toBeGreaterThan(1000)
  await expect.poll(() => ann.textContent('#log')).toContain('pyramid is stored with the world')
  expect(await importModel({ 'a.glb': await saved(ann, '#save-glb') })).toMatchObject({ triangles: 4, size: [6, 5, 6] })
  expect(Object.keys(unzipSync(await saved(ann, '#save-fragment')))).toEqual(['scene.yaml', 'model-1.glb'])
  await Promise.all([ann.close(), bo.close()])

  const cy = await openWorld(await newVisitor(), host.ready.url)
  await standAt(cy, [2, 0, 3])
  await expect.poll(() => blue(cy)).toBeGreaterThan(1000)
})

test('the gizmo moves a box, and each step is undone, a deletion too', SLOW, async () => {
  const host = await startPeer(WORLD)
  const page = await openWorld(await newVisitor({ viewport: { width: 900, height: 480 } }), host.ready.url)
  const seen = async () => (await host.call<{ objects: object[] }>('look')).result.objects
  await standAt(page, [0, 0, 0])
  await page.keyboard.press('b')
  await press(page, 'box')
  await expect.poll(seen).toMatchObject([{ position: [0, 0.5, -4] }])
  await page.getByLabel('Place x').fill('-3')
  await page.keyboard.press('Enter')
  await page.fill('#colour', '#ff00ff')
  await expect.poll(seen).toMatchObject([{ position: [-3, 0.5, -4], props: { color: '#ff00ff' } }])

  // The handle that points along x is the only red in the picture. Its middle is under other handles, so take its tip.
  const { right, y } = await settledPatchOf(page, 'red')
  const x = right - 4
  await page.mouse.move(x, y)
  await page.mouse.down()
  await page.mouse.move(x - 80, y, { steps: 2 })
  await page.mouse.up()
  await expect.poll(seen).toMatchObject([{ position: [expect.toSatisfy(part => part < -4), 0.5, -4] }])

  await press(page, 'Delete')
  await expect.poll(seen).toEqual([])
  for (let step = 0; step < 3; step++) await page.keyboard.press('Control+z')
  await expect.poll(seen).toMatchObject([{ position: [-3, 0.5, -4], props: { color: '#e9c46a' } }])
  await page.keyboard.press('Control+Shift+z')
  await expect.poll(seen).toMatchObject([{ props: { color: '#ff00ff' } }])
})

test('two pages trade; the trade, a home and a look survive a reload', SLOW, async () => {
  const host = await startPeer(WORLD)
  const roomy = { hasWebGl: false, viewport: { width: 900, height: 700 } }
  const [ann, bo] = await Promise.all(
    ['Ann', 'Bo'].map(async name => openWorld(await newVisitor(roomy), host.ready.url, name))
  )
  const things = (page: Page) => page.locator('#inventory bdi').allTextContents()
  for (const [page, piece] of [
    [ann, 'cone'],
    [bo, 'sphere']
  ] as const) {
    await press(page, 'Build')
    await press(page, piece)
    await press(page, 'Take')
    await press(page, 'Things')
    await expect.poll(() => things(page)).toEqual([piece])
  }

  await ann.selectOption('#partner', { label: 'Bo' })
  await press(ann, 'Trade')
  await expect.poll(() => bo.textContent('#offers')).toContain('Ann would swap cone')
  await press(bo, 'Offer it')
  await expect.poll(() => ann.textContent('#offers')).toContain('Bo offers the thing “sphere” for the thing “cone”.')
  await press(ann, 'Accept')
  await expect.poll(() => things(ann)).toEqual(['sphere'])
  await expect.poll(() => things(bo)).toEqual(['cone'])

  await ann.evaluate(() => window.vorld.teleport([500, 0, 500]))
  await press(ann, 'Claim this plot')
  await expect.poll(() => ann.textContent('#home-text')).toContain('guests: 0')
  await press(ann, 'You')
  await ann.selectOption('#hat', 'Halo')
  await ann.fill('#hue', '123')
  await Promise.all(
    [ann, bo].map(page =>
      page
        .reload()
        .then(() => entered(page))
        .then(() => press(page, 'Things'))
    )
  )
  await expect.poll(() => things(ann)).toEqual(['sphere'])
  await expect.poll(() => things(bo)).toEqual(['cone'])
  await expect
    .poll(async () => (await host.look()).find(({ name }) => name === 'Ann')?.outfit)
    .toMatch(/^hue=123&.*hat=4/)
  await press(ann, 'Go home')
  await expect.poll(() => ann.evaluate(() => window.vorld.avatar.position[0])).toBeGreaterThan(450)
})
