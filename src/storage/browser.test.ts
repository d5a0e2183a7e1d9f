// A browser's store, over stand-ins for the browser's storage. src/platform/web/platform.test.ts has the real ones.
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createDefinition } from '../identity/definition.js'
import { personFrom } from '../identity/keys.js'
import { webPlatform } from '../platform/web/platform.js'
import { encodeIdentity, importInto } from './identity.js'
import { openLocalStore, readLocalPerson } from './browser.js'

vi.mock('./indexeddb.js', () => ({ noteTemporaryDatabase() {}, openIndexedDisk: async () => ({ isLasting: true }) }))

const seed = new Uint8Array(32)
const items = new Map<string, string>()
const locks = { request: async (_name: string, _options: object, hold: (lock: object) => unknown) => hold({}) }

beforeEach(() => {
  items.clear()
  const storage = {
    getItem: (name: string) => items.get(name) ?? null,
    setItem: (name: string, text: string) => items.set(name, text),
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
