// A browser's store, in localStorage. All tabs share it, so each takes a slot and runs on a peer key of its own.
import { VorldError } from '../api/errors.js'
import { personFrom, personOf } from '../identity/keys.js'
import { BrowserWorlds } from './browser-worlds.js'
import { decodeSecrets, encodeSecrets } from './format.js'
import type { Replacement } from './identity.js'
import { MAX_SLOTS, takeSlot } from './slots.js'
import { diskName, newSecrets, NOTHING_KEPT, withChanges, type Kept, type Store } from './store.js'

const keysItemOf = (name: string): string => `vorld:${name}:keys`

/** Runs `work`, which uses the browser's storage. */
async function explained<T>(work: () => T | Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (cause) {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('data-unusable', 'The browser refuses to store data for this page.', { cause })
  }
}

const personIn = (keys: string, item: string): Uint8Array => decodeSecrets(keys, `the browser's item "${item}"`).person

export function readLocalPerson(name: string): Promise<Uint8Array | undefined> {
  return explained(() => {
    const keys = localStorage.getItem(keysItemOf(name))
    return keys === null ? undefined : personIn(keys, keysItemOf(name))
  })
}

/** Peers that are running stay who they were. */
export function writeLocalPerson(name: string, person: Uint8Array, decide: Replacement): Promise<void> {
  const item = keysItemOf(name)
  return explained(() => {
    const keys = localStorage.getItem(item)
    if (keys !== null) {
      const former = decide(() => personIn(keys, item))
      if (former === undefined) return
      localStorage.setItem(`${item}:${former}`, keys)
    }
    localStorage.setItem(item, encodeSecrets({ ...newSecrets(), person }))
  })
}

export function openLocalStore(name: string): Promise<Store> {
  const prefix = `vorld:${name}`
  const keysItem = keysItemOf(name)
  // A world's state may be forgotten, but its database stays, with the addresses in it.
  const exposedItem = (worldId: string): string => `${prefix}:exposed:${worldId}`
  return explained(async () => {
    const present = localStorage.getItem(keysItem)
    const keys = present ?? encodeSecrets(newSecrets())
    const person = personIn(keys, keysItem)
    const personId = personOf(personFrom(person).key)
    const madeItem = `${prefix}:made`
    const isMadeHere = (): boolean => localStorage.getItem(madeItem) === personId
    const worlds = new BrowserWorlds(prefix, personId)
    worlds.migrate()
    const [kept, worldIds] = [worlds.last(), worlds.ids()]
    if (present === null) localStorage.setItem(madeItem, personId)
    localStorage.setItem(keysItem, keys)
    let slot = await takeSlot(prefix)
    // A random slot outlasts a reload, but ends with its tab, so others must not count on its disk.
    const isLasting = slot.number < MAX_SLOTS
    let latest: Partial<Kept> = {}
    return {
      secrets: { ...newSecrets(), person },
      get slot() {
        return slot.number
      },
      isLasting,
      kept,
      worldIds,
      keptOf: worldId => worlds.read(worldId) ?? NOTHING_KEPT,
      async moveToFreeSlot(isFree) {
        const former = slot
        slot = await takeSlot(prefix, isFree)
        former.release()
      },
      keep(changes) {
        latest = withChanges(latest, changes)
        return explained(() => {
          if (!latest.world) return
          const { id } = latest.world.world
          if (latest.isExposed) localStorage.setItem(exposedItem(id), 'true')
          const isEntering = changes.world !== undefined
          if (isEntering && slot.number === 0 && isMadeHere()) worlds.noteHome(id)
          // Another tab in this world may have changed other fields meanwhile.
          const merged = { ...NOTHING_KEPT, ...latest, ...worlds.read(id), ...(isEntering ? latest : changes) }
          worlds.write(id, merged, isEntering)
        })
      },
      wasExposed: worldId => localStorage.getItem(exposedItem(worldId)) !== null,
      async openDisk(worldId) {
        const { noteTemporaryDatabase, openIndexedDisk } = await import('./indexeddb.js')
        const database = `${prefix}:${slot.number}:${diskName(worldId, person)}`
        const isHome = slot.number === 0 && isMadeHere() && !worlds.hadHome(worldId)
        if (isLasting) return { ...(await openIndexedDisk(database)), isHome, outlastsKey: true }
        noteTemporaryDatabase(`${prefix}:databases`, database)
        return { ...(await openIndexedDisk(database)), isLasting, outlastsKey: true }
      },
      close: async () => slot.release()
    }
  })
}
