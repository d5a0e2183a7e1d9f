// A list with one pair of places on each row, as Meridian's and p2psim's files are.
import type { Places } from '../../kernel/settings.js'
import { shown } from '../traces/cells.js'
import { placesFrom, type Measured } from './measured.js'
import { MAX_PLACES, type Notes } from './options.js'
import { RowReader, widthOf, type Row } from './rows.js'

export interface PairLayout extends Pick<Measured, 'unit' | 'isOneWay'> {
  columns: readonly [from: number, to: number, roundTrip: number]
  width: number
}

export class Pairs extends RowReader {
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
    const { lines, rows, layout } = this
    const unit = this.isInMs ? 'ms' : layout.unit
    return placesFrom({ ...layout, unit, names: [...this.indices.keys()], lines, rows }, this.notes)
  }

  private placeIn({ line, cells }: Row, column: number): number {
    const name = cells[column]?.toLowerCase()
    const known = this.indices.get(name)
    if (known !== undefined) return known
    if (!name) this.fail(line, `cell ${column + 1} is ${shown('')}, and must name a place`)
    this.checkCount(line, this.lines.push(line))
    this.indices.set(name, this.rows.length)
    return this.rows.push(new Float32Array(MAX_PLACES).fill(NaN)) - 1
  }
}
