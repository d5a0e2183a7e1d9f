// Writes a file that only its owner can read, so that even a power cut leaves the old one or the new one, whole.
import { open, rename, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { ignore } from '../timeout.js'

export async function replace(file: string, content: string | Uint8Array): Promise<void> {
  const name = `${file}.new`
  // A draft that is there already may have another mode, or be a link to elsewhere.
  await rm(name, { force: true })
  const draft = await open(name, 'wx', 0o600)
  try {
    await draft.writeFile(content)
    await draft.sync()
    await draft.close()
    await rename(name, file)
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
