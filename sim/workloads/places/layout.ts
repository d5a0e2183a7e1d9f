// Tells from the first rows of a table of latencies what kind it is, and where its figures begin.
import { InputError } from '../../kernel/errors.js'
import { Header } from './columns.js'
import { Globe } from './globe.js'
import { meaningOf } from './labels.js'
import { Matrix } from './matrix.js'
import type { Notes } from './options.js'
import { Pairs } from './pairs.js'
import { isNumber, isText, widthOf, type Row, type RowReader } from './rows.js'

export interface Layout {
  reader: RowReader
  /** Lines up to this one hold no figures. */
  linesAbove: number
}

/** `rows` are those that are neither blank nor `comments`. */
export function findLayout(notes: Notes, delimiter: string, rows: readonly Row[], comments: readonly Row[]): Layout {
  const titlesOver = ({ line }: Row): Row[] => [...comments, ...rows].filter(row => row.line < line)
  const named = byHeader(notes, delimiter, rows, titlesOver)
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
  const titles = titlesOver(rows[start]).filter(row => row !== header)
  if (isPairList(body)) {
    if (header) new Header(notes, header).checkDelay(2)
    const meaning = meaningOf(notes, titles, header?.cells[2])
    return { linesAbove, reader: new Pairs(notes, delimiter, { columns: [0, 1, 2], width: 3, ...meaning }) }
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
  if (header) titles.push({ line: header.line, cells: header.cells.slice(0, 1) })
  return { linesAbove, reader: new Matrix(notes, delimiter, header, hasRowNames, meaningOf(notes, titles)) }
}

/** Pairs come first, since their rows may also say where a place lies. */
function byHeader(
  notes: Notes,
  delimiter: string,
  rows: readonly Row[],
  titlesOver: (row: Row) => Row[]
): Layout | undefined {
  for (const [at, row] of rows.entries()) {
    const [header, width, linesAbove] = [new Header(notes, row), widthOf(row.cells), row.line]
    const pairs = header.pairs()
    if (pairs) {
      const meaning = meaningOf(notes, titlesOver(row), row.cells[pairs[2]])
      return { linesAbove, reader: new Pairs(notes, delimiter, { columns: pairs, width, ...meaning }) }
    }
    const columns = header.globe(rows[at + 1]?.cells)
    if (columns) return { linesAbove, reader: new Globe(notes, delimiter, { columns, width }) }
  }
  return undefined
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
