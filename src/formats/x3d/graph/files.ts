// The files of a scene, each read once. Only relative paths are followed, so no address in a file is contacted.
import { Unreadable, type Folder } from '../../files/folder.js'
import { unescaped } from '../../models/sources.js'
import { isX3d } from '../../scene/compiled.js'
import { isRelative, problemWith } from '../../scene/files.js'
import { quoted, type Place } from '../../scene/mistakes.js'
import { textsIn } from './fields.js'
import { unpacked } from './gzip.js'
import { MAX_BYTES, MAX_FILES } from './limits.js'
import { knownType, type Element, type Header, type Value } from './nodes.js'
import type { Report } from './report.js'
import { childrenNamed, readXml, textOf } from './xml.js'

export interface Document {
  root: Element
  header: Header
}

/** Without its query or fragment, and with `%20` and the like spelt out. */
export function pathOf(url: string): string {
  return unescaped(url.replace(/[?#].*/s, '').replaceAll('\\', '/'))
}

export function isXml(file: string): boolean {
  return isX3d(file) && !/\.(x3d[vbj]z?|wr[lz])$/i.test(file)
}

export class Files {
  private readonly byPath = new Map<string, Promise<Document>>()
  private readonly byRealPath = new Map<string, Document>()
  private bytesLeft = MAX_BYTES

  constructor(
    readonly folder: Folder,
    private readonly report: Report
  ) {}

  /** The same object for all paths to one file. Rejects with `Unreadable`. */
  document(file: string, asked: Place): Promise<Document> {
    if (!this.byPath.has(file)) this.byPath.set(file, this.read(file, asked))
    return this.byPath.get(file)!
  }

  /**
   * What `open` makes of the first of some URLs that will do, or else what is wrong with them. It may reject with
   * `Unreadable`, or give a sentence that says why a file will not do.
   */
  async firstOf<Found extends object>(
    urls: Value | undefined,
    open: (file: string, url: string) => Promise<Found | string>
  ): Promise<Found | string> {
    let problem: string | undefined
    let remote = 'It names no file.'
    for (const url of textsIn(urls?.text ?? '')) {
      const [path, from] = [pathOf(url), urls!.place.file]
      if (!isRelative(path)) {
        remote = `${quoted(url)} is not a relative path, and is never fetched.`
        continue
      }
      const file = path === '' ? from : this.folder.beside(from, path)
      const found = await open(file, url).catch((error: unknown) => problemIn(file, error))
      if (typeof found !== 'string') return found
      problem ??= found
    }
    return problem ?? remote
  }

  private async read(file: string, asked: Place): Promise<Document> {
    const { folder, report } = this
    const real = await folder.identify(file)
    if (this.byRealPath.has(real)) return this.byRealPath.get(real)!
    if (this.byRealPath.size > MAX_FILES) report.stop(asked, `A scene refers to at most ${MAX_FILES} X3D files.`)
    const packed = await folder.read(file, this.bytesLeft)
    const bytes = packed ? unpacked(packed, this.bytesLeft) : 'too-large'
    if (bytes === 'too-large') return report.stop(asked, `A scene's X3D files take at most ${MAX_BYTES >> 20} MiB.`)
    if (bytes === 'damaged')
      return report.stop({ file, line: 1, column: 1 }, 'This is compressed with gzip, and damaged.')
    this.bytesLeft -= bytes.length
    const root = readXml(file, bytes, report)
    if (knownType(root.tag) !== 'X3D') report.stop(root.place, `This is not X3D: its root is ${quoted(root.tag)}.`)
    const document = { root, header: headerOf(root, report) }
    this.byRealPath.set(real, document)
    return document
  }
}

/** Throws the error again unless it is `Unreadable`. */
export function problemIn(file: string, error: unknown): string {
  if (error instanceof Unreadable) return problemWith(file, error)
  throw error
}

function headerOf(root: Element, report: Report): Header {
  const statements = childrenNamed(root, 'head').flatMap(head => childrenNamed(head, 'unit'))
  const factorOf = (category: string): number => {
    const unit = statements.find(one => textOf(one, 'category').toLowerCase() === category)
    const factor = unit ? Number(textOf(unit, 'conversionFactor')) : 1
    if (factor > 0 && factor < Infinity) return factor
    return report.add(unit!.place, "A unit's conversionFactor must be a number over 0, such as 0.01.") ?? 1
  }
  return { length: factorOf('length'), angle: factorOf('angle'), version: Number(textOf(root, 'version')) || 3 }
}
