// A browser's store, in localStorage. All tabs share it, so each takes a seat and runs on a peer key of its own.
import { VorldError } from '../api/errors.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import type { Succession } from './identity.js'
import { notePassingDatabase, openIndexedDisk } from './indexeddb.js'
import { MAX_SEATS, takeSeat } from './slots.js'
import { diskName, newSecrets, type Kept, type Store } from './store.js'

const keysItemOf = (name: string): string => `vorld:${name}:keys`

function explain(cause: unknown): never {
  if (cause instanceof VorldError) throw cause
  throw new VorldError('data-unusable', 'The browser refuses to store data for this page.', { cause })
}

const personIn = (keys: string, item: string): Uint8Array => decodeSecrets(keys, `the browser's item "${item}"`).person

export async function readLocalPerson(name: string): Promise<Uint8Array | undefined> {
  try {
    const keys = localStorage.getItem(keysItemOf(name))
    return keys === null ? undefined : personIn(keys, keysItemOf(name))
  } catch (error) {
    return explain(error)
  }
}

/** Peers that are running stay who they were. */
export async function writeLocalPerson(name: string, person: Uint8Array, succeed: Succession): Promise<void> {
  const item = keysItemOf(name)
  try {
    const keys = localStorage.getItem(item)
    if (keys !== null) {
      const former = succeed(() => personIn(keys, item))
      if (former === undefined) return
      localStorage.setItem(`${item}:${former}`, keys)
    }
    localStorage.setItem(item, encodeSecrets({ ...newSecrets(), person }))
  } catch (error) {
    explain(error)
  }
}

export async function openLocalStore(name: string): Promise<Store> {
  const prefix = `vorld:${name}`
  const [keysItem, stateItem] = [keysItemOf(name), `${prefix}:state`]
  // The state is of the last world alone, but each world's database stays, with the addresses in it.
  const exposedItem = (worldId: string): string => `${prefix}:exposed:${worldId}`
  try {
    const keys = localStorage.getItem(keysItem) ?? encodeSecrets(newSecrets())
    const person = personIn(keys, keysItem)
    const state = localStorage.getItem(stateItem)
    const kept: Kept = state === null ? { contacts: [] } : decodeKept(state, `the browser's item "${stateItem}"`)
    localStorage.setItem(keysItem, keys)
    let seat = await takeSeat(prefix)
    // A drawn seat outlasts a reload, but ends with its tab, so others must not count on its disk.
    const isLasting = seat.number < MAX_SEATS
    let latest = kept
    return {
      secrets: { ...newSecrets(), person },
      get seat() {
        return seat.number
      },
      isLasting,
      kept,
      async reseat(isFree) {
        const former = seat
        seat = await takeSeat(prefix, isFree)
        former.release()
      },
      async keep(changes) {
        latest = { ...latest, ...changes }
        try {
          if (latest.world && latest.isExposed) localStorage.setItem(exposedItem(latest.world.world.id), 'true')
          localStorage.setItem(stateItem, encodeKept(latest))
        } catch (error) {
          explain(error)
        }
      },
      wasExposed: worldId => localStorage.getItem(exposedItem(worldId)) !== null,
      async openDisk(worldId) {
        const database = `${prefix}:${seat.number}:${diskName(worldId, person)}`
        if (isLasting) return openIndexedDisk(database)
        notePassingDatabase(`${prefix}:databases`, database)
        return { ...(await openIndexedDisk(database)), isLasting }
      },
      close: async () => seat.release()
    }
  } catch (error) {
    return explain(error)
  }
}
