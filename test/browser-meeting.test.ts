// Voice, the chairlift, the bots and the mission in real pages.
import { expect, test } from 'vitest'
import type { Vector3 } from '../src/api/types.js'
import { heard, tapLoudspeakers } from './loudspeakers.js'
import { distance, entered, newVisitor, openWorld, positionSeen, say, standAt } from './pages.js'
import { startPeer } from './rpc-peer.js'

const ROOMY = { viewport: { width: 900, height: 700 } }

test('a voice comes from its side, and not from far away, unpushed, muted or blocked', { tags: 'long' }, async () => {
  const host = await startPeer(['--name', 'Host'])
  const [speaker, listener] = await Promise.all(
    [0, 1].map(() => newVisitor({ hasWebGl: false, ...ROOMY, permissions: ['microphone', 'camera'] }))
  )
  await tapLoudspeakers(listener)
  const [ann, bo] = await Promise.all([
    openWorld(speaker, host.ready.url, 'Ann'),
    openWorld(listener, host.ready.url, 'Bo')
  ])
  const annAt = (x: number) => ann.evaluate(place => window.vorld.teleport([place, 0, 0]), x)
  await Promise.all([annAt(-4), standAt(bo, [0, 0, 0])])
  await Promise.all([ann, bo].map(page => page.click('#people-open')))
  const row = bo.getByRole('listitem').filter({ hasText: 'Ann' })

  await ann.selectOption('#microphone', 'open')
  await expect.poll(() => row.locator('.speaking').count()).toBe(1)
  await expect.poll(() => heard(bo)).toBe('left')
  await annAt(4)
  await expect.poll(() => heard(bo)).toBe('right')

  await ann.selectOption('#microphone', 'push')
  await expect.poll(() => row.locator('.speaking').count()).toBe(0)
  await ann.keyboard.down('v')
  await expect.poll(() => row.locator('.speaking').count()).toBe(1)

  await annAt(40)
  await expect.poll(() => heard(bo)).toBe('nothing')
  await annAt(4)
  await expect.poll(() => heard(bo)).toBe('right')
  await row.getByText('Mute').click()
  await expect.poll(() => heard(bo)).toBe('nothing')

  await host.call('subscribe', { events: ['chat'] })
  await say(ann, 'Unheard')
  await expect.poll(() => host.notifications('chat')).toHaveLength(1)
  await bo.selectOption('#microphone', 'open')
  const voices = async () => /Voices(.*)Frame/.exec((await bo.textContent('#figures')) ?? '')?.[1]
  await bo.click('#network-open')
  await expect.poll(voices).toBe('to 1, from 0')
  await bo.click('#people-open')
  await row.getByText('Block').click()
  await bo.click('#network-open')
  await expect.poll(voices).toBe('to 0, from 0')
  expect(await bo.textContent('#log')).not.toContain('Unheard')
})

test('a rider on the chairlift is seen on the chair, high over the slope', { tags: 'long' }, async () => {
  const host = await startPeer(['--world', 'snow', '--at', '0,0,-20'])
  const ann = await openWorld(await newVisitor({ deviceScaleFactor: 0.25 }), host.ready.url, 'Ann')
  const bo = await openWorld(await newVisitor({ deviceScaleFactor: 0.25 }), host.ready.url, 'Bo')
  // A seat drops a rider whose page has stalled for long, and she then takes the next chair.
  const board = () =>
    ann.evaluate(async () => {
      if (window.vorld.riding) return window.vorld.riding.id
      const [x, , z] = window.vorld.avatar.position
      if (Math.hypot(x - 15, z + 23) > 1) await window.vorld.teleport([15, 0, -23])
      const isBoarding = ([x, , z]: readonly number[]) => x > 13 && z > -27
      const chair = window.vorld
        .look()
        .objects.find(({ behaviours, worldPosition }) => behaviours.includes('seat') && isBoarding(worldPosition))
      await chair?.tell('sit')
      return undefined
    })

  const sighting = async () => {
    const chair = await board()
    if (chair === undefined) return 'not on a chair'
    const [rider, seat] = await bo.evaluate(
      id =>
        [
          window.vorld.look().peers.find(({ name }) => name === 'Ann')?.position,
          window.vorld.object(id)?.worldPosition
        ] as Vector3[],
      chair
    )
    const ground = await bo.evaluate(([x, , z]) => window.vorld.groundAt(x, z), rider)
    return { isOnChair: distance(rider, seat) < 1.5, isHigh: rider[1] - ground > 3 }
  }
  await expect.poll(sighting, { timeout: 90_000 }).toEqual({ isOnChair: true, isHigh: true })
  await ann.keyboard.press('w')
  const overGround = async () => {
    const [x, y, z] = await positionSeen(bo, 'Ann')
    return Math.abs(y - (await bo.evaluate(([x, z]) => window.vorld.groundAt(x, z), [x, z])))
  }
  await expect.poll(overGround).toBeLessThan(0.1)
})

