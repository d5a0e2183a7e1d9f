// A browser's disk, in IndexedDB.
import { Level } from 'level'
import { makeDurable } from '../net/patches/browser-level.js'
import { createDisk, ENCODINGS, storageError, type Database, type OpenDisk } from './disk.js'

/** Without Web Locks each new tab draws a new slot, and would leave one more database behind for ever. */
const MAX_TEMPORARY_DATABASES = 8

async function openIndexed(name: string): Promise<Database> {
  const database: Database = new Level(name, { ...ENCODINGS, prefix: '' })
  await database.open()
  makeDurable(database)
  return database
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
