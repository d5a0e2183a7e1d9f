// Recorded movement: rows of time, agent and place, gathered in any order and played in order of time.
import { MAX_COORDINATE } from '../../../overlay/index.js'
import type { Movement, MovementSink, Rows } from '../movement/movement.js'
import { MAX_PEERS, MAX_RUN_SECONDS } from '../../kernel/settings.js'
import { DAY_SECONDS, startTimeOf } from './midnight.js'

/** 36 bytes each. */
const MAX_ROWS = 100_000_000
const MAX_ID_LENGTH = 256
/** Seconds from zero: Unix times fit, and keep their milliseconds. */
const MAX_TIME = 1e12
const NONE = -1

export interface Trace extends Movement {
  /** Metres a second, over the fastest stretch between two rows of one agent. */
  readonly topSpeed: number
}

export class Recording {
  private readonly ids: string[] = []
  private readonly agents = new Map<string, number>()
  /** Four for each row: seconds, agent, x and z. */
  private values = sharedRows(1024)
  private rows = 0
  private earliest = Infinity
  private latest = -Infinity
  private isInOrder = true

  get isEmpty(): boolean {
    return this.rows === 0
  }

  /** Returns what is wrong with the row, if anything. */
  add(seconds: number, id: string, x: number, z: number): string | undefined {
    if (!(Math.abs(seconds) <= MAX_TIME)) return `a time of ${seconds} s is too large: give its --time-unit`
    this.isInOrder &&= seconds >= this.latest
    this.earliest = Math.min(this.earliest, seconds)
    this.latest = Math.max(this.latest, seconds)
    if (this.latest - Math.floor(this.earliest) > MAX_RUN_SECONDS)
      return `a trace spans at most ${MAX_RUN_SECONDS} s: if times are not in seconds, give their --time-unit`
    if (!(Math.abs(x) <= MAX_COORDINATE && Math.abs(z) <= MAX_COORDINATE))
      return `the place ${x}, ${z} is beyond the limit of ${MAX_COORDINATE} m`
    if (this.rows === MAX_ROWS) return `a trace has at most ${MAX_ROWS} rows`
    let agent = this.agents.get(id)
    if (agent === undefined) {
      if (id.length > MAX_ID_LENGTH) return `an id has at most ${MAX_ID_LENGTH} characters`
      // Programs that hold everything in one array of numbers write the id 7 as 7.0 or 7.0e+00.
      // Ids are copied, since a slice of a string would keep the file's whole chunk in memory.
      const isWhole = /^\d+\.(0*|\d+e\+?\d+)$/i.test(id) && Number.isSafeInteger(Number(id))
      const [copy, name] = [id, isWhole ? String(Number(id)) : id.normalize()].map(text => Buffer.from(text).toString())
      if (!this.agents.has(name) && this.ids.length === MAX_PEERS) return `a trace has at most ${MAX_PEERS} ids`
      agent = this.agents.get(name) ?? this.ids.push(name) - 1
      this.agents.set(copy, agent).set(name, agent)
    }
    if (4 * this.rows === this.values.length) {
      const grown = sharedRows(Math.min(MAX_ROWS, 2 * this.rows))
      grown.set(this.values)
      this.values = grown
    }
    const at = 4 * this.rows++
    this.values[at] = seconds
    this.values[at + 1] = agent
    this.values[at + 2] = x
    this.values[at + 3] = z
    return undefined
  }

  /** For clock times without a date: moves those after midnight to the next day. False if they cannot be told. */
  passMidnight(): boolean {
    if (this.isEmpty || this.latest >= DAY_SECONDS) return true
    const values = this.values.subarray(0, 4 * this.rows)
    const start = startTimeOf(values)
    for (let at = 0; at < values.length; at += 4) if (values[at] < start) values[at] += DAY_SECONDS
    this.isInOrder &&= start === 0
    return !Number.isNaN(start)
  }

  finish(): Trace {
    const values = this.values.subarray(0, 4 * this.rows)
    const rows = this.isInOrder ? values : inOrder(values)
    const startSeconds = Math.floor(rows[0])
    const following = new Int32Array(new SharedArrayBuffer(4 * this.rows))
    const firstRows = new Int32Array(this.ids.length).fill(NONE)
    for (let row = this.rows - 1; row >= 0; row--) {
      const agent = rows[4 * row + 1]
      rows[4 * row] = Math.round(1000 * (rows[4 * row] - startSeconds))
      following[row] = firstRows[agent]
      firstRows[agent] = row
    }
    return new Playback({ ids: this.ids, startSeconds, rows, following })
  }
}

function sharedRows(count: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(32 * count))
}

/** Rows of equal time keep their order. */
function inOrder(values: Float64Array): Float64Array {
  const rows = Int32Array.from({ length: values.length / 4 }, (_, row) => row)
  rows.sort((a, b) => values[4 * a] - values[4 * b] || a - b)
  const sorted = sharedRows(rows.length)
  for (let at = 0; at < sorted.length; at++) sorted[at] = values[4 * rows[at >> 2] + (at & 3)]
  return sorted
}

export class Playback implements Trace {
  readonly ids: readonly string[]
  readonly startSeconds: number
  readonly endMs: number
  private readonly values: Float64Array
  private readonly following: Int32Array
  private played = 0

  constructor(readonly recipe: Rows) {
    this.ids = recipe.ids
    this.startSeconds = recipe.startSeconds
    this.values = recipe.rows
    this.following = recipe.following
    this.endMs = this.values[this.values.length - 4]
  }

  get topSpeed(): number {
    let topSquare = 0
    for (let row = 0; row < this.following.length; row++)
      topSquare = Math.max(topSquare, this.velocity(row, 2) ** 2 + this.velocity(row, 3) ** 2)
    return Math.sqrt(topSquare)
  }

  get area(): Trace['area'] {
    const [[x, width], [z, depth]] = [2, 3].map(axis => {
      let [low, high] = [Infinity, -Infinity]
      for (let at = axis; at < this.values.length; at += 4) {
        low = Math.min(low, this.values[at])
        high = Math.max(high, this.values[at])
      }
      return [low, high - low]
    })
    return { x, z, size: Math.max(width, depth) }
  }

  get nextMs(): number {
    return this.played < this.following.length ? this.values[4 * this.played] | 0 : Infinity
  }

  play(sink: MovementSink): void {
    const { values, nextMs } = this
    while (this.nextMs === nextMs) {
      const row = this.played++
      const agent = values[4 * row + 1] | 0
      sink.step(agent, values[4 * row + 2], values[4 * row + 3], this.velocity(row, 2), this.velocity(row, 3))
      if (this.following[row] === NONE) sink.exit(agent)
    }
  }

  /** Two rows at one time are a jump, not a speed. */
  private velocity(row: number, axis: number): number {
    const { values } = this
    const next = this.following[row]
    const spanMs = next === NONE ? 0 : values[4 * next] - values[4 * row]
    if (spanMs === 0) return 0
    const velocity = (1000 * (values[4 * next + axis] - values[4 * row + axis])) / spanMs
    return Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, velocity))
  }
}
