// Tells the columns of a table without a header by their numbers: each agent's times step evenly, and its places little.
import { clockSeconds, decimal } from './cells.js'
import { groupBy } from '../../../src/model/lists.js'

/** Of an agent's steps in time, at least this share are the usual one. */
const EVEN_SHARE = 0.5
/** The reading that wins must move agents this many times less than the next. */
const CLEAR_LEAD = 3

interface Guess {
  /** As `--columns` takes them, with as many places as are not constant. */
  columns: string[]
  /** What may be said against taking it unasked. */
  doubt?: string
}

interface Reading {
  time: number
  id: number
  /** How far an agent goes in a step, as a share of the other columns' spread. */
  jumpiness: number
}

export function guessColumns(rows: ReadonlyArray<readonly string[]>): Guess {
  const values = rows[0].map((_, column) => rows.map(cells => numberIn(cells[column] ?? '')))
  const all = values.map((_, column) => column)
  const numeric = all.filter(column => !values[column].some(Number.isNaN))
  const ids = all.filter(column => !numeric.includes(column) || values[column].every(Number.isInteger))
  const [best, second] = ids
    .flatMap(id => {
      const agents = [...groupBy(rows.keys(), row => rows[row][id]).values()]
      return numeric.flatMap(time => (time === id ? [] : (readingOf(values, agents, numeric, time, id) ?? [])))
    })
    .sort((a, b) => a.jumpiness - b.jumpiness) as Array<Reading | undefined>
  if (!best) return { columns: ['t', 'id', 'x', 'z'], doubt: 'its numbers do not show which are times and ids' }
  const rest = numeric.filter(column => column !== best.time && column !== best.id)
  const places = rest.length === 2 ? rest : rest.filter(column => spreadOf(values[column]) > 0)
  const roles = new Map([
    [best.time, 't'],
    [best.id, 'id'],
    [places[0], 'x'],
    [places[1], 'z']
  ])
  const columns = all.map(column => roles.get(column) ?? '-')
  while (columns.at(-1) === '-') columns.pop()
  if (second && !(CLEAR_LEAD * best.jumpiness < second.jumpiness))
    return { columns, doubt: 'its times and ids could be told apart in several ways' }
  return { columns, doubt: places.length === 2 ? undefined : `${places.length} of its columns could be coordinates` }
}

/** Those with numbers in the same cells as most have. */
export function usualRows(rows: readonly string[][]): string[][] {
  const shapes = rows.map(cells => cells.map(cell => Number.isNaN(numberIn(cell))).join())
  const usual = shapes.toSorted()[shapes.length >> 1]
  return rows.filter((_, row) => shapes[row] === usual)
}

export function numberIn(cell: string): number {
  return clockSeconds(cell.trim()) ?? decimal(cell.trim().replace(',', '.'))
}

function readingOf(
  values: readonly number[][],
  agents: readonly number[][],
  numeric: readonly number[],
  time: number,
  id: number
): Reading | undefined {
  const times = values[time]
  const steps = agents.flatMap(rows => {
    const inOrder = rows.toSorted((a, b) => times[a] - times[b])
    return inOrder.slice(1).map((row, index) => [inOrder[index], row])
  })
  const gaps = steps.map(([from, to]) => times[to] - times[from]).sort((a, b) => a - b)
  const usual = gaps[gaps.length >> 1]
  const evenCount = gaps.filter(gap => Math.abs(gap - usual) <= 0.1 * usual).length
  if (!(usual > 0) || evenCount < EVEN_SHARE * gaps.length) return undefined
  let jumpiness = 0
  for (const column of numeric) {
    const [some, spread] = [values[column], spreadOf(values[column])]
    if (column === time || column === id || spread === 0) continue
    jumpiness += steps.reduce((sum, [from, to]) => sum + Math.abs(some[to] - some[from]), 0) / steps.length / spread
  }
  return { time, id, jumpiness }
}

export function spreadOf(values: readonly number[]): number {
  return values.reduce((a, b) => Math.max(a, b), -Infinity) - values.reduce((a, b) => Math.min(a, b), Infinity)
}
