// Recorded movement: rows of time, id and place, kept in typed arrays in the order of the file.
import { MAX_COORDINATE } from '../../overlay/index.js'
import { InputError } from '../errors.js'
import { MAX_PEERS, MAX_RUN_SECONDS } from '../settings.js'
import type { Movement, Stage } from './movement.js'
import { readTable, shown, type Row } from './table.js'

const COLUMNS = ['t', 'id', 'x', 'z']
const [T, ID, X, Z] = [0, 1, 2, 3]
/** 28 bytes each. */
const MAX_ROWS = 100_000_000
const MAX_ID_LENGTH = 256
/** Seconds from zero: Unix times fit, and keep their milliseconds. */
const MAX_TIME = 1e12
const NONE = -1

export interface Trace extends Movement {
  /** Metres a second, over the fastest stretch between two rows of one agent. */
  readonly topSpeed: number
}

export function readTrace(path: string): Trace {
  const trace = new RecordedTrace()
  readTable(path, COLUMNS, row => trace.add(row))
  if (trace.ids.length === 0) throw new InputError(`${path} has no rows below its header`)
  return trace
}

class RecordedTrace implements Trace {
  readonly ids: string[] = []
  startSeconds = 0
  endMs = 0
  topSpeed = 0
  /** Three for each row: its time, its agent, and that agent's next row. */
  private whole = new Int32Array(3 * 1024)
  /** Two for each row: x and z. */
  private places = new Float64Array(2 * 1024)
  private rows = 0
  private played = 0
  private lastSeconds = -Infinity
  private readonly agents = new Map<string, number>()
  private readonly lastRows: number[] = []

  get nextMs(): number {
    return this.played < this.rows ? this.whole[3 * this.played] : Infinity
  }

  play(stage: Stage): void {
    const { whole, places, nextMs } = this
    while (this.nextMs === nextMs) {
      const row = this.played++
      const agent = whole[3 * row + 1]
      const next = whole[3 * row + 2]
      stage.step(agent, places[2 * row], places[2 * row + 1], this.velocity(row, next, 0), this.velocity(row, next, 1))
      if (next === NONE) stage.exit(agent)
    }
  }

  add(row: Row): void {
    const timeMs = this.readTime(row)
    const agent = this.readAgent(row)
    if (this.rows === MAX_ROWS) row.fail(`a trace has at most ${MAX_ROWS} rows`)
    if (3 * this.rows === this.whole.length) this.grow()
    const added = this.rows++
    this.whole[3 * added] = this.endMs = timeMs
    this.whole[3 * added + 1] = agent
    this.whole[3 * added + 2] = NONE
    this.places[2 * added] = readCoordinate(row, X)
    this.places[2 * added + 1] = readCoordinate(row, Z)
    const previous = this.lastRows[agent]
    this.lastRows[agent] = added
    if (previous === NONE) return
    this.whole[3 * previous + 2] = added
    const speed = Math.sqrt(this.velocity(previous, added, 0) ** 2 + this.velocity(previous, added, 1) ** 2)
    if (speed > this.topSpeed) this.topSpeed = speed
  }

  /** Two rows at one time are a jump, not a speed. */
  private velocity(row: number, next: number, axis: number): number {
    const spanMs = next === NONE ? 0 : this.whole[3 * next] - this.whole[3 * row]
    if (spanMs === 0) return 0
    const velocity = (1000 * (this.places[2 * next + axis] - this.places[2 * row + axis])) / spanMs
    return Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, velocity))
  }

  private readTime(row: Row): number {
    const seconds = row.number(T)
    if (Math.abs(seconds) > MAX_TIME) row.fail(`t is ${shown(row.text(T))}, which is too large for seconds`)
    if (seconds < this.lastSeconds) row.fail(`t goes back from ${this.lastSeconds} to ${seconds}: sort the rows by t`)
    if (this.rows === 0) this.startSeconds = Math.floor(seconds)
    if (seconds - this.startSeconds > MAX_RUN_SECONDS) {
      row.fail(`a trace spans at most ${MAX_RUN_SECONDS} s: is t in seconds?`)
    }
    this.lastSeconds = seconds
    return Math.round(1000 * (seconds - this.startSeconds))
  }

  private readAgent(row: Row): number {
    const text = row.text(ID)
    const known = this.agents.get(text)
    if (known !== undefined) return known
    if (text.length > MAX_ID_LENGTH) row.fail(`an id has at most ${MAX_ID_LENGTH} characters`)
    if (this.ids.length === MAX_PEERS) row.fail(`a trace has at most ${MAX_PEERS} ids`)
    // A copy, since a slice would keep its whole chunk of the file in memory.
    const id = Buffer.from(text).toString()
    this.agents.set(id, this.ids.length)
    this.lastRows.push(NONE)
    return this.ids.push(id) - 1
  }

  private grow(): void {
    const rows = Math.min(MAX_ROWS, 2 * this.rows)
    const [whole, places] = [new Int32Array(3 * rows), new Float64Array(2 * rows)]
    whole.set(this.whole)
    places.set(this.places)
    this.whole = whole
    this.places = places
  }
}

function readCoordinate(row: Row, column: number): number {
  const value = row.number(column)
  if (Math.abs(value) <= MAX_COORDINATE) return value
  return row.fail(`${COLUMNS[column]} is ${shown(row.text(column))}, beyond the limit of ${MAX_COORDINATE} m`)
}