test(
  'on a phone: the stick rides through a mission that lasts, the trader sells, and the guide leads',
  { tags: 'long' },
  async () => {
    const host = await startPeer(['--world', 'ocean', '--guide', '--trader'])
    const page = await openWorld(
      await newVisitor({ hasWebGl: false, viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true }),
      host.ready.url,
      'Ann'
    )
    const chat = async (text: string) => {
      await page.fill('#say', text)
      await page.keyboard.press('Enter')
    }
    await page.tap('#mission-play')
    await expect.poll(() => page.textContent('#mission-text')).toContain('Level 1 of 4')
    await standAt(page, [0, 0, -12])
    const way = () => page.locator('#mission-way').evaluate(({ style }) => parseFloat(style.rotate))
    await expect.poll(way).toBeCloseTo(0, 0)
    const { x, y, width } = (await page.locator('#stick').boundingBox())!
    await page.mouse.move(x + width / 2, y + 35)
    await page.mouse.down()
    await expect.poll(() => page.textContent('#mission-text')).toContain('Ring 2 of 3')
    await page.mouse.up()
    expect(await way()).toBeGreaterThan(0.5)
    for (const [gate, next] of [
      [[10, 0, -32], 'Ring 3 of 3'],
      [[0, 0, -44], 'Level 2 of 4']
    ] as const) {
      await page.evaluate(place => window.vorld.teleport([...place]), gate)
      await expect.poll(() => page.textContent('#mission-text')).toContain(next)
    }
    // The page shows the next level before the last is saved.
    await expect.poll(() => page.evaluate(() => window.vorld.saved('mission.1'))).toBe(true)

    await page.evaluate(() => window.vorld.teleport([0, 0, 3]))
    await expect.poll(async () => distance(await positionSeen(page, 'Trader (bot)'), [4, 0, -5])).toBeLessThan(1)
    await chat('Hello, trader')
    await expect.poll(() => page.textContent('#log')).toContain('Here are 10 shells')
    // A reply needs no name.
    await chat('a pearl')
    await expect.poll(() => page.textContent('#offers')).toContain('offers the thing “pearl” for 3 shells')
    await page.getByRole('button', { name: 'Accept' }).tap()
    await expect.poll(() => page.textContent('#purse')).toMatch(/^7 shells/)

    await expect.poll(async () => distance(await positionSeen(page, 'Guide (bot)'), [0, 0, 3])).toBeGreaterThan(7)
    await chat('guide')
    await expect.poll(() => page.textContent('#log')).toContain('Where to?')
    await chat('please bring me to the forum')
    await expect.poll(() => page.textContent('#log')).toContain('Follow me to the forum')
    await expect.poll(async () => (await positionSeen(page, 'Guide (bot)'))[2]).toBeLessThan(-9)
    await page.reload()
    await entered(page)
    await page.tap('#mission-play')
    await expect.poll(() => page.textContent('#mission-text')).toContain('Level 2 of 4')
  }
)
