// A browser's store, in localStorage. All tabs share it, so each takes a seat and runs on a peer key of its own.
import { VorldError } from '../errors.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import { takeSeat } from './seat.js'
import { newSecrets, type Kept, type Store } from './store.js'

export async function openLocalStore(name: string): Promise<Store> {
  const prefix = `vorld:${name}`
  const [keysItem, stateItem] = [`${prefix}:keys`, `${prefix}:state`]
  const explain = (cause: unknown): never => {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('data-unusable', 'The browser refuses to store data for this page.', { cause })
  }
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
      close: async () => seat.release()
    }
  } catch (error) {
    return explain(error)
  }
}
