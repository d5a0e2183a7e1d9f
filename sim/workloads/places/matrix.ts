// A square matrix of round trips, or one of its triangles, with or without names above and to the left.
import type { Places } from '../../kernel/settings.js'
import { isMissing, shown } from '../traces/cells.js'
import type { Meaning } from './labels.js'
import { placesFrom } from './measured.js'
import type { Notes } from './options.js'
import { plain, RowReader, widthOf, type Row } from './rows.js'

/** A round trip within a place is at most this share of one to any other. */
const LOCAL_SHARE = 0.5

interface Line {
  line: number
  name: string | undefined
  values: Float32Array
  /** Without the blank cells at its end. */
  filled: number
}

export class Matrix extends RowReader {
  private readonly lines: Line[] = []

  constructor(
    notes: Notes,
    delimiter: string,
    private readonly header: Row | undefined,
    private readonly hasRowNames: boolean,
    private readonly meaning: Meaning
  ) {
    super(notes, delimiter)
  }

  take(row: Row): void {
    const { line, cells } = row
    const first = Number(this.hasRowNames)
    const values = Float32Array.from({ length: cells.length - first }, (_, at) => this.roundTrip(row, first + at))
    const name = this.hasRowNames ? cells[0] : undefined
    if (name !== undefined) this.checkName(line, name)
    this.checkCount(line, this.lines.push({ line, name, values, filled: widthOf(cells) - first }))
  }

  finish(): Places {
    const { lines } = this
    const heads = this.heads()
    for (const name of heads ?? []) this.checkName(this.header!.line, name, 'column')
    const square = this.squared(heads?.length)
    const rows = heads ? square : this.withDiagonal(square)
    // The place that a triangle leaves out has no line.
    const placed = rows.map((_, at) => lines[Math.min(at, lines.length - 1)])
    const isNamed = rows === square
    const names = placed.map(({ name }, at) => (isNamed ? (name ?? heads?.[at] ?? `row ${at + 1}`) : `place ${at + 1}`))
    const order = heads && this.hasRowNames ? this.columnsOf(heads) : undefined
    const measured = {
      names,
      lines: placed.map(({ line }) => line),
      rows: order ? rows.map(row => Float32Array.from(order, column => row[column])) : rows,
      unit: this.isInMs ? ('ms' as const) : this.meaning.unit,
      isOneWay: this.meaning.isOneWay
    }
    return placesFrom(measured, this.notes)
  }

  /** The names above the columns. The corner may have a cell or not. */
  private heads(): string[] | undefined {
    const cells = this.header?.cells.slice(0, widthOf(this.header.cells))
    if (cells === undefined) return undefined
    const widest = this.lines.reduce((most, { filled }) => Math.max(most, filled), 0)
    const isName = this.lines.some(({ name }) => plain(name) === plain(cells[0]))
    const isCornerless = !isMissing(cells[0]) && (isName || (cells.length === widest && widest === this.lines.length))
    return this.hasRowNames && !isCornerless ? cells.slice(1) : cells
  }

  private squared(heads: number | undefined): Float32Array[] {
    const { lines } = this
    const count = lines.length
    const fits = ({ values, filled }: Line, width: number): boolean => filled <= width && width <= values.length
    const all = (widthAt: (at: number) => number): boolean => lines.every((line, at) => fits(line, widthAt(at)))
    const usual = heads ?? lines.map(({ filled }) => filled).sort((a, b) => a - b)[count >> 1]
    const isSquare = (heads ?? count) === count
    if (isSquare && (all(() => count) || all(at => at + 1) || all(at => at))) return lines.map(({ values }) => values)
    if (isSquare && all(at => count - at))
      return lines.map(({ values }, at) => Float32Array.from(lines, (_, column) => values[column - at] ?? NaN))
    const width = heads ?? (lines.some(line => fits(line, count)) && !all(() => usual) ? count : usual)
    const ragged = lines.find(line => !fits(line, width))
    if (ragged) {
      const whose = heads === undefined ? 'the matrix has' : 'the header names'
      this.fail(ragged.line, `this row has ${ragged.filled} round trips, but ${whose} ${width} places`)
    }
    const { line } = lines[Math.min(width, count - 1)]
    return this.fail(line, `the matrix must be square, but has ${count} rows and ${width} columns`)
  }

  /** A triangle of n rows has n places, or one more if it lacks its diagonal. Only the figures on its edge tell which. */
  private withDiagonal(rows: Float32Array[]): Float32Array[] {
    const count = rows.length
    const isLower = rows.every((row, at) => !row.subarray(at + 1).some(value => value > 0))
    const isUpper = rows.every((row, at) => !row.subarray(0, at).some(value => value > 0))
    if (isLower === isUpper || 2 * rows.filter((row, at) => row[at] > 0).length <= count) return rows
    const isFar = (a: number): boolean =>
      rows.some(
        (row, b) => a !== b && [row[a], rows[a][b]].some(value => value > 0 && rows[a][a] > LOCAL_SHARE * value)
      )
    const far = [...rows.keys()].filter(isFar)
    if (far.length > 0 && 2 * far.length <= count) {
      const advice = 'name the places in a header, or give it a diagonal of 0'
      this.fail(this.lines[far[0]].line, `this triangle could have a diagonal or none; ${advice}`)
    }
    const read = far.length > 0 ? `${count + 1} places with no diagonal` : `${count} places with its diagonal`
    this.notes.warn(`${this.notes.path} is read as a triangle of ${read}`)
    if (far.length === 0) return rows
    this.checkCount(this.lines[count - 1].line, count + 1)
    const none = new Float32Array()
    return isLower
      ? [none, ...rows.map((row, at) => row.subarray(0, at + 1))]
      : [...rows.map((row, at) => Float32Array.of(NaN, ...row).fill(NaN, 0, at + 1)), none]
  }

  /** For each row, the column of the same name. Undefined if the columns have names of another kind. */
  private columnsOf(heads: readonly string[]): number[] | undefined {
    const columns = new Map(heads.map((name, column) => [plain(name), column]))
    const order = this.lines.map(({ name }) => columns.get(plain(name)) ?? -1)
    if (order.every(column => column < 0))
      this.notes.warn(`${this.notes.path}: no row is named like a column, so both are taken to be in one order`)
    // In their places, some may be spelt otherwise or be the same.
    if (this.lines.every(({ name }, at) => order[at] < 0 || plain(name) === plain(heads[at]))) return undefined
    const seen = new Set<number>()
    for (const [at, { line, name = '' }] of this.lines.entries()) {
      if (order[at] < 0) this.fail(line, `no column is named ${shown(name)}`)
      if (seen.has(order[at])) this.fail(line, `there is an earlier row for ${shown(name)}`)
      seen.add(order[at])
    }
    return order
  }
}
