// Cuts a line of a table into cells, and reads the numbers in them.
import Papa from 'papaparse'

/** Stands for any run of spaces and tabs. */
const BLANKS = ' '
export const DELIMITERS = [',', ';', '\t', '|', BLANKS]
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i
const ZERO = '0'.charCodeAt(0)
const MAX_EXACT_DIGITS = 15
const CLOCK = /^(?:(\d+):)?(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)$/
const MISSING = /^(|\?|-|#?n\/?a|nan|null|none)$/i
const PARSERS = new Map(DELIMITERS.map(delimiter => [delimiter, new Papa.Parser({ delimiter, newline: '\r' })]))

/** Undefined when the text ends inside quotes. */
export function split(text: string, delimiter: string): string[] | undefined {
  if (delimiter === BLANKS) return text.match(/"[^"]*"|\S+/g)?.map(cell => cell.replace(/^"(.*)"$/, '$1')) ?? []
  // People put spaces around quoted cells, where CSV allows none.
  const tight = text.includes('"')
    ? text.replace(/ +"?/g, (run, at: number) => tightened(text, run, at, delimiter))
    : text
  const { data, errors } = PARSERS.get(delimiter)!.parse(tight, 0, false) as Papa.ParseResult<string[]>
  return errors.some(({ code }) => code === 'MissingQuotes') ? undefined : (data[0] ?? [''])
}

function tightened(text: string, spaces: string, at: number, delimiter: string): string {
  if (spaces.endsWith('"')) return at === 0 || text[at - 1] === delimiter ? '"' : spaces
  return at + spaces.length === text.length ? '' : spaces
}

/** As programs write that they have no value. */
export function isMissing(cell: string | undefined): boolean {
  return cell !== undefined && !startsWithDigit(cell) && MISSING.test(cell.trim())
}

/** Of `H:MM:SS.S`, with or without days before it. */
export function clockSeconds(cell: string): number | undefined {
  const [all, days = '0', hours, minutes, seconds] = CLOCK.exec(cell) ?? []
  if (all === undefined) return undefined
  return 3600 * (24 * Number(days) + Number(hours)) + 60 * Number(minutes) + Number(seconds.replace(',', '.'))
}

/** NaN for anything but a plain number with a decimal point. */
export function decimal(cell: string): number {
  const signed = cell.replace(/^\u2212/, '-')
  return DECIMAL.test(signed) ? Number(signed) : NaN
}

/** Nearly every cell is like `-12.345`, and this reads it exactly, in a fraction of the time. NaN for any other. */
export function shortDecimal(cell: string): number {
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
