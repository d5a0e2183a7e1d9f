// Writes a file, by default for its owner alone, so that even a power cut leaves the old one or the new one, whole.
import { randomBytes } from 'node:crypto'
import { open, readlink, realpath, rename, rm, stat } from 'node:fs/promises'
import { dirname, isAbsolute, sep } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { VorldError } from '../api/errors.js'
import { ignore } from '../async/signals.js'

/** On Windows, a virus scanner or an indexer holds a file for a moment after it was written. */
const HELD_CODES = ['EPERM', 'EACCES', 'EBUSY']
const HELD_PAUSES_MS = [10, 30, 100, 300, 1000, 2000, 3000]

/** For a file in a data folder. Its draft has a fixed name, so crashes leave one at most. */
export async function replace(file: string, content: string | Uint8Array): Promise<void> {
  // A draft that is there already may have another mode, or be a link to elsewhere.
  await onceFree(() => rm(`${file}.new`, { force: true }))
  await writeThrough(`${file}.new`, file, content)
}

/** For a path that the user named, beside which any other file may be the user's too. */
export async function replaceNamed(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const file = await regularFile(path)
  await writeThrough(`${file}.${randomBytes(6).toString('hex')}.new`, file, content, mode)
}

/** Where `path` leads through any links: to a regular file, or to none yet. */
export async function regularFile(path: string): Promise<string> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error)
  )
  if (found?.isFile()) return realpath(path)
  if (found) throw new VorldError('bad-option', `${path} is not a regular file; name another.`)
  const link = await readlink(path).catch(ignore)
  // Not `resolve`, which would undo a `..` without regard to links.
  return link ? regularFile(isAbsolute(link) ? link : dirname(path) + sep + link) : path
}

async function onceFree(change: () => Promise<void>): Promise<void> {
  for (const pauseMs of process.platform === 'win32' ? HELD_PAUSES_MS : []) {
    try {
      return await change()
    } catch (error) {
      if (!HELD_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error
      await sleep(pauseMs)
    }
  }
  return change()
}

async function writeThrough(name: string, file: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const draft = await open(name, 'wx', mode)
  try {
    await draft.writeFile(content)
    await draft.sync()
    await draft.close()
    await onceFree(() => rename(name, file))
  } catch (error) {
    await draft.close().catch(ignore)
    await rm(name, { force: true }).catch(ignore)
    throw error
  }
  // Windows cannot sync a directory.
  const directory = await open(dirname(file), 'r').catch(ignore)
  await directory?.sync().catch(ignore)
  await directory?.close()
}
