// Finds the columns of a list of pairs, or of places on the globe, by the words of its header.
import { InputError } from '../../kernel/errors.js'
import { shown } from '../traces/cells.js'
import type { GlobeLayout } from './globe.js'
import type { Notes } from './options.js'
import type { PairLayout } from './pairs.js'
import { isNumber, wordsOf, type Row } from './rows.js'

const [FROM, TO] = [/^(from|src|source|origin)\b/i, /^(to|dst|dest|destination|target)\b/i]
const [LATITUDE, LONGITUDE] = [/^lat(itude)?\b/i, /^(lon|lng|long|longitude)\b/i]
const TYPICAL = /\b(avg|average|mean|median)\b/i
const ID = /\b(id|index|code)\b/i
const NO_DELAY =
  /\b(jitter|loss|lost|[ms]?dev|deviation|std\w*|sd|var|variance|variation|count|samples|seq|timestamp|date|hops)\b/i
// In each list, the surest words come first.
const DELAYS = [/\b(rtt|round.?trip)\b/i, /\blatency\b/i, /\b(ping|delay|one.?way|owd)\b/i, TYPICAL, /\b(ms|us)\b/i]
const WEIGHTS = [/\bweights?\b/i, /\b(share|pop|population|users|peers|players)\b/i, /\bcount\b/i]
const ENDS = [
  /^\w+$/,
  /^\w+ (id|name|host|hostname|node|ip|addr|address)$/i,
  /\b(city|site)\b/i,
  /\b(location|region)\b/i,
  /^(?!.*\b(country|continent|port|lat|latitude|lon|lng|longitude)\b)/i,
  /./
]

export class Header {
  private readonly words: string[]

  constructor(
    private readonly notes: Notes,
    private readonly row: Row
  ) {
    this.words = row.cells.map(wordsOf)
  }

  pairs(): PairLayout['columns'] | undefined {
    const [froms, tos] = [this.matching(FROM), this.matching(TO)]
    if (froms.length === 0 || tos.length === 0 || this.row.cells.some(cell => isNumber(cell))) return undefined
    const delays = this.surest(DELAYS, [FROM, TO, ID, NO_DELAY])
    if (delays.length === 0) return undefined
    // Both ends must be named alike, or no place would be both.
    const end = ENDS.find(one => [froms, tos].every(among => this.matching(one, among).length > 0))!
    return [
      this.chosen('the source', froms, end),
      this.chosen('the destination', tos, end),
      this.chosen('the latency', delays, TYPICAL)
    ]
  }

  /** `below` is the first row of places. */
  globe(below: readonly string[] = []): GlobeLayout['columns'] | undefined {
    const [latitudes, longitudes] = [this.matching(LATITUDE), this.matching(LONGITUDE)]
    if (latitudes.length === 0 || longitudes.length === 0) return undefined
    const weights = this.surest(WEIGHTS, [ID])
    const unread = this.surest([/./], [LATITUDE, LONGITUDE, ID]).filter(column => isNumber(below[column]))
    if (weights.length === 0 && unread.length > 0)
      this.warn(`all places weigh the same; if ${this.listed(unread, ' or ')} is their weight, head it "weight"`)
    const weight = weights.length > 0 ? this.chosen('the weight', weights) : undefined
    return [this.chosen('the latitude', latitudes), this.chosen('the longitude', longitudes), weight]
  }

  /** For a column that is taken for its position alone. */
  checkDelay(column: number): void {
    if (![ID, NO_DELAY].some(pattern => pattern.test(this.words[column] ?? ''))) return
    const problem = `${this.listed([column])} is no latency; head the column of round trips "rtt"`
    throw new InputError(`${this.notes.path}, line ${this.row.line}: ${problem}`)
  }

  private matching(pattern: RegExp, among = [...this.words.keys()]): number[] {
    return among.filter(column => pattern.test(this.words[column]))
  }

  private surest(patterns: readonly RegExp[], unless: readonly RegExp[]): number[] {
    const among = [...this.words.keys()].filter(column => !unless.some(pattern => pattern.test(this.words[column])))
    return patterns.map(pattern => this.matching(pattern, among)).find(found => found.length > 0) ?? []
  }

  private chosen(what: string, columns: number[], preferred = /./): number {
    const column = this.matching(preferred, columns).at(0) ?? columns[0]
    const others = columns.filter(other => other !== column)
    if (others.length > 0)
      this.warn(`${this.listed([column])} is read as ${what}, and not ${this.listed(others, ' or ')}`)
    return column
  }

  private listed(columns: readonly number[], joint = ''): string {
    return columns.map(column => shown(this.row.cells[column])).join(joint)
  }

  private warn(text: string): void {
    this.notes.warn(`${this.notes.path}, line ${this.row.line}: ${text}`)
  }
}
