import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { Unreadable, type Folder } from '../../formats/files/folder.js'
import { MAX_INPUT_BYTES } from '../../formats/models/limits.js'

/** Below a model's folder. */
const MAX_DEPTH = 3
const MAX_NAMES = 20_000

async function sizeOf(file: string): Promise<number> {
  const info = await stat(file).catch(unreadable)
  // A pipe or a device might never end.
  if (!info.isFile()) throw new Unreadable('NOT_A_FILE')
  return info.size
}

function unreadable(error: NodeJS.ErrnoException): never {
  throw new Unreadable(error.code ?? error.message)
}

/** Nearest first, and neither hidden files nor links: a stranger's model must not reach what is not beside it. */
async function namesIn(root: string): Promise<string[]> {
  const [names, folders]: string[][] = [[], ['']]
  for (const folder of folders) {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith('.')) continue
      if (entry.isFile()) names.push(folder + entry.name)
      if (entry.isDirectory() && folder.split('/').length <= MAX_DEPTH) folders.push(`${folder}${entry.name}/`)
    }
    if (names.length + folders.length > MAX_NAMES) break
  }
  return names
}

export const diskFolder: Folder = {
  beside: (file, relative) => join(dirname(file), relative),
  identify: file => realpath(file).catch(() => file),
  read: async (file, maxBytes) => ((await sizeOf(file)) > maxBytes ? undefined : readFile(file).catch(unreadable)),

  async around(file) {
    await sizeOf(file)
    const read = async (name: string): Promise<Uint8Array> => {
      const bytes = await diskFolder.read(join(dirname(file), name), MAX_INPUT_BYTES).catch(({ code }: Unreadable) => {
        throw new VorldError('bad-model', `${shown(name)} cannot be read (${code}).`)
      })
      if (!bytes) throw new VorldError('too-large', `${shown(name)} has over ${MAX_INPUT_BYTES >> 20} MiB.`)
      return bytes
    }
    return { main: basename(file), files: { names: await namesIn(dirname(file)), read } }
  }
}
