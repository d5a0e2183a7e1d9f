// A browser's disk, in IndexedDB.
import { Level } from 'level'
import { createDisk, ENCODINGS, storageError, type Database, type OpenDisk } from './disk.js'

/** Without Web Locks each new tab draws a new seat, and would leave one more database behind for ever. */
const MAX_PASSING_DATABASES = 8

async function openIndexed(name: string): Promise<Database> {
  const database: Database = new Level(name, { ...ENCODINGS, prefix: '' })
  await database.open()
  // `level` has no option for it, and by default Chromium reports a write before it has synced.
  const { db } = database as unknown as { db: IDBDatabase }
  const begin = db.transaction.bind(db)
  db.transaction = (stores, mode) => begin(stores, mode, { durability: 'strict' })
  return database
}

export function openIndexedDisk(name: string): Promise<OpenDisk> {
  return createDisk(() => openIndexed(name), `"${name}"`).catch((error: unknown) => {
    throw storageError(`The browser's database "${name}"`, error)
  })
}

/** Notes under `item` that a drawn seat uses `name`, and deletes the oldest such; the browser waits until it is closed. */
export function notePassingDatabase(item: string, name: string): void {
  const earlier = (localStorage.getItem(item) ?? '').split('\n').filter(other => other !== '' && other !== name)
  const names = [name, ...earlier]
  for (const old of names.splice(MAX_PASSING_DATABASES)) indexedDB.deleteDatabase(old)
  localStorage.setItem(item, names.join('\n'))
}
