import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import type { Stats } from '../../api/types.js'
import { exportIdentity } from '../../index.js'
import { enterIn, startChromium } from '../../testing/chromium.js'
import { eventually, heard, namesSeenBy, scratchFolder, startPeer } from '../../testing/peers.js'

const statsOf = (page: Page): Promise<Stats> => page.evaluate(() => peer.stats())
const openConnections = (page: Page): Promise<number> =>
  page.evaluate(() => made.filter(each => each.deref()?.connectionState === 'connected').length)

test(
  'with the Node peer gone, tabs signal for each other, send poses unreliably and free what they close',
  { tags: 'long' },
  async () => {
    const host = await startPeer()
    const open = await startChromium('http://127.0.0.1')
    const pages = [await open(), await open(), await open()]
    for (const page of pages) await enterIn(page, { invite: host.invite })
    await eventually(async () => {
      for (const page of pages) expect((await statsOf(page)).transports.webrtc).toBeGreaterThanOrEqual(2)
    })
    await host.leave()
    const expectTriangle = (): Promise<void> =>
      eventually(async () => {
        for (const page of pages) {
          const { seen, transports } = await statsOf(page)
          expect([seen, transports, await openConnections(page)]).toEqual([2, { webrtc: 2 }, 2])
        }
      }, 30_000)
    await expectTriangle()

    // Only the third tab can bring two together again. The second connection to close has signalled for the first's successor.
    const [page] = pages
    for (let closed = 0; closed < 2; closed++) {
      const before = await page.evaluate(() => {
        made
          .find(each => each.deref()?.connectionState === 'connected')
          ?.deref()
          ?.close()
        return made.length
      })
      await eventually(async () => expect(await page.evaluate(() => made.length)).toBeGreaterThan(before))
      await expectTriangle()
    }

    await eventually(async () => {
      await page.evaluate(() =>
        peer.move({ position: peer.avatar.position, velocity: [Math.random() * 3, 0, 0], animation: 9 })
      )
      expect((await statsOf(page)).unreliableFramesSent).toBeGreaterThan(0)
      for (const other of pages.slice(1)) {
        expect(await other.evaluate(() => peer.look().peers.map(({ animation }) => animation))).toContain(9)
      }
    })
    const uncollected = async (): Promise<string[]> => {
      await page.requestGC()
      return page.evaluate(() => made.flatMap(each => each.deref()?.connectionState ?? []))
    }
    await expect.poll(uncollected, { interval: 1000 }).toEqual(['connected', 'connected'])
  }
)

test('tabs are slots of one person, a reload keeps its id, and the store follows an invite to another world', async () => {
  const [host, other] = [await startPeer(), await startPeer()]
  const open = await startChromium('http://127.0.0.1')
  const [first, second] = [await open(), await open()]
  const options = { invite: host.invite, data: 'test' }
  const id = await enterIn(first, { ...options, name: 'first' })
  expect(await enterIn(second, { ...options, name: 'second' })).toBe(`${id}.1`)
  await eventually(() => expect(namesSeenBy(host)).toEqual(['first', 'second']))

  await second.reload()
  await eventually(() => expect(namesSeenBy(host)).toEqual(['first']))
  expect(await enterIn(second, { data: 'test', name: 'back' })).toBe(`${id}.1`)
  await eventually(() => expect(namesSeenBy(host)).toEqual(['back', 'first']))
  await first.reload()
  expect(await enterIn(first, { invite: other.invite, data: 'test' })).toBe(id)
})

test('a page on plain HTTP, with no Web Crypto and no Web Locks, joins, chats and keeps its id', async () => {
  const host = await startPeer()
  const page = await (await startChromium('http://plain.test'))()
  expect(await page.evaluate(() => [crypto.subtle, navigator.locks])).toEqual([undefined, undefined])
  const id = await enterIn(page, { invite: host.invite, data: 'test', name: 'plain' })
  const chats = heard(host, 'chat')
  await eventually(async () => expect([namesSeenBy(host), (await statsOf(page)).seen]).toEqual([['plain'], 1]))
  await page.evaluate(() => peer.chat('hello'))
  await eventually(() => expect(chats).toEqual([{ from: { id, name: 'plain' }, text: 'hello' }]))
  await page.reload()
  expect(await enterIn(page, { invite: host.invite, data: 'test' })).toBe(id)
})

test('a page on HTTPS joins by WebRTC-direct, and a later Node peer links to it', async () => {
  const host = await startPeer()
  const page = await (await startChromium('https://127.0.0.1'))()
  await enterIn(page, { invite: host.invite, name: 'secure' })
  const later = await startPeer({ invite: await page.evaluate(() => peer.invite) })
  await eventually(async () => {
    for (const each of [host, later]) each.move({ position: each.avatar.position, velocity: [Math.random() * 3, 0, 0] })
    expect(host.stats().transports).toEqual({ tcp: 1, 'webrtc-direct': 1 })
    expect(Math.min(host.stats().unreliableFramesSent, later.stats().unreliableFramesSent)).toBeGreaterThan(0)
    expect(await page.evaluate(() => peer.look().peers.filter(({ velocity }) => velocity[0] > 0).length)).toBe(2)
  })
})

