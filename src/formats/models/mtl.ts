// The materials of an OBJ file.
import type { Vector3 } from '../../api/types.js'
import { decodeText } from '../text/text.js'
import { checkLimit } from './limits.js'
import { baseName, type Sources } from './sources.js'
import { numberOf, readStatements, type Readers, type Statement } from './statements.js'
import type { Layout, Paint, Slot } from './types.js'
import { Unread } from './unread.js'

export const MAX_LIBRARIES = 64
/** Before a texture's file: an option, with its numbers or its one word. The rest of the line is a name with blanks. */
const OPTION = /(-[a-z]+)((?:\s+[-+]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?(?=\s)){1,3}|\s+\S+)\s+/giy
const GLOSSARY = {
  Ka: 'ambient colours',
  Ks: 'highlights',
  Ns: 'shininess',
  Ni: 'refraction',
  illum: 'lighting models'
}

const unquoted = (text: string): string => text.replace(/^"(.*)"$/, '$1')

/** Each of `lines` is what follows one `mtllib`: names that may hold blanks, so each is taken to end at its ".mtl". */
export async function readPaints(
  lines: ReadonlySet<string>,
  sources: Sources
): Promise<{ paints: Map<string, Paint>; isAnyMissing: boolean }> {
  const paints = new Map<string, Paint>()
  const read = async (name: string): Promise<boolean> => {
    const bytes = /\.mtl$/i.test(name) ? await sources.read(name) : undefined
    if (bytes) readLibrary(baseName(name), decodeText(bytes), paints, sources.notes)
    return bytes !== undefined
  }
  const written = [...lines].flatMap(line => line.split(/(?<=\.mtl"?)[\s,]+/i)).filter(name => /^[^#]/.test(name))
  const names = new Set(written.map(name => unquoted(name).replaceAll('\\ ', ' ')))
  checkLimit(names.size, MAX_LIBRARIES, 'material files')
  const missing: string[] = []
  for (const name of names) if (!(await read(name))) missing.push(name)
  // Files are often renamed together, and the line that joins them is not.
  const isRenamed =
    missing.length > 0 && paints.size === 0 && (await read(baseName(sources.main).replace(/\.\w*$/, '.mtl')))
  if (!isRenamed) for (const name of missing) sources.noteMissing('material file', name)
  return { paints, isAnyMissing: missing.length > 0 && !isRenamed }
}

/** Undefined for the other forms of a statement, such as `Kd spectral` and `d -halo`. */
function numbersOf({ words }: Statement): number[] | undefined {
  const numbers = words.map(numberOf)
  return numbers.length > 0 && !numbers.some(Number.isNaN) ? numbers : undefined
}

function readLibrary(file: string, text: string, paints: Map<string, Paint>, notes: Set<string>): void {
  const unread = new Unread(file, GLOSSARY)
  let paint: Paint = {}
  const numeric = (take: (numbers: Vector3) => void) => (statement: Statement) => {
    const [first, second = first, third = first] = numbersOf(statement) ?? []
    return first !== undefined && take([first, second, third])
  }
  const map = (slot: Slot) => (statement: Statement) => {
    const { reference, layout } = mapOf(statement, unread)
    if (reference !== '') Object.assign(paint, { [slot]: reference, layouts: { ...paint.layouts, [slot]: layout } })
  }
  const readers: Readers = {
    newmtl: ({ rest }) => paints.set(rest, (paint = {})),
    kd: numeric(colour => (paint.colour = colour)),
    ke: numeric(colour => (paint.glow = colour)),
    d: numeric(([opacity]) => (paint.opacity = opacity)),
    // Some programs write "Tr 1" for what is opaque, and nothing is meant to be invisible.
    tr: numeric(([clearness]) => (paint.opacity ??= 1 - clearness || 1)),
    map_kd: map('texture'),
    map_ke: map('glowTexture'),
    map_d: map('mask')
  }
  readStatements(file, text, readers, unread)
  unread.noteIn(notes)
}

function mapOf({ keyword, rest }: Statement, unread: Unread): { reference: string; layout: Layout } {
  const layout: Layout = { scale: [1, 1], offset: [0, 0], wrap: 'REPEAT' }
  let end = 0
  for (const [whole, written, values] of rest.matchAll(OPTION)) {
    const [option, words] = [written.toLowerCase(), values.trim().toLowerCase().split(/\s+/)]
    const [u, v] = words.map(numberOf)
    if (option === '-s' && !Number.isNaN(u + (v ?? 0))) layout.scale = [u, v ?? 1]
    else if (option === '-o' && !Number.isNaN(u + (v ?? 0))) layout.offset = [u, v ?? 0]
    else if (option === '-clamp') layout.wrap = words[0] === 'on' ? 'CLAMP_TO_EDGE' : 'REPEAT'
    else unread.add(`${keyword} ${written}`)
    end += whole.length
  }
  return { reference: unquoted(rest.slice(end)), layout }
}
