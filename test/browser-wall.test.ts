// A page leads, and others show its view as the screens of a wall.
import { decode } from 'fast-png'
import type { BrowserContext, Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { Vector3 } from '../src/api/types.js'
import { distance, entered, namesInView, newVisitor, openWorld, ownPosition, patchOf, say } from './pages.js'
import { startPeer } from './rpc-peer.js'

const LONG = { tags: ['long'] }
const TILE = { width: 160, height: 120 }

const notice = async (screen: Page) =>
  (await screen.isVisible('#screen-notice')) ? screen.innerText('#screen-notice') : ''
const says = (screen: Page, text: string) => expect.poll(() => notice(screen)).toContain(text)
const follows = (screen: Page) => expect.poll(() => notice(screen)).toBe('')
const shows = (screen: Page, colour: 'red' | 'blue' | 'magenta') =>
  expect.poll(async () => (await patchOf(screen, colour)).pixels).toBeGreaterThan(0)

async function startWall(leader: Page, fields: Record<string, string> = {}): Promise<string[]> {
  for (const id of ['network-open', 'wall-open', 'wall-toggle']) await leader.click(`#${id}`)
  for (const [label, value] of Object.entries(fields)) await leader.getByLabel(label, { exact: true }).fill(value)
  await leader.waitForSelector('#wall-links input')
  const links = await leader
    .locator('#wall-links input')
    .evaluateAll(all => all.map(one => (one as HTMLInputElement).value))
  await leader.click('#wall .close')
  await leader.keyboard.press('Escape')
  return links
}

async function openScreen(profile: BrowserContext, link: string, viewport = TILE): Promise<Page> {
  const screen = await profile.newPage()
  await screen.setViewportSize(viewport)
  await screen.goto(link)
  await screen.waitForSelector('body.screen')
  return screen
}

/** Stops all of the page's scripts, and returns a function that lets them go on. */
async function freeze(page: Page): Promise<() => Promise<void>> {
  const session = await page.context().newCDPSession(page)
  await session.send('Debugger.enable')
  await session.send('Debugger.pause')
  return () => session.detach()
}

/** A glowing floor under the leader, which every screen that looks down has in view. */
async function layFloor(leader: Page, color: string): Promise<void> {
  await leader.evaluate(async color => {
    const [x, , z] = window.vorld.avatar.position
    await window.vorld.object('floor')?.remove()
    await window.vorld.spawn({ name: 'floor', position: [x, 0, z], size: [40, 0.1, 40], props: { color, glow: true } })
  }, color)
}

test('a link that is wrong says what is wrong, and brings no avatar in', async () => {
  const host = await startPeer(['--world', 'empty'])
  const [profile, page] = [await newVisitor(), host.ready.url.split('#')[0]]
  const screen = await openScreen(profile, `${page}?wall=3x1&tile=4,1`)
  await says(screen, '"tile" must be a column and a row from 1,1 to 3,1, not "4,1".')
  await screen.goto(`${page}?cave=left#${host.ready.invite}`)
  await says(screen, 'Its "leader", after the "#", is missing or damaged.')
  expect(await screen.evaluate(() => 'vorld' in window)).toBe(false)
})

test(
  'three tiles show together what one wide screen shows: waves, riders, labels and moving things',
  LONG,
  async () => {
    const host = await startPeer(['--world', 'ocean', '--bots', '3', '--name', 'Host'])
    const profile = await newVisitor({ deviceScaleFactor: 1 })
    const leader = await openWorld(profile, host.ready.url)
    const links = await startWall(leader, { Distance: '0.7' })
    const screens: Page[] = []
    for (const link of links) screens.push(await openScreen(profile, link))
    const wide = links[0].replace('wall=3x1', 'wall=1x1&width=1.8')
    screens.push(await openScreen(profile, wide, { ...TILE, width: 3 * TILE.width }))
    for (const screen of screens) await follows(screen)
    // Slow frames lower the resolution, in the end to half.
    for (const screen of screens)
      await expect.poll(() => screen.evaluate(() => document.querySelector('canvas')!.height)).toBe(TILE.height / 2)
    await say(leader, 'These words lie across a seam')
    for (const screen of screens) await screen.evaluate(() => void (window.isWatched = true))
    await freeze(leader)
    for (const screen of screens) await says(screen, 'Waiting for the page that leads')

    const style = '#screen-notice { visibility: hidden } canvas { image-rendering: pixelated }'
    const pictures = await Promise.all(screens.map(async screen => decode(await screen.screenshot({ style }))))
    const whole = pictures.pop()!
    /** The share of a tile's pixels that differ from the wide picture's, from so far along it. */
    const unlike = ({ data, channels }: typeof whole, left: number): number => {
      let count = 0
      for (let at = 0; at < TILE.width * TILE.height; at++) {
        const there = Math.floor(at / TILE.width) * whole.width + left + (at % TILE.width)
        count += Number(
          [0, 1, 2].some(part => Math.abs(data[channels * at + part] - whole.data[channels * there + part]) > 8)
        )
      }
      return count / (TILE.width * TILE.height)
    }
    for (const [column, tile] of pictures.entries()) expect(unlike(tile, column * TILE.width)).toBeLessThan(0.01)
    expect(unlike(pictures[1], TILE.width + 2)).toBeGreaterThan(0.05)
  }
)

// The second is plain HTTP, as between machines, where there are no locks.
test.for(['127.0.0.1', 'wall.test'])(
  'at %s, screens follow unseen through stalls, jumps and reloads',
  LONG,
  async name => {
    const host = await startPeer(['--world', 'empty', '--name', 'Host', '--private'])
    const profile = await newVisitor()
    const leader = await openWorld(profile, host.ready.url.replace('127.0.0.1', name))
    const links = await startWall(leader)
    const [tab, far] = [await openScreen(profile, links[0]), await openScreen(await newVisitor(), links[1])]
    await layFloor(leader, 'red')
    for (const screen of [tab, far]) await shows(screen, 'red')
    expect(await namesInView(leader)).toEqual(['Host'])
    expect([await tab.isVisible('#hud'), await notice(tab)]).toEqual([false, ''])
    const persons = await Promise.all([leader, tab].map(page => page.evaluate(() => window.vorld.id.split('.')[0])))
    expect(persons[1]).not.toBe(persons[0])

    const thaw = await freeze(tab)
    const away: Vector3 = [3000, 0, -2000]
    await leader.evaluate(place => window.vorld.teleport(place), away)
    await layFloor(leader, 'blue')
    await shows(far, 'blue')
    await thaw()
    await shows(tab, 'blue')
    for (const screen of [tab, far])
      await expect.poll(async () => distance(await ownPosition(screen), away)).toBeLessThan(5)
    await leader.evaluate(([x, , z]) => window.vorld.sculpt({ position: [x + 40, 0, z], radius: 8, by: 3 }), away)
    await expect.poll(() => far.evaluate(([x, , z]) => window.vorld.groundAt(x + 40, z), away)).toBeCloseTo(3, 0)
    // From outside a room, nobody sees who is in it.
    await leader.evaluate(position => window.vorld.spawn({ position, size: [50, 30, 50], container: true }), away)
    await layFloor(leader, 'blue')
    await far.reload()
    await shows(far, 'blue')

    await leader.goto('about:blank')
    for (const screen of [tab, far]) await says(screen, 'Waiting for the page that leads')
    await leader.goBack()
    await entered(leader)
    for (const screen of [tab, far]) await follows(screen)

    // A headless browser hides no tab, so this does what hiding does.
    await leader.evaluate(() => {
      Object.defineProperty(document, 'hidden', { value: true })
      window.requestAnimationFrame = () => 0
      document.dispatchEvent(new Event('visibilitychange'))
    })
    await layFloor(leader, 'magenta')
    for (const screen of [tab, far]) await shows(screen, 'magenta')
  }
)

test('only those with the key follow, until the wall is stopped; also where there are no teleports', LONG, async () => {
  const host = await startPeer(['--world', 'empty', '--no-teleports', '--aoi', '20'])
  const profile = await newVisitor()
  const leader = await openWorld(profile, host.ready.url)
  const [link] = await startWall(leader)
  const key = /key=(\w+)/.exec(link)![1]
  const stranger = await openScreen(profile, link.replace(key, '0'.repeat(key.length)))
  await says(stranger, 'It has stopped this wall, or made new links.')

  // The leader itself checks the key too, and only then the version.
  const id = await leader.evaluate(() => window.vorld.id)
  await expect.poll(() => namesInView(stranger)).toHaveLength(2)
  const firstAnswered = await stranger.evaluate(
    ({ id, keys }) =>
      new Promise(resolve => {
        window.vorld.on('message', ({ data }) => resolve(JSON.parse(data as string)))
        for (const key of keys)
          window.vorld.send(JSON.stringify({ page: 1, kind: 'wall-call', call: key, key, version: '0', sdp: '' }), {
            to: id
          })
      }),
    { id, keys: ['wrong', key] }
  )
  expect(firstAnswered).toMatchObject({ kind: 'wall-refusal', call: key, reason: 'version' })
  await stranger.close()

  const start = await ownPosition(leader)
  await leader.keyboard.down('KeyW')
  await expect.poll(async () => distance(await ownPosition(leader), start)).toBeGreaterThan(120)
  await leader.keyboard.up('KeyW')
  const screen = await openScreen(profile, link)
  for (const button of ['network-open', 'wall-open']) await leader.click(`#${button}`)
  await expect.poll(() => leader.innerText('#wall-status')).toContain('Screens that follow: 1.')
  await leader.click('#wall .close')

  const second = await openWorld(profile, host.ready.url)
  for (const button of ['network-open', 'wall-open']) await second.click(`#${button}`)
  await expect.poll(() => second.innerText('#wall-status')).toBe('Another tab of this browser leads the wall.')
  await second.click('#wall-toggle')
  await expect.poll(() => second.innerText('#wall-status')).toContain('Screens that follow: 1.')
  await second.click('#wall-toggle')
  await says(screen, 'It has stopped this wall, or made new links.')
})
