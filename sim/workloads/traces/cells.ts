// Cuts the lines of a table into cells, and reads the numbers in them.
import Papa from 'papaparse'

/** Stands for any run of spaces and tabs. */
const BLANKS = ' '
export const DELIMITERS = [',', ';', '\t', '|', BLANKS]
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i
const ZERO = '0'.charCodeAt(0)
const MAX_EXACT_DIGITS = 15
const CLOCK = /^(?:(\d+):)?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)$/
const DATE = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:[.,]\d+)?) ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/
const MISSING = /^(|\?|-|#?n\/?a|nan|null|none)$/i
/** Lines hold none, and a quoted cell that runs over several has line feeds. */
const ROW_END = '\r'

const unquoted = (cell: string): string => cell.replace(/^ *"(.*)" *$/, '$1')

/** Undefined when the text ends inside quotes. */
export function split(text: string, delimiter: string): string[] | undefined {
  if (delimiter === BLANKS) return text.match(/"[^"]*"|\S+/g)?.map(unquoted) ?? []
  const { data, errors } = parse([text], delimiter)
  // In `"big" one` the quotes are a part of the text. Taken for a cell's start, they would swallow the rows below.
  if (errors.some(({ code }) => code === 'InvalidQuotes')) return text.split(delimiter).map(unquoted)
  return errors.length > 0 ? undefined : data[0]
}

/** As `split` gives for each. The parser is slow to start, so it gets them together wherever each is a row. */
export function splitAll(lines: readonly string[], delimiter: string): Array<string[] | undefined> {
  const all = delimiter === BLANKS ? undefined : parse(lines, delimiter)
  return all?.errors.length === 0 && all.data.length > lines.length
    ? all.data
    : lines.map(line => split(line, delimiter))
}

/** An empty row follows the last. */
function parse(lines: readonly string[], delimiter: string): Papa.ParseResult<string[]> {
  const text = lines.join(ROW_END) + ROW_END
  // People put spaces before quoted cells, where CSV allows none.
  const tight = text.includes(' "') ? text.replace(new RegExp(`(^|[${delimiter}]) +"`, 'gm'), '$1"') : text
  return new Papa.Parser({ delimiter, newline: ROW_END, fastMode: false }).parse(tight, 0, false)
}

/** As programs write that they have no value. */
export function isMissing(cell: string | undefined): boolean {
  return cell !== undefined && !startsWithDigit(cell) && MISSING.test(cell.trim())
}

/** Of `H:MM:SS.S`, with or without days before it, or of a date with its time, which is UTC unless it has a zone. */
export function clockSeconds(cell: string): number | undefined {
  if (!cell.includes(':')) return undefined
  const [, day, time, zoneHours = '+00', zoneMinutes = '00'] = DATE.exec(cell) ?? []
  const ms = day === undefined ? NaN : Date.parse(`${day}T${time.replace(',', '.')}${zoneHours}:${zoneMinutes}`)
  if (!Number.isNaN(ms)) return ms / 1000
  const [all, days = '0', hours, minutes, seconds] = CLOCK.exec(cell) ?? []
  if (all === undefined) return undefined
  return 3600 * (24 * Number(days) + Number(hours)) + 60 * Number(minutes) + Number(seconds.replace(',', '.'))
}

/** A clock time with neither a date nor days. */
export function isTimeOfDay(cell: string): boolean {
  return cell.includes(':') && CLOCK.test(cell) && cell.split(':').length === 3
}

/** NaN for anything but a plain number with a decimal point. */
export function decimal(cell: string): number {
  const signed = cell.replace(/^\u2212/, '-')
  return DECIMAL.test(signed) ? Number(signed) : NaN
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

/** The numbers of one table, which all have the same mark for decimals. */
export class Decimals {
  private mark: string | undefined

  constructor(private readonly delimiter: string) {}

  /** NaN for what is not one. */
  read(cell: string): number {
    const quick = this.delimiter === ',' || this.mark === '.' ? shortDecimal(cell) : NaN
    if (!Number.isNaN(quick)) return quick
    const mark = this.markIn(cell)
    if (mark !== undefined && mark !== (this.mark ??= mark)) return NaN
    return decimal(mark === ',' ? cell.replace(',', '.') : cell)
  }

  /** Why a cell is not one, in words that follow "is". */
  complaint(cell: string): string {
    const isOther = (this.markIn(cell) ?? this.mark) !== this.mark
    const cause = isOther
      ? `but earlier numbers have "${this.mark}" for decimals`
      : 'which is not a plain number such as -1234.5'
    return `${shown(cell)}, ${cause}`
  }

  /** Where commas separate the cells, a comma in a quoted number may as well group thousands. */
  private markIn(cell: string): string | undefined {
    return this.delimiter === ',' ? undefined : /[.,]/.exec(cell)?.[0]
  }
}

export function startsWithDigit(cell: string): boolean {
  const digit = cell.charCodeAt(0) - ZERO
  return digit >= 0 && digit <= 9
}

export function isBlank(cells: readonly string[], from = 0): boolean {
  for (let i = from; i < cells.length; i++) if (startsWithDigit(cells[i]) || cells[i].trim() !== '') return false
  return true
}

export function shown(cell: string): string {
  return JSON.stringify(cell.length > 40 ? `${cell.slice(0, 40)}…` : cell)
}
