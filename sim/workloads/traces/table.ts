// Reads the rows of a table as its lines come.
import { InputError } from '../../kernel/errors.js'
import { clockSeconds, Decimals, isBlank, isMissing, isTimeOfDay, split, splitAll, startsWithDigit } from './cells.js'
import type { Column, Columns, Layout } from './layout.js'
import { MAX_LINE_LENGTH, LineReader } from './lines.js'
import type { Recording } from './recording.js'

const BATCH_LINES = 500

export class Table extends LineReader {
  private readonly waiting: string[] = []
  private linesRead = 0
  private cells: string[] = []
  /** The start of a row whose quoted cell runs on into the next line. */
  private unfinished: string | undefined
  private readonly decimals: Decimals
  private hasOnlyTimesOfDay = true

  constructor(
    path: string,
    private readonly layout: Layout,
    recording: Recording
  ) {
    super(path, {}, recording)
    this.decimals = new Decimals(layout.delimiter)
  }

  take(text: string, line: number): void {
    if (line > this.layout.linesAbove && this.waiting.push(text) === BATCH_LINES) this.flush()
  }

  finish(): void {
    this.flush()
    if (this.unfinished !== undefined) this.fail('a quote is never closed')
    if (this.hasOnlyTimesOfDay && !this.recording.passMidnight())
      throw new InputError(`${this.path}: its times pass midnight and fill a whole day, so they need dates`)
  }

  private flush(): void {
    const lines = this.waiting.splice(0)
    const rows = splitAll(lines, this.layout.delimiter)
    for (const [at, text] of lines.entries()) {
      this.linesRead++
      if (this.unfinished === undefined) {
        this.line = this.layout.linesAbove + this.linesRead
        this.takeRow(text, rows[at])
      } else {
        const whole = `${this.unfinished}\n${text}`
        this.takeRow(whole, split(whole, this.layout.delimiter))
      }
    }
  }

  private takeRow(text: string, cells: string[] | undefined): void {
    const { delimiter, width, header, kinds } = this.layout
    if (text.startsWith('#') && (delimiter === ' ' || !text.includes(delimiter))) return
    this.unfinished = cells === undefined ? text : undefined
    if (cells === undefined) return text.length > MAX_LINE_LENGTH ? this.fail('a quote is never closed') : undefined
    if (isBlank(cells)) return
    // A delimiter inside a value, or a blank cell among blanks, has shifted the columns after it.
    if (!isBlank(cells, width) || (delimiter === ' ' && cells.length < width)) {
      const advice = delimiter === ',' ? '; write decimals with a point' : ''
      this.fail(`${cells.length} cells, but the ${header ? 'header' : 'first row'} has ${width}${advice}`)
    }
    this.cells = cells
    if (this.isHeaderAgain()) return
    for (const columns of kinds) this.takeAgent(columns)
  }

  private takeAgent([t, id, x, z]: Columns): void {
    // A time step with nobody in it, or an agent that was not seen then.
    if (isMissing(this.cells[x.place]) && isMissing(this.cells[z.place])) return
    const seconds = clockSeconds(this.text(t)) ?? this.number(t)
    this.hasOnlyTimesOfDay &&= isTimeOfDay(this.text(t))
    const isFirstKind = id === this.layout.kinds[0][1]
    const name = isFirstKind ? this.text(id) : `${id.kind} ${this.text(id)}`
    this.add(seconds, name, this.number(x), this.number(z))
  }

  private text({ place, name }: Column): string {
    return this.cells[place]?.trim() || this.fail(`${name} is missing`)
  }

  /** In seconds or metres. */
  private number(column: Column): number {
    const cell = this.text(column)
    const value = this.decimals.read(cell)
    return Number.isNaN(value) ? this.fail(`${column.name} is ${this.decimals.complaint(cell)}`) : value * column.scale
  }

  /** As in files that were joined end to end. */
  private isHeaderAgain(): boolean {
    const { header, kinds } = this.layout
    const [columns] = kinds
    if (!header || startsWithDigit(this.cells[columns[0].place] ?? '')) return false
    const plain = (cell = ''): string => cell.trim().toLowerCase()
    return columns.every(({ place }) => plain(this.cells[place]) === plain(header[place]))
  }
}
