// Finds named columns in a CSV file and hands over their cells row by row, without holding the file.
import { InputError } from '../errors.js'
import { MAX_LINE_LENGTH, readLines } from './lines.js'

const DELIMITERS = [',', ';', '\t', '|']
/** Titles and notes may stand above the header. */
const MAX_LINES_BEFORE_HEADER = 50
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i
const ZERO = '0'.charCodeAt(0)
const MAX_EXACT_DIGITS = 15

/** The row that is being read. Columns are numbered as in the names that were asked for. */
export interface Row {
  text(column: number): string
  number(column: number): number
  /** Throws, naming the file and the line. */
  fail(problem: string): never
}

export function readTable(path: string, names: readonly string[], onRow: (row: Row) => void): void {
  const table = new Table(path, names, onRow)
  readLines(path, (line, number) => table.take(line, number))
  table.finish()
}

class Table implements Row {
  private delimiter = ''
  private header: string[] = []
  private places: number[] = []
  private cells: string[] = []
  private line = 0
  /** The start of a row whose quoted cell runs on into the next line. */
  private unfinished: string | undefined
  private decimalMark: string | undefined
  /** The line that looked most like a header, for the message if none does. */
  private nearest: { line: number; missing: string[] } | undefined

  constructor(
    private readonly path: string,
    private readonly names: readonly string[],
    private readonly onRow: (row: Row) => void
  ) {}

  take(text: string, line: number): void {
    if (this.unfinished === undefined) this.line = line
    else text = `${this.unfinished}\n${text}`
    if (this.delimiter === '') return this.seekHeader(text)
    if (text.startsWith('#') && !text.includes(this.delimiter)) return
    const cells = split(text, this.delimiter)
    this.unfinished = cells === undefined ? text : undefined
    if (cells === undefined) return text.length > MAX_LINE_LENGTH ? this.finish() : undefined
    if (isBlank(cells, 0)) return
    // Surplus cells mean that a delimiter stands inside a value, and that the columns after it have shifted.
    if (!isBlank(cells, this.header.length)) {
      this.fail(`${cells.length} cells, but the header has ${this.header.length}; write decimals with a point`)
    }
    this.cells = cells
    if (!this.isHeaderAgain()) this.onRow(this)
  }

  finish(): void {
    if (this.unfinished !== undefined) this.fail('a quote is never closed')
    if (this.delimiter !== '') return
    const wanted = `the header must name the columns ${this.names.join(',')}`
    if (this.nearest === undefined) throw new InputError(`${this.path} has no header: ${wanted}`)
    this.line = this.nearest.line
    this.fail(`no column ${this.nearest.missing.join(' or ')}: ${wanted}`)
  }

  text(column: number): string {
    const cell = this.cells[this.places[column]]?.trim()
    return cell || this.fail(`${this.names[column]} is missing`)
  }

  number(column: number): number {
    const cell = this.text(column)
    const quick = this.delimiter === ',' || this.decimalMark === '.' ? shortDecimal(cell) : NaN
    if (!Number.isNaN(quick)) return quick
    // Where commas part the cells, a comma in a quoted number may as well group thousands.
    const mark = this.delimiter === ',' ? undefined : /[.,]/.exec(cell)?.[0]
    if (mark !== undefined && mark !== (this.decimalMark ??= mark)) {
      this.fail(`${this.names[column]} is ${shown(cell)}, but earlier numbers have "${this.decimalMark}" for decimals`)
    }
    const plain = mark === ',' ? cell.replace(',', '.') : cell
    if (DECIMAL.test(plain)) return Number(plain)
    const signed = plain.replace(/^\u2212/, '-')
    if (DECIMAL.test(signed)) return Number(signed)
    return this.fail(`${this.names[column]} is ${shown(cell)}, which is not a plain number such as -1234.5`)
  }

  fail(problem: string): never {
    throw new InputError(`${this.path}, line ${this.line}: ${problem}`)
  }

  /** As in files that were joined end to end. */
  private isHeaderAgain(): boolean {
    if (startsWithDigit(this.cells[this.places[0]] ?? '')) return false
    return this.places.every(place => normalise(this.cells[place] ?? '') === this.header[place])
  }

  private seekHeader(text: string): void {
    for (const delimiter of DELIMITERS) {
      const header = (split(text.replace(/^#\s*/, ''), delimiter) ?? []).map(normalise)
      const missing = this.names.filter(name => !header.includes(name))
      if (missing.length < (this.nearest?.missing ?? this.names).length) this.nearest = { line: this.line, missing }
      if (missing.length > 0) continue
      const doubled = this.names.find(name => header.indexOf(name) !== header.lastIndexOf(name))
      if (doubled !== undefined) this.fail(`two columns are named ${doubled}`)
      this.delimiter = delimiter
      this.header = header
      this.places = this.names.map(name => header.indexOf(name))
      return
    }
    if (this.line > MAX_LINES_BEFORE_HEADER) this.finish()
  }
}

export function shown(cell: string): string {
  return JSON.stringify(cell.length > 40 ? `${cell.slice(0, 40)}…` : cell)
}

/** Nearly every cell is like `-12.345`, and this reads it exactly, in a fraction of the time. NaN for any other. */
function shortDecimal(cell: string): number {
  const isNegative = cell[0] === '-'
  let whole = 0
  let digits = 0
  let scale = 0
  for (let i = isNegative ? 1 : 0; i < cell.length; i++) {
    const digit = cell.charCodeAt(i) - ZERO
    if (digit >= 0 && digit <= 9) {
      whole = 10 * whole + digit
      scale *= 10
      digits++
    } else if (cell[i] === '.' && scale === 0) scale = 1
    else return NaN
  }
  return digits === 0 || digits > MAX_EXACT_DIGITS ? NaN : (isNegative ? -whole : whole) / (scale || 1)
}

function startsWithDigit(cell: string): boolean {
  const digit = cell.charCodeAt(0) - ZERO
  return digit >= 0 && digit <= 9
}

function normalise(name: string): string {
  return name.trim().toLowerCase()
}

function isBlank(cells: readonly string[], from: number): boolean {
  for (let i = from; i < cells.length; i++) if (startsWithDigit(cells[i]) || cells[i].trim() !== '') return false
  return true
}

/** Undefined when the text ends inside quotes. */
function split(text: string, delimiter: string): string[] | undefined {
  const cells: string[] = []
  const hasQuotes = text.includes('"')
  for (let at = 0; at <= text.length;) {
    let quoted = ''
    if (hasQuotes) {
      while (text[at] === ' ') at++
      // A doubled quote ends one quoted run and begins the next.
      for (let runs = 0; text[at] === '"'; runs++) {
        const close = text.indexOf('"', at + 1)
        if (close < 0) return undefined
        quoted += text.slice(runs === 0 ? at + 1 : at, close)
        at = close + 1
      }
    }
    const found = text.indexOf(delimiter, at)
    const end = found < 0 ? text.length : found
    cells.push(quoted + text.slice(at, end))
    at = end + 1
  }
  return cells
}
