// The materials of an OBJ file.
import { baseName, type Sources } from './sources.js'
import { statementsOf } from './statements.js'
import type { Paint } from './types.js'

/** What may stand before a texture's file: an option with its numbers or its one word. */
const OPTIONS = /^(?:-(?:o|s|t|mm|bm|boost|texres)(?:\s+[-+.\d]+)+\s+|-(?:blend[uv]|cc|clamp|imfchan|type)\s+\S+\s+)+/i

const unquoted = (text: string): string => text.replace(/^"(.*)"$/, '$1')

/** By name in lower case. Each of `libraries` is what follows one `mtllib`: a name with blanks, or several names. */
export async function readPaints(libraries: ReadonlySet<string>, sources: Sources): Promise<Map<string, Paint>> {
  const paints = new Map<string, Paint>()
  for (const library of libraries) {
    let isFound = false
    // Files are often renamed together, and the line that joins them is not.
    for (const names of [
      [unquoted(library)],
      library.split(/\s+/),
      [baseName(sources.main).replace(/\.\w*$/, '.mtl')]
    ]) {
      if (isFound) break
      for (const name of names) {
        const bytes = /\.mtl$/i.test(name) ? await sources.read(name) : undefined
        if (bytes) readLibrary(baseName(name), bytes, paints)
        isFound ||= bytes !== undefined
      }
    }
    if (!isFound) sources.noteMissing('material file', library)
  }
  return paints
}

function readLibrary(file: string, bytes: Uint8Array, paints: Map<string, Paint>): void {
  let paint: Paint = {}
  for (const statement of statementsOf(file, bytes)) {
    const { keyword, rest } = statement
    const isNumeric = /^[-+.\d]/.test(rest) && !/^-[a-z]/i.test(rest)
    if (keyword === 'newmtl') paints.set(rest.toLowerCase(), (paint = {}))
    else if (keyword === 'map_kd' && rest !== '') paint.texture = unquoted(rest.replace(OPTIONS, ''))
    else if (keyword === 'd' && isNumeric) paint.opacity = statement.numbers(1)[0]
    // Some programs write "Tr 1" for what is opaque, and nothing is meant to be invisible.
    else if (keyword === 'tr' && isNumeric) paint.opacity ??= 1 - statement.numbers(1)[0] || 1
    else if (keyword === 'kd' && isNumeric) {
      const [red, green = red, blue = red] = statement.numbers(1)
      paint.colour = [red, green, blue]
    }
  }
}
