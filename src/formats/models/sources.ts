// Finds the files that a model refers to, by whatever path its maker's machine had for them.
import { shown } from '../../api/checks.js'
import { checkLimit, MAX_INPUT_BYTES } from './limits.js'
import type { ModelFiles } from '../files/folder.js'

const partsOf = (path: string): string[] =>
  path
    .normalize()
    .toLowerCase()
    .split(/[/\\]+/)
    .filter(part => part !== '' && part !== '.')

export function baseName(path: string): string {
  return path.split(/[/\\]/).at(-1)!
}

/** With `%20` and the like spelt out. Exporters also leave a bare `%` in a name. */
export function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri)
  } catch {
    return uri
  }
}

export class Sources {
  readonly notes = new Set<string>()
  private bytes = 0

  constructor(
    private readonly files: ModelFiles,
    readonly main: string
  ) {}

  async readMain(): Promise<Uint8Array> {
    return this.counted(await this.files.read(this.main))
  }

  /** The file whose path ends most like the reference, in any letter case. A URL is only a name here. */
  async read(reference: string): Promise<Uint8Array | undefined> {
    const wanted = [...partsOf(this.main).slice(0, -1), ...partsOf(reference)].reverse()
    let [best, bestScore]: [string | undefined, number] = [undefined, 0]
    for (const name of this.files.names) {
      const parts = partsOf(name).reverse()
      const differsAt = parts.findIndex((part, at) => part !== wanted[at])
      const score = differsAt < 0 ? parts.length + 0.5 : differsAt
      if (score >= 1 && score > bestScore) [best, bestScore] = [name, score]
    }
    return best === undefined ? undefined : this.counted(await this.files.read(best))
  }

  noteMissing(what: string, reference: string): undefined {
    this.notes.add(`The ${what} ${shown(baseName(reference))} is missing; it belongs beside the model.`)
  }

  private counted(bytes: Uint8Array): Uint8Array {
    checkLimit((this.bytes += bytes.length), MAX_INPUT_BYTES, 'bytes')
    return bytes
  }
}
