// A browser's store, in localStorage. All tabs share it, so each takes a slot and runs on a peer key of its own.
import { VorldError } from '../api/errors.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import type { Replacement } from './identity.js'
import { noteTemporaryDatabase, openIndexedDisk } from './indexeddb.js'
import { MAX_SLOTS, takeSlot } from './slots.js'
import { diskName, newSecrets, type Kept, type Store } from './store.js'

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
  const [keysItem, stateItem] = [keysItemOf(name), `${prefix}:state`]
  // The state is of the last world alone, but each world's database stays, with the addresses in it.
  const exposedItem = (worldId: string): string => `${prefix}:exposed:${worldId}`
  return explained(async () => {
    const keys = localStorage.getItem(keysItem) ?? encodeSecrets(newSecrets())
    const person = personIn(keys, keysItem)
    const state = localStorage.getItem(stateItem)
    const kept: Kept = state === null ? { contacts: [] } : decodeKept(state, `the browser's item "${stateItem}"`)
    localStorage.setItem(keysItem, keys)
    let slot = await takeSlot(prefix)
    // A random slot outlasts a reload, but ends with its tab, so others must not count on its disk.
    const isLasting = slot.number < MAX_SLOTS
    let latest = kept
    return {
      secrets: { ...newSecrets(), person },
      get slot() {
        return slot.number
      },
      isLasting,
      kept,
      async moveToFreeSlot(isFree) {
        const former = slot
        slot = await takeSlot(prefix, isFree)
        former.release()
      },
      keep(changes) {
        latest = { ...latest, ...changes }
        return explained(() => {
          if (latest.world && latest.isExposed) localStorage.setItem(exposedItem(latest.world.world.id), 'true')
          localStorage.setItem(stateItem, encodeKept(latest))
        })
      },
      wasExposed: worldId => localStorage.getItem(exposedItem(worldId)) !== null,
      async openDisk(worldId) {
        const database = `${prefix}:${slot.number}:${diskName(worldId, person)}`
        if (isLasting) return openIndexedDisk(database)
        noteTemporaryDatabase(`${prefix}:databases`, database)
        return { ...(await openIndexedDisk(database)), isLasting }
      },
      close: async () => slot.release()
    }
  })
}
