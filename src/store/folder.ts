// Node's store: a folder that is sound whenever its process is killed.
import { mkdir, open, readFile, rename } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { VorldError } from '../errors.js'
import { ignore } from '../timeout.js'
import { decodeKept, decodeSecrets, encodeKept, encodeSecrets } from './format.js'
import { lockFolder } from './lock.js'
import { newSecrets, type Kept, type Secrets, type Store } from './store.js'

const KEYS_FILE = 'keys.json'
const STATE_FILE = 'state.json'

export async function openFolder(path: string): Promise<Store> {
  const folder = resolve(path)
  const explain = (cause: unknown): never => {
    if (cause instanceof VorldError) throw cause
    const why = cause instanceof Error ? cause.message : String(cause)
    throw new VorldError('data-unusable', `The data folder ${folder} cannot be used (${why}).`, { cause })
  }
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
    kept,
    folder,
    keep(changes) {
      latest = { ...latest, ...changes }
      const written = writing.then(() => replace(join(folder, STATE_FILE), encodeKept(latest))).catch(explain)
      writing = written.catch(ignore)
      return written
    },
    close: () => writing.then(unlock).catch(ignore)
  }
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

/** Leaves the old text or the new one, even after a power cut. */
async function replace(file: string, text: string): Promise<void> {
  const draft = await open(`${file}.new`, 'w', 0o600)
  try {
    await draft.writeFile(text)
    await draft.sync()
  } finally {
    await draft.close()
  }
  await rename(`${file}.new`, file)
  // Windows cannot sync a directory.
  const directory = await open(dirname(file), 'r').catch(ignore)
  await directory?.sync().catch(ignore)
  await directory?.close()
}