test('pages on plain HTTP gossip and run physics, and a hidden one hands its behaviours over', async () => {
  const host = await startPeer()
  const open = await startChromium('http://plain.test')
  const [near, far] = [await open(), await open()]
  await enterIn(near, { invite: host.invite, at: [10, 0, 0] })
  await enterIn(far, { invite: host.invite, at: [30, 0, 0] })
  await eventually(async () => expect((await statsOf(far)).transports.webrtc).toBeGreaterThan(0))
  await host.leave()
  await near.evaluate(async () => {
    await peer.spawn({ name: 'box', position: [10, 3, 3], body: 'dynamic' })
    await peer.spawn({ name: 'fan', position: [10, 3, -3], behaviours: [{ type: 'spinner' }] })
  })
  await eventually(async () => expect(await far.evaluate(() => peer.object('box')?.position[1])).toBeCloseTo(0.5, 1))
  await eventually(async () => {
    await near.evaluate(() => peer.object('box')?.set({ props: { at: performance.now() } }))
    expect((await statsOf(far)).objects).toMatchObject({ running: 0, byGossip: expect.toSatisfy(count => count > 0) })
  })

  // Headless Chromium never hides a page.
  await near.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true })
    document.dispatchEvent(new Event('visibilitychange'))
  })
  await eventually(async () => {
    expect((await statsOf(near)).objects.running).toBe(0)
    expect((await statsOf(far)).objects.running).toBeGreaterThan(0)
  })
}, 120_000)

test('a page whose person runs in Node takes the next slot, and each sees the other', async () => {
  const data = await scratchFolder()
  const host = await startPeer({ data, name: 'host' })
  const page = await (await startChromium('https://127.0.0.1'))()
  await page.evaluate(identity => library.importIdentity('test', identity), await exportIdentity(data))
  expect(await enterIn(page, { invite: host.invite, data: 'test' })).toBe(`${host.id}.1`)
  await eventually(async () => {
    expect(host.look().peers.map(({ id }) => id)).toEqual([`${host.id}.1`])
    expect(await page.evaluate(() => peer.look().peers.map(({ id }) => id))).toEqual([host.id])
  })
})

test('a page enters a private world as a person from Node, and alone after a reload still has what it made', async () => {
  const home = await scratchFolder()
  const [host, person] = [await startPeer({ world: { private: true } }), await startPeer({ data: home })]
  const page = await (await startChromium('https://127.0.0.1'))()
  await page.evaluate(identity => library.importIdentity('test', identity), await exportIdentity(home))
  expect(await enterIn(page, { invite: host.invite, data: 'test' })).toBe(person.id)
  await page.evaluate(async to => {
    await peer.spawn({ name: 'kept' })
    await (await peer.spawn({ name: 'gift' })).give(to)
  }, host.id)
  await eventually(() => expect(host.object('gift')?.owner).toBe(host.id))
  await host.leave()

  await page.reload()
  expect(await enterIn(page, { data: 'test' })).toBe(person.id)
  await eventually(async () => expect(await page.evaluate(() => peer.object('kept')?.owner)).toBe(person.id))
})

test('a page founds worlds from a name, a text, an object and files, and the same call reopens or revises each', async () => {
  const page = await (await startChromium('http://127.0.0.1'))()
  const enterEach = (): Promise<string[][]> =>
    page.evaluate(async () => {
      const files = { 'yard.yaml': new TextEncoder().encode('objects: [{ name: well }]') }
      const found = []
      for (const scene of ['snow', 'objects: [{ name: gate }]', { objects: [{ name: 'pond' }] }, files]) {
        const peer = await library.enterWorld({ world: { scene }, data: 'test' })
        found.push([peer.world.scene, peer.look().objects[0].name!, peer.world.id])
        await peer.leave()
      }
      return found
    })
  const founded = await enterEach()
  expect(founded.map(([scene]) => scene)).toEqual(['snow', 'scene', 'scene', 'yard'])
  expect(founded.slice(1).map(([, name]) => name)).toEqual(['gate', 'pond', 'well'])
  await page.reload()
  expect(await enterEach()).toEqual(founded)
  const revised = await page.evaluate(async () => {
    const peer = await library.enterWorld({ world: { scene: 'objects: [{ name: gate, size: 2 }]' }, data: 'test' })
    await peer.revise({ scene: { objects: [{ name: 'gate', size: 3 }] } })
    await peer.leave()
    return [peer.world.id, (await library.enterWorld({ data: 'test' })).object('gate')!.size]
  })
  expect(revised).toEqual([founded[1][2], [3, 3, 3]])
})

test('what a behaviour wrote just before a reload is there after it', async () => {
  const page = await (await startChromium('http://127.0.0.1'))()
  const scene = { objects: [{ name: 'board', behaviours: 'counter' }] }
  await enterIn(page, { world: { scene }, data: 'test' })
  for (const count of [1, 2, 3]) {
    await Promise.all([
      page.waitForEvent('load'),
      page.evaluate(async () => {
        await peer.object('board')!.tell('add', 1)
        location.reload()
      })
    ])
    await enterIn(page, { data: 'test' })
    expect(await page.evaluate(() => peer.object('board')!.props.count)).toBe(count)
  }
})

test('every write to IndexedDB is strict, so it is synced before it is reported', async () => {
  const page = await (await startChromium('http://127.0.0.1'))()
  const durabilities = await page.evaluate(async () => {
    const begun: IDBTransaction[] = []
    const begin = Reflect.get(IDBDatabase.prototype, 'transaction')
    IDBDatabase.prototype.transaction = function (...args) {
      return begun[begun.push(begin.apply(this, args)) - 1]
    }
    await (await library.enterWorld({ data: 'test' })).spawn({})
    return begun.filter(({ mode }) => mode === 'readwrite').map(({ durability }) => durability)
  })
  expect(new Set(durabilities)).toEqual(new Set(['strict']))
})
