// Places by latitude and longitude, and the delay that their distance makes.
import { InputError } from '../../kernel/errors.js'
import type { Places } from '../../kernel/settings.js'
import { isMissing, shown } from '../traces/cells.js'
import { LOCAL_RTT_MS, sharedMatrix } from './measured.js'
import type { Notes } from './options.js'
import { RowReader, widthOf, type Row } from './rows.js'

const EARTH_KM = 6371
/** Light in fibre. */
const KM_PER_MS = 200
/** How much longer than the great circle a route is. */
const STRETCH = 1.5
/** As in `33.9° S`. */
const DEGREES = /^(.*\d)\s*°?\s*([NSEW]?)$/i
/** Where semicolons part cells, a point often parts thousands. */
const GROUPED = /^[1-9]\d{0,2}\.\d{3}$/

export type Site = readonly [latitude: number, longitude: number, weight: number]

export interface GlobeLayout {
  columns: readonly [latitude: number, longitude: number, weight: number | undefined]
  width: number
}

export function onGlobe(sites: readonly Site[]): Places {
  const count = sites.length
  const points = sites.map(([latitude, longitude]) => {
    const [north, east] = [(latitude * Math.PI) / 180, (longitude * Math.PI) / 180]
    return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)]
  })
  const oneWayMs = sharedMatrix(count)
  for (const [a, [x, y, z]] of points.entries()) {
    for (let b = a; b < count; b++) {
      const other = points[b]
      const km = EARTH_KM * Math.acos(Math.max(-1, Math.min(1, x * other[0] + y * other[1] + z * other[2])))
      oneWayMs[a * count + b] = oneWayMs[b * count + a] = LOCAL_RTT_MS / 2 + (STRETCH * km) / KM_PER_MS
    }
  }
  return { weights: sites.map(([, , weight]) => weight), oneWayMs }
}

export class Globe extends RowReader {
  private readonly sites: Site[] = []
  private doubt?: string

  constructor(
    notes: Notes,
    private readonly delimiter: string,
    private readonly layout: GlobeLayout
  ) {
    super(notes, delimiter)
  }

  take(row: Row): void {
    const { line, cells } = row
    const { columns, width } = this.layout
    const [latitude, longitude, weighted] = columns
    if (widthOf(cells) > width) this.fail(line, `${widthOf(cells)} cells, but the table has ${width} columns`)
    this.checkName(line, cells[0])
    const place = [this.degrees(row, latitude, 'latitude', 90), this.degrees(row, longitude, 'longitude', 360)] as const
    if (weighted !== undefined && isMissing(cells[weighted] ?? ''))
      this.fail(line, 'the weight is missing; give every place one, or none')
    const weight = weighted === undefined ? 1 : this.number(row, weighted)
    if (weight < 0 || weight > 1e15) this.fail(line, `the weight is ${weight}, and must be from 0 to 1e15`)
    if (this.delimiter === ';' && weighted !== undefined && GROUPED.test(cells[weighted]))
      this.doubt ??= `line ${line}: the weight ${cells[weighted]} is read as ${weight}; write thousands with no point`
    this.checkCount(line, this.sites.push([...place, weight]))
  }

  finish(): Places {
    if (this.doubt) this.notes.warn(`${this.notes.path}, ${this.doubt}`)
    if (this.sites.some(([, , weight]) => weight > 0)) return onGlobe(this.sites)
    throw new InputError(`${this.notes.path} has no place${this.sites.length > 0 ? ' with a weight above 0' : 's'}`)
  }

  private degrees(row: Row, column: number, name: string, most: number): number {
    const cell = row.cells[column] ?? ''
    const [, figure = cell, side = ''] = DEGREES.exec(cell) ?? []
    const degrees = this.number(row, column, figure)
    if (Math.abs(degrees) > most)
      this.fail(row.line, `the ${name} is ${shown(cell)}, and must be within ${most} degrees`)
    return /[SW]/i.test(side) ? -Math.abs(degrees) : degrees
  }
}
