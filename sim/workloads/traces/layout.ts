// Finds from the first lines of a table where its rows begin, what separates their cells, and which columns hold what.
import { InputError } from '../../kernel/errors.js'
import { DELIMITERS, isBlank, isMissing, shown, split } from './cells.js'
import { guessColumns, numberIn, spreadOf, usualRows } from './guess.js'
import { readName, scaleOf, type Name, type Role } from './names.js'
import { metresIn, secondsIn, type TraceOptions } from './options.js'

/** Titles and notes may stand above the table. */
const MAX_LINES_ABOVE = 50
const MIN_COLUMNS = 4
const MAX_GUESSED_COLUMNS = 16
const NAME_THEM = 'name the columns from the left, as in --columns'

export interface Column {
  place: number
  /** As messages call it. */
  name: string
  /** Seconds or metres in one of its units. */
  scale: number
  kind: string | undefined
}

export type Columns = readonly [time: Column, id: Column, x: Column, z: Column]

export interface Layout {
  delimiter: string
  /** Lines up to this one, from 1, hold no rows. */
  linesAbove: number
  header: readonly string[] | undefined
  width: number
  /** One set, or one for each kind of agent that has columns of its own. */
  kinds: readonly Columns[]
  /** For the user to check, if the file has no header. */
  guess: string | undefined
}

interface Start {
  delimiter: string
  line: number
  cells: string[]
}

export function findLayout(path: string, lines: readonly string[], options: TraceOptions): Layout {
  const first = findFirstRow(lines)
  const heading = findHeader(lines.slice(0, first ? first.line - 1 : MAX_LINES_ABOVE), first, options)
  const start = heading ?? first
  if (!start) throw new InputError(`${path} has no header that names the columns t,id,x,z, and no row of numbers`)
  const { delimiter } = start
  const fail = (problem: string): never => {
    throw new InputError(`${path}, line ${start.line}: ${problem}`)
  }
  const units = findUnits(lines, start, heading !== undefined)
  const linesAbove = heading ? (units ?? start).line : start.line - 1
  const rows = (): string[][] =>
    lines
      .slice(linesAbove)
      .map(line => (line.startsWith('#') ? [] : (split(line, delimiter) ?? [])))
      .filter(cells => !isBlank(cells))
  const width = heading ? start.cells.length : start.cells.findLastIndex(cell => cell.trim() !== '') + 1
  const guess = options.columns || heading ? undefined : guessFor(rows(), width, options, fail)
  const labels = (options.columns ?? guess ?? start.cells).map(label => label.trim())
  if (labels.length > start.cells.length) fail(`--columns names ${labels.length} columns, but there are only ${width}`)
  const names = labels.map((label, place) => {
    const [name, headed] = [readName(label), heading && readName(heading.cells[place])]
    const unit = units?.cells[place] ?? ''
    // A unit in the header holds, however the column was picked.
    const below = name && name.role !== 'frame' && !isMissing(unit) ? (scaleOf(name.role, unit) ?? NaN) : undefined
    return name && { scale: headed?.scale ?? below, ...name }
  })
  const kinds = byKind(names, labels).map(some => columnsOf(some, labels, rows, options, fail))
  return { delimiter, linesAbove, header: heading?.cells, width, kinds, guess: guess?.join() }
}

function findFirstRow(lines: readonly string[]): Start | undefined {
  for (const [index, text] of lines.slice(0, MAX_LINES_ABOVE + 1).entries()) {
    if (text.startsWith('#')) continue
    // Commas come last, since they may mark decimals.
    for (const delimiter of [...DELIMITERS.slice(1), DELIMITERS[0]]) {
      const cells = split(text, delimiter) ?? []
      const numbers = cells.filter(cell => !cell.trim().endsWith(',') && !Number.isNaN(numberIn(cell))).length
      const isRow = cells.length >= MIN_COLUMNS && numbers >= MIN_COLUMNS - 1
      if (isRow && (delimiter !== ' ' || 2 * numbers > cells.length))
        return { delimiter, line: index + 1 - damagedRowsAbove(lines, index, delimiter), cells }
    }
  }
  return undefined
}

