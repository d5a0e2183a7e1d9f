// Node's store: a folder that is sound whenever its process is killed.
import { mkdir, readFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { VorldError } from '../errors.js'
import { ignore } from '../timeout.js'
import { storageError } from './disk.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import type { Succession } from './identity.js'
import { openLevelDisk } from './leveldb.js'
import { lockFolder } from './lock.js'
import { replace } from './replace.js'
import { diskName, newSecrets, type Kept, type Secrets, type Store } from './store.js'

const KEYS_FILE = 'keys.json'
const STATE_FILE = 'state.json'

const explaining =
  (folder: string) =>
  (cause: unknown): never => {
    throw storageError(`The data folder ${folder}`, cause)
  }

export async function openFolder(path: string): Promise<Store> {
  const folder = resolve(path)
  const explain = explaining(folder)
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(explain)
  const unlock = await lockFolder(folder).catch(explain)
  const { secrets, kept } = await load(folder).catch(async (error: unknown) => {
    await unlock()
    return explain(error)
  })

  let latest = kept
  let writing = Promise.resolve()
  return {
    secrets,
    seat: 0,
    isLasting: true,
    kept,
    folder,
    keep(changes) {
      latest = { ...latest, ...changes }
      const written = writing.then(() => replace(join(folder, STATE_FILE), encodeKept(latest))).catch(explain)
      writing = written.catch(ignore)
      return written
    },
    wasExposed: worldId => kept.world?.world.id === worldId && Boolean(kept.isExposed),
    openDisk: worldId => openLevelDisk(join(folder, 'worlds', diskName(worldId, secrets.person))),
    close: () => writing.then(unlock).catch(ignore)
  }
}

/** Takes no lock, so the folder's peer may be running. */
export async function readFolderPerson(path: string): Promise<Uint8Array | undefined> {
  const file = resolve(path, KEYS_FILE)
  const keys = await readIfThere(file).catch(explaining(resolve(path)))
  return keys === undefined ? undefined : decodeSecrets(keys, file).person
}

export async function writeFolderPerson(path: string, person: Uint8Array, succeed: Succession): Promise<void> {
  const [folder, file] = [resolve(path), resolve(path, KEYS_FILE)]
  const explain = explaining(folder)
  const write = async (): Promise<void> => {
    const keys = await readIfThere(file)
    if (keys !== undefined) {
      const former = succeed(() => decodeSecrets(keys, file).person)
      if (former === undefined) return
      await replace(join(folder, `keys-${former}.json`), keys)
    }
    await replace(file, encodeSecrets({ ...newSecrets(), person }))
  }
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(explain)
  const unlock = await lockFolder(folder).catch(explain)
  await write().finally(unlock).catch(explain)
}

async function load(folder: string): Promise<{ secrets: Secrets; kept: Kept }> {
  const [keysFile, stateFile] = [join(folder, KEYS_FILE), join(folder, STATE_FILE)]
  const [keys, state] = await Promise.all([readIfThere(keysFile), readIfThere(stateFile)])
  const kept = state === undefined ? { contacts: [] } : decodeKept(state, stateFile)
  if (keys !== undefined) return { secrets: decodeSecrets(keys, keysFile), kept }
  if (state !== undefined) {
    throw new VorldError('data-damaged', `The data folder ${folder} has lost ${KEYS_FILE}; restore it or start afresh.`)
  }
  const secrets = newSecrets()
  await replace(keysFile, encodeSecrets(secrets))
  return { secrets, kept }
}

function readIfThere(file: string): Promise<string | undefined> {
  return readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined
    throw error
  })
}
