// Node's store: a folder that is sound whenever its process is killed.
import { mkdir, readFile, rm } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { equalBytes } from '../../overlay/index.js'
import { VorldError } from '../api/errors.js'
import { personFrom, personOf } from '../identity/keys.js'
import { ignore } from '../async/signals.js'
import { storageError } from './disk.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import type { Replacement } from './identity.js'
import { openLevelDisk } from './leveldb.js'
import { lockFolder } from './lock.js'
import { replace } from './replace.js'
import {
  diskName,
  keepingOnly,
  newSecrets,
  NOTHING_KEPT,
  withChanges,
  type Kept,
  type Secrets,
  type Store
} from './store.js'

const KEYS_FILE = 'keys.json'
const STATE_FILE = 'state.json'
/** The keys of a folder that has found its original running. */
const COPY_FILE = 'copy.json'
/** Holds the id of a person whom this folder has made, until they have entered a world. */
const NEW_FILE = 'new-person.txt'

const idOf = (seed: Uint8Array): string => personOf(personFrom(seed).key)
const explainFor =
  (folder: string) =>
  (cause: unknown): never => {
    throw storageError(`The data folder ${folder}`, cause)
  }

export async function openFolder(path: string): Promise<Store> {
  const folder = resolve(path)
  const explain = explainFor(folder)
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(explain)
  const unlock = await lockFolder(folder).catch(explain)
  const { secrets, kept, copy } = await load(folder).catch(async (error: unknown) => {
    await unlock()
    return explain(error)
  })

  let own = copy ?? secrets
  // The database of slot 0 may be a voter's, so a copy never goes back to it.
  const lowestSlot = (): number => (own === secrets ? 0 : 1)
  let slot = lowestSlot()
  let latest = kept
  let writing = Promise.resolve()
  return {
    get secrets() {
      return own
    },
    get slot() {
      return slot
    },
    isLasting: true,
    ...keepingOnly(kept),
    folder,
    async moveToFreeSlot(isFree, isCopy) {
      if (isCopy) own = { ...newSecrets(), person: secrets.person }
      slot = lowestSlot()
      while (!isFree(slot)) slot++
      if (isCopy) await replace(join(folder, COPY_FILE), encodeSecrets(own)).catch(explain)
    },
    keep(changes) {
      latest = { ...NOTHING_KEPT, ...withChanges(latest, changes) }
      const write = async (): Promise<void> => {
        if (changes.world) await rm(join(folder, NEW_FILE), { force: true })
        await replace(join(folder, STATE_FILE), encodeKept(latest))
      }
      const written = writing.then(write).catch(explain)
      writing = written.catch(ignore)
      return written
    },
    wasExposed: worldId => kept.world?.world.id === worldId && Boolean(kept.isExposed),
    async openDisk(worldId) {
      const further = slot === 0 ? '' : `.${slot}-${idOf(own.peer).slice(0, 8)}`
      const isHome = slot === 0 && (await readIfThere(join(folder, NEW_FILE)).catch(explain)) === idOf(own.person)
      return { ...(await openLevelDisk(join(folder, 'worlds', diskName(worldId, own.person) + further))), isHome }
    },
    close: () => writing.then(unlock).catch(ignore)
  }
}

/** Takes no lock, so the folder's peer may be running. */
export async function readFolderPerson(path: string): Promise<Uint8Array | undefined> {
  const file = resolve(path, KEYS_FILE)
  const keys = await readIfThere(file).catch(explainFor(resolve(path)))
  return keys === undefined ? undefined : decodeSecrets(keys, file).person
}

export async function writeFolderPerson(path: string, person: Uint8Array, decide: Replacement): Promise<void> {
  const [folder, file] = [resolve(path), resolve(path, KEYS_FILE)]
  const explain = explainFor(folder)
  const write = async (): Promise<void> => {
    const keys = await readIfThere(file)
    if (keys !== undefined) {
      const former = decide(() => decodeSecrets(keys, file).person)
      if (former === undefined) return
      await replace(join(folder, `keys-${former}.json`), keys)
    }
    await replace(file, encodeSecrets({ ...newSecrets(), person }))
  }
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(explain)
  const unlock = await lockFolder(folder).catch(explain)
  await write().finally(unlock).catch(explain)
}

async function load(folder: string): Promise<{ secrets: Secrets; kept: Kept; copy?: Secrets }> {
  const [keysFile, stateFile] = [join(folder, KEYS_FILE), join(folder, STATE_FILE)]
  const [keys, state] = await Promise.all([readIfThere(keysFile), readIfThere(stateFile)])
  const kept = state === undefined ? NOTHING_KEPT : decodeKept(state, stateFile)
  if (keys !== undefined) {
    const secrets = decodeSecrets(keys, keysFile)
    return { secrets, kept, copy: await loadCopy(join(folder, COPY_FILE), secrets.person) }
  }
  if (state !== undefined) {
    throw new VorldError('data-damaged', `The data folder ${folder} has lost ${KEYS_FILE}; restore it or start afresh.`)
  }
  const secrets = newSecrets()
  await replace(join(folder, NEW_FILE), idOf(secrets.person))
  await replace(keysFile, encodeSecrets(secrets))
  return { secrets, kept }
}

/** It does not count for a person who was imported since. */
async function loadCopy(file: string, person: Uint8Array): Promise<Secrets | undefined> {
  const text = await readIfThere(file)
  const copy = text === undefined ? undefined : decodeSecrets(text, file)
  return copy && equalBytes(copy.person, person) ? copy : undefined
}

function readIfThere(file: string): Promise<string | undefined> {
  return readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined
    throw error
  })
}
