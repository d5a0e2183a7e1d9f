// A browser's disk, in IndexedDB.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { openDB } from 'idb'
import { createDisk, storageError, type Database, type OpenDisk } from './disk.js'

/** Without Web Locks each new tab draws a new slot, and would leave one more database behind for ever. */
const MAX_TEMPORARY_DATABASES = 8

/** One store, named like its database, with binary keys. */
async function openIndexed(name: string): Promise<Database> {
  const database = await openDB(name, 1, { upgrade: empty => void empty.createObjectStore(name) })
  return {
    async read() {
      const { store, done } = database.transaction(name)
      const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll(), done])
      const decoder = new TextDecoder()
      return keys.map((key, index) => [decoder.decode(key as ArrayBuffer), values[index] as Uint8Array])
    },
    async write(changes) {
      // By default Chromium reports a write before it has synced.
      const transaction = database.transaction(name, 'readwrite', { durability: 'strict' })
      const { store, done } = transaction
      const requests = [...changes].map(([key, value]) =>
        value ? store.put(value, utf8ToBytes(key)) : store.delete(utf8ToBytes(key))
      )
      // Otherwise it would wait for the page, which may be closing.
      transaction.commit()
      await Promise.all([...requests, done])
    },
    close: async () => database.close()
  }
}

export function openIndexedDisk(name: string): Promise<OpenDisk> {
  return createDisk(() => openIndexed(name), `"${name}"`).catch((error: unknown) => {
    throw storageError(`The browser's database "${name}"`, error)
  })
}

/** Notes under `item` that a random slot uses `name`, and deletes the oldest such; the browser waits until it is closed. */
export function noteTemporaryDatabase(item: string, name: string): void {
  const earlier = (localStorage.getItem(item) ?? '').split('\n').filter(other => other !== '' && other !== name)
  const names = [name, ...earlier]
  for (const old of names.splice(MAX_TEMPORARY_DATABASES)) indexedDB.deleteDatabase(old)
  localStorage.setItem(item, names.join('\n'))
}
