// Where scenes and models are read from: a disk, or files that a caller holds.
import type { Files } from '../../api/types.js'
import { refuse } from '../../api/checks.js'

/** The files around a model. It can refer to nothing else. */
export interface ModelFiles {
  /** Paths with forward slashes. */
  readonly names: readonly string[]
  read(name: string): Promise<Uint8Array>
}

export interface Folder {
  /** `relative` has forward slashes. */
  beside(file: string, relative: string): string
  /** The same for all paths to one file. */
  identify(file: string): Promise<string>
  /** Undefined if it is larger. Rejects with `Unreadable`. */
  read(file: string, maxBytes: number): Promise<Uint8Array | undefined>
  /** A model's file, and those that it may refer to. Their `read` rejects with a `VorldError`. */
  around(file: string): Promise<{ files: ModelFiles; main: string }>
}

export class Unreadable extends Error {
  /** `ENOENT`, `NOT_A_FILE`, or another code of the system's. */
  constructor(readonly code: string) {
    super(code)
  }
}

function plain(path: string): string {
  const parts: string[] = []
  for (const part of path.split(/[/\\]/)) {
    if (part === '..') parts.pop()
    else if (part !== '' && part !== '.') parts.push(part)
  }
  return parts.join('/')
}

export function heldFolder(files: Files): Folder & { names: string[] } {
  const isSound =
    typeof files === 'object' && files !== null && Object.values(files).every(one => one instanceof Uint8Array)
  if (!isSound || files instanceof Uint8Array) refuse('The files', 'an object of paths and Uint8Arrays', files)
  const byPath = new Map(Object.entries(files).map(([path, bytes]) => [plain(path), bytes]))
  const names = [...byPath.keys()]
  const bytesOf = (file: string): Uint8Array => {
    // Files that are dropped one by one have lost their folders.
    const bytes = byPath.get(file) ?? byPath.get(file.split('/').at(-1)!)
    if (!bytes) throw new Unreadable('ENOENT')
    return bytes
  }
  return {
    names,
    beside: (file, relative) => plain(`${file}/../${relative}`),
    identify: async file => file,
    read: async (file, maxBytes) => (bytesOf(file).length > maxBytes ? undefined : bytesOf(file)),
    async around(main) {
      bytesOf(main)
      return { main, files: { names, read: async name => bytesOf(name) } }
    }
  }
}
