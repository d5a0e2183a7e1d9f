// What the readers of latency tables share: rows of cells, and the numbers in them.
import { InputError } from '../../kernel/errors.js'
import type { Places } from '../../kernel/settings.js'
import { Decimals, isMissing, shown } from '../traces/cells.js'
import { numberIn } from '../traces/guess.js'
import { MAX_PLACES, type Notes } from './options.js'

export interface Row {
  line: number
  /** Trimmed. */
  cells: string[]
}

const MS = /\s*ms$/i
const SUMMARY = /^((grand|row|column|overall) )?(total|sum|average|avg|mean|median|min(imum)?|max(imum)?)[:.]?$/i

export const isNumber = (cell = ''): boolean => !/,$|:/.test(cell) && !Number.isNaN(numberIn(cell.replace(MS, '')))
export const isText = (cell = ''): boolean => !isNumber(cell) && !isMissing(cell)
/** What two spellings of one name have in common. */
export const plain = (name = ''): string => name.normalize('NFKC').toLowerCase()
/** Parts `rtt_ms`, `rttMs` and `Population2020`. */
export const wordsOf = (cell: string): string => cell.replaceAll(/_|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=\d)/g, ' ')
export const widthOf = (cells: readonly string[]): number => cells.findLastIndex(cell => cell !== '') + 1

export abstract class RowReader {
  private readonly decimals: Decimals
  /** Some cell has said so. */
  protected isInMs = false

  constructor(
    protected readonly notes: Notes,
    delimiter: string
  ) {
    this.decimals = new Decimals(delimiter)
  }

  abstract take(row: Row): void
  abstract finish(): Places

  protected fail(line: number, problem: string): never {
    throw new InputError(`${this.notes.path}, line ${line}: ${problem}`)
  }

  protected checkCount(line: number, places: number): void {
    if (places > MAX_PLACES) this.fail(line, `there are more than ${MAX_PLACES} places`)
  }

  protected checkName(line: number, name: string, where: 'row' | 'column' = 'row'): void {
    if (SUMMARY.test(name)) this.fail(line, `${shown(name)} is no place; remove this ${where}`)
  }

  protected number({ line, cells }: Row, column: number, cell = cells[column] ?? ''): number {
    const value = this.decimals.read(cell)
    if (Number.isFinite(value)) return value
    return this.fail(line, `cell ${column + 1} is ${cell === '' ? 'missing' : this.decimals.complaint(cell)}`)
  }

  /** NaN where it is missing, which King and Meridian write as -1. */
  protected roundTrip(row: Row, column: number): number {
    const cell = row.cells[column] ?? ''
    if (isMissing(cell)) return NaN
    const hasUnit = cell.endsWith('s') && MS.test(cell)
    this.isInMs ||= hasUnit
    const value = this.number(row, column, hasUnit ? cell.replace(MS, '') : cell)
    if (value >= 0) return value
    if (value === -1) return NaN
    return this.fail(row.line, `cell ${column + 1} is ${shown(cell)}, but a round trip cannot be negative`)
  }
}
