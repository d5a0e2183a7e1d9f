// Cuts a line of a table into cells, and reads the numbers in them.

/** Stands for any run of spaces and tabs. */
const BLANKS = ' '
export const DELIMITERS = [',', ';', '\t', '|', BLANKS]
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i
const ZERO = '0'.charCodeAt(0)
const MAX_EXACT_DIGITS = 15

/** Undefined when the text ends inside quotes. */
export function split(text: string, delimiter: string): string[] | undefined {
  if (delimiter === BLANKS) return text.match(/"[^"]*"|\S+/g)?.map(cell => cell.replace(/^"(.*)"$/, '$1')) ?? []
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
