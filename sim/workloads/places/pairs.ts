// A list with one pair of places on each row, as Meridian's and p2psim's files are.
import type { Places } from '../../kernel/settings.js'
import type { Meaning } from './labels.js'
import { placesFrom } from './measured.js'
import { MAX_PLACES, type Notes } from './options.js'
import { plain, RowReader, widthOf, type Row } from './rows.js'

export interface PairLayout extends Meaning {
  columns: readonly [from: number, to: number, roundTrip: number]
  width: number
}

export class Pairs extends RowReader {
  private readonly names: string[] = []
  /** By the first spelling of each, and by the plain one. */
  private readonly indices = new Map<string, number>()
  private readonly lines: number[] = []
  private readonly rows: Float32Array[] = []

  constructor(
    notes: Notes,
    delimiter: string,
    private readonly layout: PairLayout
  ) {
    super(notes, delimiter)
  }

  /** A pair that is measured several times keeps its least. */
  take(row: Row): void {
    const { columns, width } = this.layout
    const [from, to, column] = columns
    const { line, cells } = row
    if (cells.length <= column || widthOf(cells) > width)
      this.fail(line, `${widthOf(cells)} cells, but a row of this list of pairs has ${width}`)
    const [a, b, value] = [this.placeIn(row, from), this.placeIn(row, to), this.roundTrip(row, column)]
    const earlier = this.rows[a][b]
    if (!(earlier > 0) || (value > 0 && value < earlier)) this.rows[a][b] = value
  }

  finish(): Places {
    const { names, lines, rows, layout } = this
    const unit = this.isInMs ? 'ms' : layout.unit
    return placesFrom({ ...layout, unit, names, lines, rows }, this.notes)
  }

  private placeIn({ line, cells }: Row, column: number): number {
    const { indices } = this
    const name = cells[column] || this.fail(line, `cell ${column + 1} is empty, and must name a place`)
    const known = indices.get(name) ?? indices.get(plain(name))
    if (known !== undefined) return known
    this.checkName(line, name)
    const index = this.names.push(name) - 1
    this.checkCount(line, this.lines.push(line))
    this.rows.push(new Float32Array(MAX_PLACES).fill(NaN))
    indices.set(name, index).set(plain(name), index)
    return index
  }
}
