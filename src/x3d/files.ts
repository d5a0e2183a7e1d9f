// Reads an X3D file and those that it inlines. Only relative paths are followed, so no address in a file is contacted.
import { Unreadable, type Folder } from '../folder.js'
import { isX3d } from '../scene/compiled.js'
import { isRelative, problemWith } from '../scene/files.js'
import { quoted, ring, type Place } from '../scene/mistakes.js'
import type { Fields } from './fields.js'
import { graphOf } from './graph.js'
import { unpacked } from './gzip.js'
import { MAX_BYTES, MAX_INLINES, MAX_NODES } from './limits.js'
import type { Node, Route } from './nodes.js'
import { readXml } from './xml.js'

/** Without its query or fragment, and with `%20` and the like spelt out. */
export function pathOf(url: string): string {
  const path = url.replace(/[?#].*/s, '').replaceAll('\\', '/')
  try {
    return decodeURIComponent(path)
  } catch {
    return path
  }
}

/** An Inline gets the root of its file as a child. */
export async function readFiles(
  folder: Folder,
  main: string,
  fields: Fields
): Promise<{ root: Node; routes: Route[] }> {
  const { report } = fields
  const routes: Route[] = []
  /** Files without routes, whose copies cannot be told apart. */
  const shared = new Map<string, Node>()
  const left = { bytes: MAX_BYTES, nodes: MAX_NODES, inlines: MAX_INLINES }
  const tooLarge = (place: Place): never =>
    report.stop(place, `A scene's X3D files take at most ${MAX_BYTES >> 20} MiB.`)

  /** `open` holds the files that led here, by their real paths. Rejects with `Unreadable`. */
  async function read(file: string, asked: Place, open: ReadonlyMap<string, string>): Promise<Node | undefined> {
    const real = await folder.identify(file)
    if (open.has(real)) {
      const files = [...open.values()].slice([...open.keys()].indexOf(real))
      return report.add(asked, `These files inline each other: ${ring(files)}.`)
    }
    if (shared.has(real)) return shared.get(real)
    if (left.inlines-- < 0) report.stop(asked, `A scene inlines at most ${MAX_INLINES} files.`)
    const bytes = unpacked((await folder.read(file, left.bytes)) ?? tooLarge(asked), left.bytes)
    if (bytes === 'too-large') return tooLarge(asked)
    if (bytes === 'damaged')
      return report.stop({ file, line: 1, column: 1 }, 'This is compressed with gzip, and damaged.')
    left.bytes -= bytes.length
    const graph = graphOf(readXml(file, bytes, report), report)
    if ((left.nodes -= graph.count) < 0) report.stop(asked, `A scene has at most ${MAX_NODES} nodes.`)
    const before = routes.length
    for (const route of graph.routes) routes.push(route)
    for (const inline of graph.inlines)
      if (fields.flag(inline, 'load', true)) await fill(inline, new Map(open).set(real, file))
    if (routes.length === before) shared.set(real, graph.root)
    return graph.root
  }

  async function fill(inline: Node, open: ReadonlyMap<string, string>): Promise<void> {
    const problems: string[] = []
    for (const url of fields.texts(inline, 'url')) {
      if (!isRelative(pathOf(url))) problems.push(`${quoted(url)} is not a relative path, and is never fetched.`)
      else if (!isX3d(pathOf(url)) || /\.(x3d[vbj]z?|wr[lz])$/i.test(pathOf(url)))
        problems.push(`${quoted(url)} is not X3D in XML.`)
      else {
        const file = folder.beside(inline.place.file, pathOf(url))
        try {
          const root = await read(file, inline.place, open)
          if (root) inline.children.push(root)
          return
        } catch (error) {
          problems.push(problemWith(file, unreadable(error)))
        }
      }
    }
    if (problems.length > 0) report.warn(inline.place, `This Inline is left out. ${problems[0]}`)
  }

  const start = { file: main, line: 1, column: 1 }
  const root = await read(main, start, new Map()).catch((error: unknown) =>
    report.stop(start, problemWith(main, unreadable(error)))
  )
  report.throwIfAny()
  return { root: root!, routes }
}

function unreadable(error: unknown): Unreadable {
  if (error instanceof Unreadable) return error
  throw error
}
