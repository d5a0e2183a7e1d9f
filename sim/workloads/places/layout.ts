// Tells from the first rows of a table of latencies what kind it is, and where its figures begin.
import { InputError } from '../../kernel/errors.js'
import { Globe } from './globe.js'
import { Matrix } from './matrix.js'
import type { LatencyUnit, Notes } from './options.js'
import { Pairs } from './pairs.js'
import { isNumber, isText, widthOf, type Row, type RowReader } from './rows.js'

const NAMES = {
  latitude: /^lat(itude)?\b/i,
  longitude: /^(lon|lng|long|longitude)\b/i,
  weight: /^(weight|share|pop|population|users|peers|players)\b/i,
  from: /^(from|src|source|origin)\b/i,
  to: /^(to|dst|dest|destination|target)\b/i,
  roundTrip: /\b(rtt|round trip|latency|ping|delay|avg|mean|median|ms|us)\b/i
}
const UNITS: Array<[LatencyUnit, RegExp]> = [
  ['ms', /\b(ms|millis\w*)\b/i],
  ['us', /µs|\b(us|usec|micros\w*)\b/i],
  ['s', /\b(s|secs?|seconds)\b/i]
]

export interface Layout {
  reader: RowReader
  /** Lines up to this one hold no figures. */
  linesAbove: number
}

/** `rows` are those that are not blank. */
export function findLayout(notes: Notes, delimiter: string, rows: readonly Row[]): Layout {
  const named = byHeader(notes, delimiter, rows)
  if (named) return named
  let start = rows.findIndex(({ cells }, at) => holdsFigures(cells, rows[at + 1]?.cells))
  if (start < 0) throw new InputError(`${notes.path} has no round trips, and no columns latitude and longitude`)
  if (isNumberedHeader(notes, rows.slice(start))) start++
  // The first row of a lower triangle may be a bare name.
  else if (start > 1 && rows[start - 2].cells.slice(0, 2).includes(rows[start - 1].cells[0] || '\0')) start--
  const body = rows.slice(start).map(({ cells }) => cells)
  const above = rows[start - 1] as Row | undefined
  const header = above && isHeaderOf(above.cells, body) ? above : undefined
  const linesAbove = rows[start].line - 1
  if (isPairList(body))
    return {
      linesAbove,
      reader: new Pairs(notes, delimiter, { columns: [0, 1, 2], width: 3, unit: unitIn(header, 2) })
    }
  if (!header && isPlaceList(body)) {
    const width = Math.max(...body.map(widthOf))
    notes.warn(`${notes.path} has no header, and is read as name, latitude, longitude${width > 3 ? ', weight' : ''}`)
    return { linesAbove, reader: new Globe(notes, delimiter, { columns: [1, 2, width > 3 ? 3 : undefined], width }) }
  }
  const corner = header?.cells[0]
  const isNumbered =
    corner === '' || (!!header && body.length > 1 && body.every((cells, at) => cells[0] === header.cells[at + 1]))
  const hasRowNames = isNumbered || 2 * body.filter(cells => isText(cells[0])).length > body.length
  return { linesAbove, reader: new Matrix(notes, delimiter, header, hasRowNames) }
}

function byHeader(notes: Notes, delimiter: string, rows: readonly Row[]): Layout | undefined {
  for (const row of rows) {
    const [words, width] = [row.cells.map(wordsOf), widthOf(row.cells)]
    const find = (name: keyof typeof NAMES): number => words.findIndex(cell => NAMES[name].test(cell))
    const [latitude, longitude, weight] = [find('latitude'), find('longitude'), find('weight')]
    if (latitude >= 0 && longitude >= 0) {
      const columns = [latitude, longitude, weight < 0 ? undefined : weight] as const
      return { linesAbove: row.line, reader: new Globe(notes, delimiter, { columns, width }) }
    }
    const columns = [find('from'), find('to'), find('roundTrip')] as const
    if (Math.min(...columns) >= 0 && new Set(columns).size === 3 && words.every(cell => !isNumber(cell)))
      return {
        linesAbove: row.line,
        reader: new Pairs(notes, delimiter, { columns, width, unit: unitIn(row, columns[2]) })
      }
  }
  return undefined
}