/** They must be refused by name, not passed over as a title. */
function damagedRowsAbove(lines: readonly string[], index: number, delimiter: string): number {
  const isRow = (text: string): boolean => {
    const cells = split(text, delimiter) ?? []
    const numbers = cells.filter(cell => !Number.isNaN(numberIn(cell))).length
    return numbers >= 2 && 2 * numbers >= cells.length && !/^#\s/.test(text)
  }
  return index - 1 - lines.slice(0, index).findLastIndex(text => !isRow(text))
}

/** The line that names most columns; or for names that mean nothing here, one that fits the first row. */
function findHeader(above: readonly string[], first: Start | undefined, { columns }: TraceOptions): Start | undefined {
  let [best, mostRoles] = [undefined as Start | undefined, 1]
  for (const [index, text] of above.entries()) {
    for (const delimiter of first ? [first.delimiter, ...DELIMITERS] : DELIMITERS) {
      const cells = split(text.replace(/^[#%]\s*/, ''), delimiter) ?? []
      const roles = new Set(cells.flatMap(cell => readName(cell)?.role ?? [])).size
      const isProse = delimiter === ' ' && cells.length !== (first?.cells.length ?? cells.length)
      if (roles > mostRoles && !isProse) [best, mostRoles] = [{ delimiter, line: index + 1, cells }, roles]
    }
  }
  if (best && first && best.cells.length === first.cells.length) return { ...best, delimiter: first.delimiter }
  if (best || !first || columns) return best
  const line = above.findLastIndex(text => text.trim() !== '') + 1
  const cells = split(above[line - 1] ?? '', first.delimiter) ?? []
  const isHeader = cells.length === first.cells.length && cells.every(cell => cell.trim() !== '')
  return isHeader && first.delimiter !== ' ' && !cells[0].startsWith('#') ? { ...first, line, cells } : undefined
}

/** A row with no number and with a unit, right below the header, or else right above the first row. */
function findUnits(
  lines: readonly string[],
  { line, delimiter, cells: named }: Start,
  isHeader: boolean
): Start | undefined {
  const isFilled = (text: string): boolean => !isBlank(split(text, delimiter) ?? [text])
  const index = isHeader
    ? lines.findIndex((text, at) => at >= line && isFilled(text))
    : lines.slice(0, line - 1).findLastIndex(isFilled)
  const cells = split(lines[index]?.replace(/^[#%]\s*/, '') ?? '', delimiter) ?? []
  // Among blanks, the id's empty cell leaves no trace.
  const id = named.findIndex(cell => readName(cell)?.role === 'id')
  if (delimiter === ' ' && id >= 0 && cells.length === named.length - 1) cells.splice(id, 0, '')
  const isUnit = (cell: string): boolean => !readName(cell) && (scaleOf('t', cell) ?? scaleOf('x', cell)) !== undefined
  const fits = delimiter === ' ' ? cells.length === named.length : cells.length > 1
  const isUnits = fits && cells.some(isUnit) && cells.every(cell => Number.isNaN(numberIn(cell)))
  return isUnits ? { delimiter, line: index + 1, cells } : undefined
}

/** SUMO gives vehicles and persons columns of their own, and its z is the height. */
function byKind(names: ReadonlyArray<Name | undefined>, labels: readonly string[]): Array<typeof names> {
  const isSumo = labels.some(label => label.toLowerCase() === 'timestep_time')
  const level = names.map(name => (isSumo && name?.role === 'z' ? undefined : name))
  const has = (kind: string, role: Role): boolean => names.some(name => name?.kind === kind && name.role === role)
  const kinds = [...new Set(names.flatMap(name => name?.kind ?? []))].filter(kind => has(kind, 'id') && has(kind, 'x'))
  const isOf = (kind: string, name?: Name): boolean =>
    name?.kind === kind || name?.role === 't' || name?.role === 'frame'
  return kinds.length < 2 ? [level] : kinds.map(kind => level.map(name => (isOf(kind, name) ? name : undefined)))
}

function guessFor(rows: string[][], width: number, options: TraceOptions, fail: (problem: string) => never): string[] {
  if (width > MAX_GUESSED_COLUMNS) fail(`there is no header: ${NAME_THEM} t,id,x,z`)
  const cut = rows.map(cells => cells.slice(0, width))
  const whole = cut.filter(cells => !cells.some(isMissing))
  const { columns, doubt } = guessColumns(usualRows(whole.length > 0 ? whole : cut))
  const time = columns.indexOf('t')
  const mayBeFrames =
    secondsIn(options) === undefined && rows.every(cells => Number.isInteger(numberIn(cells[time] ?? '')))
  const settleTime = '--frame-rate if they are frame numbers, or --time-unit'
  if (doubt)
    fail(
      `there is no header, and ${doubt}: ${NAME_THEM} ${columns.join()}${mayBeFrames ? `, and add ${settleTime}` : ''}`
    )
  if (mayBeFrames) fail(`there is no header, and the times in column ${time + 1} are whole numbers: add ${settleTime}`)
  return columns
}

function columnsOf(
  names: ReadonlyArray<Name | undefined>,
  labels: readonly string[],
  rows: () => string[][],
  options: TraceOptions,
  fail: (problem: string) => never
): Columns {
  const lacking = (role: string): never => {
    if (options.columns) return fail(`--columns lacks ${role}`)
    const known = names.map(name => name?.role ?? '-').join()
    return fail(`no column ${role}: ${NAME_THEM} ${known}, with ${role} in place of its column's -`)
  }
  const find = (role: Role): number | undefined => {
    const all = names.flatMap((name, place) => (name?.role === role ? [place] : []))
    const exact = all.filter(place => names[place]!.isExact)
    const [one, other] = exact.length > 0 ? exact : all
    if (other !== undefined)
      fail(`two columns could be ${role}, ${shown(labels[one])} and ${shown(labels[other])}: pick one with --columns`)
    return one
  }
  const columnAt = (place: number, given: number | undefined, flag: string): Column => {
    const scale = given ?? names[place]!.scale ?? 1
    if (Number.isNaN(scale)) fail(`${shown(labels[place])} is in an unknown unit: give it with ${flag}`)
    return { place, name: labels[place].toLowerCase(), scale, kind: names[place]!.kind }
  }
  const [t, frame] = [find('t'), find('frame')]
  const time = (options.frameRate === undefined ? (t ?? frame) : (frame ?? t)) ?? lacking('t')
  if (time === frame && options.frameRate === undefined) fail('times are frame numbers: add --frame-rate')
  const [id, x, y, z] = [find('id') ?? lacking('id'), find('x') ?? lacking('x'), find('y'), find('z')]
  const ground = y === undefined || z === undefined ? (z ?? y ?? lacking('z')) : groundAxis(y, z, rows())
  if (ground === undefined) {
    const picks = [z, y].map(kept => {
      const roles = new Map([
        [time, names[time]!.role],
        [id, 'id'],
        [x, 'x'],
        [kept, 'z']
      ])
      return labels.map((_, place) => roles.get(place) ?? '-').join()
    })
    return fail(`both y and z vary: add --columns ${picks[0]} if y is up, or --columns ${picks[1]} if z is`)
  }
  const [across, along] = [x, ground].map(place => columnAt(place, metresIn(options), '--unit'))
  return [columnAt(time, secondsIn(options), '--time-unit'), columnAt(id, 1, ''), across, along]
}

/** Of y and z, the one that is not the height, if the other stays the same. */
function groundAxis(y: number, z: number, rows: readonly string[][]): number | undefined {
  const varies = (place: number): boolean =>
    spreadOf(rows.map(cells => numberIn(cells[place] ?? '')).filter(value => !Number.isNaN(value))) > 0
  return !varies(y) ? z : varies(z) ? undefined : y
}
