// What a table says of its own figures: their unit, and whether they are round trips.
import { InputError } from '../../kernel/errors.js'
import type { Measured } from './measured.js'
import type { Notes } from './options.js'
import { wordsOf, type Row } from './rows.js'

export type Meaning = Pick<Measured, 'unit' | 'isOneWay'>
type Unit = NonNullable<Meaning['unit']>

/** The short spellings are other words too, as in "us-east" and "King's". */
const UNITS: Array<[Unit, short: string, long: string]> = [
  ['ms', 'ms', 'msecs?|millis\\w*'],
  ['us', 'us', '[µμ]s|[uµμ]secs?|micros(ec\\w*)?'],
  ['ns', 'ns', 'nsecs?|nanos\\w*'],
  ['s', 's', 'secs?|seconds']
]
/** What stands before a unit in a title, but not in "every 10 seconds". */
const LEAD = '([([,/]|\\b(in|units?:?|rtts?|latency|latencies|delays?|pings?|trips?|times?|way|owd) )\\s*'
const [ONE_WAY, ROUND_TRIP] = [/\b(one.?way|owd)\b/i, /\b(rtts?|round.?trips?)\b/i]

/** `titles` are the lines above the figures, and a matrix's corner. The head of the figures' own column outranks them. */
export function meaningOf(notes: Notes, titles: readonly Row[], head = ''): Meaning {
  const words = wordsOf(head)
  const unit = UNITS.find(([, short, long]) => new RegExp(`(^|\\W)(${short}|${long})\\b`, 'i').test(words))?.[0]
  const way = waysIn(words).at(0) ?? stated(notes, titles, waysIn, 'round trips', 'leave one of them')
  return {
    unit: notes.unit ?? unit ?? stated(notes, titles, unitsIn, 'ms', "give the latency's unit"),
    isOneWay: way === 'one way'
  }
}

function waysIn(text: string): Array<'one way' | 'round trips'> {
  const words = wordsOf(text)
  return [
    ...(ONE_WAY.test(words) ? ['one way' as const] : []),
    ...(ROUND_TRIP.test(words) ? ['round trips' as const] : [])
  ]
}

function unitsIn(text: string): Unit[] {
  // In capitals it is a country, but for a name such as RTT_US.
  const words = wordsOf(text.replaceAll(/\bUS\b/g, 'USA'))
  const says = (short: string, long: string): boolean =>
    new RegExp(`${LEAD}${short}\\s*($|[)\\],.;:(])|(^|${LEAD})(${long})\\b`, 'i').test(words)
  return UNITS.filter(([, short, long]) => says(short, long)).map(([unit]) => unit)
}

/** A title is prose and may be misread, so the user hears of all but the usual. */
function stated<T extends string>(
  { path, warn }: Notes,
  titles: readonly Row[],
  find: (text: string) => T[],
  usual: T,
  advice: string
): T | undefined {
  const found = titles.flatMap(({ line, cells }) => cells.flatMap(find).map(value => ({ line, value })))
  if (found.length === 0) return undefined
  const [{ line, value }] = found
  const other = found.find(one => one.value !== value)
  if (other)
    throw new InputError(`${path}, line ${other.line}: both "${value}" and "${other.value}" are stated; ${advice}`)
  if (value !== usual) warn(`${path}, line ${line}: its figures are read as "${value}", as this line says`)
  return value
}
