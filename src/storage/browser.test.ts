// A browser's store, over stand-ins for the browser's storage. src/platform/web/platform.test.ts has the real ones.
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createDefinition, type Definition } from '../identity/definition.js'
import { personFrom } from '../identity/keys.js'
import { webPlatform } from '../platform/web/platform.js'
import { encodeKept } from './format.js'
import { MAX_KEPT_WORLDS } from './limits.js'
import { encodeIdentity, importInto } from './identity.js'
import { openLocalStore, readLocalPerson } from './browser.js'

vi.mock('./indexeddb.js', () => ({ noteTemporaryDatabase() {}, openIndexedDisk: async () => ({ isLasting: true }) }))

const seed = new Uint8Array(32)
const items = new Map<string, string>()
let room = Infinity
const locks = { request: async (_name: string, _options: object, hold: (lock: object) => unknown) => hold({}) }

beforeEach(() => {
  items.clear()
  room = Infinity
  const storage = {
    getItem: (name: string) => items.get(name) ?? null,
    setItem(name: string, text: string) {
      if ([...new Map(items).set(name, text).values()].join('').length > room)
        throw new DOMException('', 'QuotaExceededError')
      items.set(name, text)
    },
    removeItem: (name: string) => items.delete(name)
  }
  const globals = { localStorage: storage, sessionStorage: storage, navigator: { locks }, addEventListener() {} }
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value)
})
afterEach(() => void vi.unstubAllGlobals())

test('a database counts as lasting only where Web Locks let a later tab find it', async () => {
  const isLasting = async (): Promise<boolean[]> => {
    const store = await openLocalStore('test')
    return [store.isLasting, (await store.openDisk('world')).isLasting]
  }
  expect(await isLasting()).toEqual([true, true])
  vi.stubGlobal('navigator', {})
  expect(await isLasting()).toEqual([false, false])
})

test.each([{ locks }, {}])(
  'a database says that it outlasts the peer key, which is new at each load',
  async navigator => {
    vi.stubGlobal('navigator', navigator)
    const store = await openLocalStore('test')
    expect((await store.openDisk('world')).outlastsKey).toBe(true)
  }
)

test('exposure is remembered for its own world, and for no other', async () => {
  const worlds = [30, 40].map(aoi => createDefinition(personFrom(seed), { aoi }))
  const exposures = async (): Promise<boolean[]> => {
    const store = await openLocalStore('test')
    return worlds.map(({ world }) => store.wasExposed(world.id))
  }
  for (const [index, world] of worlds.entries()) {
    await (await openLocalStore('test')).keep({ world, isExposed: index === 0 })
    expect(await exposures()).toEqual([true, false])
  }
})

test('damaged keys are set aside for a backup', async () => {
  items.set('vorld:test:keys', '{')
  await importInto(webPlatform, 'test', encodeIdentity(seed), { replace: true })
  expect(await readLocalPerson('test')).toEqual(seed)
  expect([...items]).toContainEqual([expect.stringMatching(/^vorld:test:keys:damaged-/), '{'])
})

const newWorld = (founder: Uint8Array = seed): Definition => createDefinition(personFrom(founder), {})
const idOf = ({ world }: Definition): string => world.id
const contactsOf = (byte: number) => [{ key: new Uint8Array(32).fill(byte), addresses: [] }]
const enter = async (world: Definition): Promise<void> => (await openLocalStore('test')).keep({ world })

test('tabs in different worlds never mix their records, and those in one world add to it', async () => {
  const [first, second] = [newWorld(), newWorld()]
  const one = await openLocalStore('test')
  await one.keep({ world: first, secret: seed })
  const [two, three] = [await openLocalStore('test'), await openLocalStore('test')]
  await three.keep({ world: first, quota: 7 })
  await two.keep({ isExposed: true, contacts: contactsOf(2) })
  await two.keep({ world: second })
  await one.keep({ contacts: contactsOf(1) })

  const store = await openLocalStore('test')
  expect(store.keptOf(idOf(first))).toEqual({ world: first, secret: seed, quota: 7, contacts: contactsOf(1) })
  expect(store.kept).toEqual({ world: second, isExposed: true, contacts: contactsOf(2) })
  expect([store.wasExposed(idOf(first)), store.keptOf('other')]).toEqual([false, { contacts: [] }])
})

test("past the limit, or with no room, the oldest world goes that is not this person's own", async () => {
  const own = newWorld((await openLocalStore('test')).secrets.person)
  const visited = Array.from({ length: MAX_KEPT_WORLDS + 1 }, () => newWorld())
  for (const world of [own, ...visited.slice(0, -1)]) await enter(world)
  const remembered = async (): Promise<Definition[]> => {
    const store = await openLocalStore('test')
    return [own, ...visited].flatMap(world => store.keptOf(idOf(world)).world ?? [])
  }
  expect(await remembered()).toEqual([own, ...visited.slice(1, -1)])
  room = [...items.values()].join('').length
  await enter(visited.at(-1)!)
  expect(await remembered()).toEqual([own, ...visited.slice(2)])
})

test("an earlier version's state opens with no room for a copy, and outlasts another world", async () => {
  const kept = { world: newWorld(), secret: seed, contacts: contactsOf(1) }
  await openLocalStore('test')
  items.set('vorld:test:state', encodeKept(kept))
  room = [...items.values()].join('').length + 100
  expect((await openLocalStore('test')).kept).toEqual(kept)
  room = Infinity
  await enter(newWorld())
  expect((await openLocalStore('test')).keptOf(idOf(kept.world))).toEqual(kept)
})
