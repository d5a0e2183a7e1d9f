// Reads a scene's file and those that it includes.
import type { Folder, Unreadable } from '../files/folder.js'
import { decodeText } from '../text/text.js'
import type { Land } from '../../model/objects.js'
import { fit } from './fit.js'
import { MAX_FILE_BYTES, MAX_FILES } from './limits.js'
import { quoted, ring, type Mistakes, type Place } from './mistakes.js'
import { parseTree } from './parse.js'
import { FILE, FORMAT } from './schema.js'
import { respelt } from './suggest.js'
import { entriesOf, field, isBlank, itemsOf, jsonOf, textOf, type Tree } from './tree.js'

export interface Contents {
  gravity: number
  land?: Land
  sculpting?: boolean
  parts: Map<string, Tree>
  objects: Tree[]
}

export const EARTH_GRAVITY = 9.81

/** Throws at once if a file is missing or is not YAML: otherwise every name from it would be a further mistake. */
export async function readScene(folder: Folder, file: string, mistakes: Mistakes): Promise<Contents> {
  const reader = new Reader(folder, mistakes)
  await reader.read(file, { file, line: 1, column: 1 }, new Map())
  if (reader.isIncomplete) mistakes.throwIfAny()
  return reader.contents
}

class Reader {
  readonly contents: Contents = { gravity: EARTH_GRAVITY, parts: new Map(), objects: [] }
  isIncomplete = false
  private readonly seen = new Set<string>()
  private bytes = 0

  constructor(
    private readonly folder: Folder,
    private readonly mistakes: Mistakes
  ) {}

  /** `open` holds the files that led here: each real path, with the path as it is shown. */
  async read(file: string, asked: Place, open: ReadonlyMap<string, string>): Promise<void> {
    const real = await this.folder.identify(file)
    if (open.has(real)) {
      const files = [...open.values()].slice([...open.keys()].indexOf(real))
      return this.mistakes.add(asked, `These files include each other: ${ring(files)}. Remove this include.`)
    }
    if (this.seen.has(real)) return
    this.seen.add(real)
    if (this.seen.size > MAX_FILES) this.mistakes.stop(asked, `A scene has at most ${MAX_FILES} files. Join some.`)
    const text = await this.text(file, asked)
    const parsed = text === undefined ? undefined : parseTree(file, text, this.mistakes)
    if (!parsed) return void (this.isIncomplete = true)
    if (parsed.kind === 'list') {
      this.isIncomplete = true
      return this.mistakes.add(parsed.place, 'A scene must be keys and values. Write "objects:" above this list.')
    }
    this.checkVersion(parsed)
    const tree = fit(parsed, FILE, 'A scene', this.mistakes)
    for (const include of itemsOf(field(tree, 'include'))) {
      const path = pathBeside(this.folder, include, this.mistakes)
      if (path === undefined) this.isIncomplete = true
      else await this.read(path, include.place, new Map(open).set(real, file))
    }
    this.take(tree)
  }

  private take(tree: Tree | undefined): void {
    const gravity = field(tree, 'gravity')
    if (gravity) this.contents.gravity = jsonOf(gravity) as number
    const land = field(tree, 'land')
    if (land) this.contents.land = jsonOf(land) as Land
    const sculpting = field(tree, 'sculpting')
    if (sculpting) this.contents.sculpting = jsonOf(sculpting) as boolean
    for (const [name, { place, value }] of entriesOf(field(tree, 'parts'))) {
      const first = this.contents.parts.get(name)?.place
      if (first) this.mistakes.add(place, `${first.file}:${first.line} has a part ${quoted(name)} too. Rename one.`)
      else this.contents.parts.set(name, value)
    }
    for (const object of itemsOf(field(tree, 'objects'))) if (!isBlank(object)) this.contents.objects.push(object)
  }

  /** Before all else: a newer format's keys would each look like a mistake. */
  private checkVersion(tree: Tree): void {
    const version = field(tree, respelt('vorld', [...entriesOf(tree).keys()]) ?? 'vorld')
    if (version?.kind !== 'scalar' || typeof version.value !== 'number' || version.value <= FORMAT) return
    this.mistakes.stop(version.place, `This is format ${version.value}, and this Vorld reads ${FORMAT}. Upgrade Vorld.`)
  }

  private async text(file: string, asked: Place): Promise<string | undefined> {
    let bytes: Uint8Array | undefined
    try {
      bytes = await this.folder.read(file, MAX_FILE_BYTES - this.bytes)
    } catch (error) {
      return this.mistakes.add(asked, problemWith(file, error as Unreadable))
    }
    if (!bytes) this.mistakes.stop(asked, `A scene's files take at most ${MAX_FILE_BYTES} bytes. Use parts.`)
    this.bytes += bytes.length
    return decodeText(bytes)
  }
}

export function isRelative(path: string): boolean {
  return !/^([/\\]|[a-z][a-z\d+.-]*:)/i.test(path)
}

/** Of a file that a scene names. */
export function pathBeside(folder: Folder, written: Tree, mistakes: Mistakes): string | undefined {
  const path = textOf(written) ?? ''
  if (isRelative(path)) return folder.beside(written.place.file, path.replaceAll('\\', '/'))
  return mistakes.add(written.place, `${quoted(path)} is not a relative path. Copy the file beside this one.`)
}

export function problemWith(file: string, { code }: Unreadable): string {
  if (code === 'NOT_A_FILE') return `${quoted(file)} is not a file. Name one.`
  const problem = code === 'ENOENT' ? 'does not exist. Give its path from this file' : `cannot be read (${code})`
  return `The file ${quoted(file)} ${problem}.`
}
