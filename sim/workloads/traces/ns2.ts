// ns-2 movement files, as setdest, BonnMotion and SUMO write them: each node's start, and timed orders to move.
import { MAX_PEERS, MAX_RUN_SECONDS } from '../../kernel/settings.js'
import { decimal, shown } from './cells.js'
import { LineReader } from './lines.js'
import { metresIn, secondsIn } from './options.js'

/** Tcl separates statements with semicolons, outside quotes and braces. */
const STATEMENT = /("[^"]*"?|\{[^}]*\}?|[^;])+/g
const TIMED = /^\$ns_?\s+at\s+(\S+)\s+["{]\s*(.*?)\s*["}]/
const COMMAND = /^\\?\$node_?\((\w+)\)\s+(.*)/
const MAX_ORDERS = 10_000_000

type Point = [x: number, y: number]
/** A jump on one axis, or a journey. */
type Order = { line: number; seconds: number } & ({ axis: number; value: number } | { to: Point; speed: number })

export function isNs2(lines: readonly string[]): boolean {
  return lines.some(line => /^\s*\$(node_?\(|ns_?\s+at\s)/.test(line))
}

/** A comment runs to the end of its line. */
function statementsIn(text: string): string[] {
  const statements = (text.match(STATEMENT) ?? []).map(statement => statement.trim())
  const comment = statements.findIndex(statement => statement.startsWith('#'))
  return comment < 0 ? statements : statements.slice(0, comment)
}

export class Ns2 extends LineReader {
  private readonly nodes = new Map<string, Order[]>()
  private orders = 0
  private lastSeconds = 0

  take(text: string, line: number): void {
    this.line = line
    for (const statement of statementsIn(text)) {
      const [, time = '0', script = statement] = TIMED.exec(statement) ?? []
      for (const command of statementsIn(script)) this.takeCommand(command, time, statement)
    }
  }

  private takeCommand(command: string, time: string, statement: string): void {
    const [, id, rest] = COMMAND.exec(command) ?? []
    if (id === undefined) return command.includes('setdest') ? this.misread(command) : undefined
    const [verb, ...words] = rest.split(/\s+/)
    const axis = verb === 'set' ? ['X_', 'Y_'].indexOf(words.shift() ?? '') : -1
    if (verb !== 'setdest' && axis < 0) return
    const [seconds, ...numbers] = [time, ...words].map(decimal)
    if (numbers.length !== (axis < 0 ? 3 : 1) || numbers.some(Number.isNaN) || !(seconds >= 0) || numbers[2] < 0)
      this.misread(statement)
    if (++this.orders > MAX_ORDERS || this.nodes.size > MAX_PEERS)
      this.fail(`a movement file has at most ${MAX_ORDERS} orders, for ${MAX_PEERS} nodes`)
    const what = axis < 0 ? { to: [numbers[0], numbers[1]] as Point, speed: numbers[2] } : { axis, value: numbers[0] }
    const order = { line: this.line, seconds, ...what }
    if (this.nodes.get(id)?.push(order) === undefined) this.nodes.set(id, [order])
    this.lastSeconds = Math.max(this.lastSeconds, seconds)
  }

  /** The file does not say when the run ends, so it ends when the last order has been carried out. */
  finish(): void {
    const courses = [...this.nodes].map(([id, orders]) => ({ id, orders, points: this.courseOf(id, orders) }))
    const lastArrival = courses.reduce((latest, { points }) => Math.max(latest, points.at(-1)![0]), 0)
    const [seconds, metres] = [secondsIn(this.options) ?? 1, metresIn(this.options) ?? 1]
    const end = Math.max(this.lastSeconds, Math.min(MAX_RUN_SECONDS / seconds, lastArrival))
    for (const { id, orders, points } of courses) {
      cutAt(points, end)
      for (const [t, x, y] of points) {
        const problem = this.recording.add(t * seconds, id, x * metres, y * metres)
        if (problem !== undefined) this.fail(problem, orders.findLast(order => order.seconds <= t)!.line)
      }
    }
  }

  private courseOf(id: string, orders: Order[]): number[][] {
    const points = [[0, NaN, NaN]]
    const isStart = (order: Order): number => Number(order.seconds === 0 && 'axis' in order)
    for (const order of orders.sort((a, b) => a.seconds - b.seconds || isStart(b) - isStart(a))) {
      const isPlaced = !points[0].some(Number.isNaN)
      if ('axis' in order && (!isPlaced || order.seconds === 0)) {
        points[0] = points[0].with(0, order.seconds).with(1 + order.axis, order.value)
        continue
      }
      if (!isPlaced) break
      const [t, x, y] = cutAt(points, order.seconds)
      if ('axis' in order) {
        // The two axes of one jump come in two orders.
        if (points.at(-2)?.[0] === t) points.pop()
        points.push([t, x, y].with(1 + order.axis, order.value))
        continue
      }
      const takes = Math.hypot(order.to[0] - x, order.to[1] - y) / order.speed
      if (takes > 0 && takes < Infinity) points.push([t + takes, ...order.to])
    }
    if (points[0].some(Number.isNaN))
      this.fail(`node ${id} has no place to start from: set its X_ and Y_`, orders[0].line)
    return points
  }

  private misread(text: string): never {
    this.fail(`${shown(text)} is not like $ns_ at 2.5 "$node_(0) setdest 10 20 1.4" or $node_(0) set X_ 10`)
  }
}

/** Ends the course at that time, on the way or after a wait, and returns its last point. */
function cutAt(points: number[][], seconds: number): number[] {
  const last = points.at(-1)!
  if (last[0] < seconds) points.push(last.with(0, seconds))
  else if (last[0] > seconds) {
    const before = points.at(-2)!
    const share = (seconds - before[0]) / (last[0] - before[0])
    points.pop()
    if (share > 0) points.push(before.map((value, at) => value + share * (last[at] - value)).with(0, seconds))
  }
  return points.at(-1)!
}
