// Node's disk. Opening LevelDB rewrites its files and throws away what it cannot read, so a copy is checked first.
import { copyFile, link, mkdir, open, readdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { VorldError } from '../api/errors.js'
import { ignore } from '../async/signals.js'
import { createDisk, damaged, readContents, storageError } from './disk.js'
import type { Contents, Database, OpenDisk } from './disk.js'

const DATA_FILE = /^\d+\.(log|ldb)$/
const INDEX_FILE = /^(CURRENT|MANIFEST-\d+)$/
const FIRST_MANIFEST = 'MANIFEST-000001'

/** LevelDB would open without it. Only a crash during creation, before any write, leaves a database with no log. */
function hasLostLog(files: string[]): boolean {
  const own = files.filter(name => DATA_FILE.test(name) || INDEX_FILE.test(name))
  const isUnfinished = own.includes(FIRST_MANIFEST) && own.every(name => name === FIRST_MANIFEST || name === 'CURRENT')
  return own.length > 0 && !isUnfinished && !own.some(name => name.endsWith('.log'))
}

/** Only a peer with a data folder needs its binary, which some systems lack. */
function loadLevel(): Promise<typeof import('level')> {
  return import('level').catch((cause: unknown) => {
    const lack = `A data folder needs LevelDB, which does not load on ${process.platform} ${process.arch}`
    const building =
      'build it with "npm install classic-level" and set CLASSIC_LEVEL_PREBUILD to that package\'s folder'
    const remedy = `use Node for x64, or ${building}, or run without a data folder`
    throw new VorldError('data-unusable', `${lack}; ${remedy}.`, { cause })
  })
}

/** On macOS LevelDB's `fsync` ends in the drive's cache. Node's sync of any file there empties that cache. */
async function flushDrive(folder: string): Promise<void> {
  const file = await open(join(folder, 'CURRENT'), 'r')
  await file.sync().finally(() => file.close())
}

async function openLevel(folder: string, createIfMissing: boolean): Promise<Database> {
  const { Level } = await loadLevel()
  const level = new Level<string, Uint8Array>(folder, { valueEncoding: 'view', createIfMissing })
  await level.open()
  return {
    read: () => level.iterator().all(),
    async write(changes) {
      // An array of operations costs several times as much.
      const batch = level.batch()
      for (const [key, value] of changes)
        if (value) batch.put(key, value)
        else batch.del(key)
      await batch.write({ sync: true })
      if (process.platform === 'darwin') await flushDrive(folder)
    },
    close: () => level.close()
  }
}

/** LevelDB changes no file that an earlier start wrote, so hard links make a copy at no cost. */
async function readCopy(folder: string, files: string[]): Promise<Contents> {
  const copy = `${folder}.check`
  const clear = (): Promise<void> => rm(copy, { recursive: true, force: true })
  let database: Database | undefined
  try {
    await clear()
    await mkdir(copy, { mode: 0o700 })
    for (const name of files.filter(name => DATA_FILE.test(name) || INDEX_FILE.test(name))) {
      const [from, to] = [join(folder, name), join(copy, name)]
      await link(from, to).catch(() => copyFile(from, to))
    }
    database = await openLevel(copy, false)
    const contents = await readContents(database, folder)
    // A log that a crash cut short gets no such line.
    const loss = /dropping \d+ bytes; Corruption.*/.exec(await readFile(join(copy, 'LOG'), 'latin1'))
    if (loss) throw damaged(folder, new Error(loss[0]))
    return contents
  } catch (error) {
    const failure = storageError(`The database ${folder}`, error)
    const isDamage =
      failure.code === 'data-unusable' && /Corruption|Invalid argument|No such file/.test(failure.message)
    throw isDamage ? damaged(folder, error) : failure
  } finally {
    await database?.close().catch(ignore)
    await clear().catch(ignore)
  }
}

export async function openLevelDisk(folder: string): Promise<OpenDisk> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 })
    const files = await readdir(folder)
    if (hasLostLog(files)) throw damaged(folder, new Error('its log is missing'))
    const contents = files.some(name => DATA_FILE.test(name)) ? await readCopy(folder, files) : undefined
    return await createDisk(() => openLevel(folder, true), folder, contents)
  } catch (error) {
    throw storageError(`The database ${folder}`, error)
  }
}
