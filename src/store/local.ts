// A browser's store, in localStorage. All tabs share it, so each takes a seat and runs on a peer key of its own.
import { VorldError } from '../errors.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import type { Succession } from './identity.js'
import { notePassingDatabase, openIndexedDisk } from './indexed.js'
import { MAX_SEATS, takeSeat } from './seat.js'
import { diskName, newSecrets, type Kept, type Store } from './store.js'

const keysItemOf = (name: string): string => `vorld:${name}:keys`

function explain(cause: unknown): never {
  if (cause instanceof VorldError) throw cause
  throw new VorldError('data-unusable', 'The browser refuses to store data for this page.', { cause })
}

export async function readLocalPerson(name: string): Promise<Uint8Array | undefined> {
  try {
    const keys = localStorage.getItem(keysItemOf(name))
    return keys === null ? undefined : decodeSecrets(keys, `the browser's item "${keysItemOf(name)}"`).person
  } catch (error) {
    return explain(error)
  }
}

/** Peers that are running stay who they were. */
export async function writeLocalPerson(name: string, person: Uint8Array, succeed: Succession): Promise<void> {
  const present = await readLocalPerson(name)
  const former = present && succeed(present)
  if (present && former === undefined) return
  const item = keysItemOf(name)
  try {
    if (present) localStorage.setItem(`${item}:${former}`, localStorage.getItem(item) ?? '')
    localStorage.setItem(item, encodeSecrets({ ...newSecrets(), person }))
  } catch (error) {
    explain(error)
  }
}

export async function openLocalStore(name: string): Promise<Store> {
  const prefix = `vorld:${name}`
  const [keysItem, stateItem] = [keysItemOf(name), `${prefix}:state`]
  try {
    const keys = localStorage.getItem(keysItem) ?? encodeSecrets(newSecrets())
    const { person } = decodeSecrets(keys, `the browser's item "${keysItem}"`)
    const state = localStorage.getItem(stateItem)
    const kept: Kept = state === null ? { contacts: [] } : decodeKept(state, `the browser's item "${stateItem}"`)
    localStorage.setItem(keysItem, keys)
    const seat = await takeSeat(prefix)
    let latest = kept
    return {
      secrets: { ...newSecrets(), person },
      seat: seat.number,
      kept,
      async keep(changes) {
        latest = { ...latest, ...changes }
        try {
          localStorage.setItem(stateItem, encodeKept(latest))
        } catch (error) {
          explain(error)
        }
      },
      async openDisk(worldId) {
        const database = `${prefix}:${seat.number}:${diskName(worldId, person)}`
        if (seat.number >= MAX_SEATS) notePassingDatabase(`${prefix}:databases`, database)
        return openIndexedDisk(database)
      },
      close: async () => seat.release()
    }
  } catch (error) {
    return explain(error)
  }
}
