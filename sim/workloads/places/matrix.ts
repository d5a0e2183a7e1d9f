// A square matrix of round trips, or one of its triangles, with or without names above and to the left.
import type { Places } from '../../kernel/settings.js'
import { isMissing, shown } from '../traces/cells.js'
import { placesFrom } from './measured.js'
import type { Notes } from './options.js'
import { plain, RowReader, widthOf, type Row } from './rows.js'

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
    private readonly hasRowNames: boolean
  ) {
    super(notes, delimiter)
  }

  take(row: Row): void {
    const { line, cells } = row
    const first = Number(this.hasRowNames)
    const values = Float32Array.from({ length: cells.length - first }, (_, at) => this.roundTrip(row, first + at))
    const name = this.hasRowNames ? cells[0] : undefined
    this.checkCount(line, this.lines.push({ line, name, values, filled: widthOf(cells) - first }))
  }

  finish(): Places {
    const { lines } = this
    const heads = this.heads()
    const rows = this.squared(heads?.length)
    const names = lines.map(({ name }, at) => name ?? heads?.[at] ?? `row ${at + 1}`)
    const order = heads && this.hasRowNames ? this.columnsOf(heads) : undefined
    const measured = {
      names,
      lines: lines.map(({ line }) => line),
      rows: order ? rows.map(row => Float32Array.from(order, column => row[column])) : rows,
      unit: this.isInMs ? ('ms' as const) : undefined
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

  /** For each row, the column of the same name. Undefined if the columns have names of another kind. */
  private columnsOf(heads: readonly string[]): number[] | undefined {
    const columns = new Map(heads.map((name, column) => [plain(name), column]))
    const order = this.lines.map(({ name }) => columns.get(plain(name)) ?? -1)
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