const wordsOf = (cell = ''): string => cell.replaceAll('_', ' ')

function unitIn(header: Row | undefined, column: number): LatencyUnit | undefined {
  return UNITS.find(([, pattern]) => pattern.test(wordsOf(header?.cells[column])))?.[0]
}

/** A title may hold a number, and some files begin with their count of places. */
function holdsFigures(cells: readonly string[], next: readonly string[] = []): boolean {
  const [numbers, texts] = [cells.filter(cell => isNumber(cell)).length, cells.filter(cell => isText(cell)).length]
  if (widthOf(cells) === 1 && widthOf(next) > 2) return false
  return numbers > 0 && (numbers >= texts || (widthOf(cells) === 3 && widthOf(next) === 3 && isNumber(cells[2])))
}

/** Places may be named by numbers, as in a data frame. A row of round trips hardly counts up from 0 or 1. */
function isNumberedHeader({ path }: Notes, rows: readonly Row[]): boolean {
  const [first, ...rest] = rows.map(({ cells }) => cells)
  const [corner, ...names] = first.slice(0, widthOf(first))
  const counts = (cells: string[]): boolean =>
    cells.length > 1 && [0, 1].some(from => cells.every((cell, at) => cell === String(from + at)))
  if (rest.length === 0) return false
  if (isNumber(corner))
    return counts([corner, ...names]) && rest.length !== names.length && !isPairList([first, ...rest])
  // The first row of a symmetric matrix is its first column too.
  if (!rest.every((cells, at) => cells[0] === names[at])) return false
  if (counts(names) || (isText(corner) && /^(?!inf)[\p{L}_ /\\]+$/iu.test(corner))) return true
  if (corner !== '' || rest[0][1] === '') return false
  const advice = 'begin it with 0 if they are round trips, or with a word if they are names'
  throw new InputError(
    `${path}, line ${rows[0].line}: its numbers could be round trips or the names of places; ${advice}`
  )
}

function isHeaderOf(cells: readonly string[], body: readonly string[][]): boolean {
  const [width, widest] = [widthOf(cells), Math.max(...body.map(widthOf))]
  const names = new Set(body.map(([name]) => name.toLowerCase()))
  const isNaming = cells.slice(1).some(cell => isText(cell) && names.has(cell.toLowerCase()))
  return cells.filter(Boolean).length > 1 && (isNaming || cells[0] === '' || width === widest || width === widest - 1)
}

/** Three rows of three numbers are pairs only if their first two are the numbers of three places. */
function isPairList(body: readonly string[][]): boolean {
  const most = (holds: (cells: string[]) => boolean): boolean => 2 * body.filter(holds).length > body.length
  if (!most(cells => widthOf(cells) === 3)) return false
  if (most(([from, to]) => isText(from) && isText(to))) return true
  if (!most(([from, to]) => /^\d+$/.test(from) && /^\d+$/.test(to))) return false
  const hasDiagonal = body.length === 3 && body.every((cells, at) => cells[at] === body[0][0])
  const [froms, tos] = [0, 1].map(column => new Set(body.map(cells => cells[column])).size)
  if (body.length > 4) return Math.min(froms, tos) < body.length
  return !hasDiagonal && body.every(([from, to]) => Math.max(Number(from), Number(to)) <= 4)
}

/** A small matrix with names to the left has the same shape, but has a diagonal of nothing or is symmetric. */
function isPlaceList(body: readonly string[][]): boolean {
  const [first, second] = body
  const isShaped = body.every(cells => isText(cells[0])) && widthOf(first) >= 3 && widthOf(first) <= 4
  return isShaped && isNumber(first[1]) && !/^(0[.,]?0*|-1)$/.test(first[1]) && first[2] !== second?.[1]
}
