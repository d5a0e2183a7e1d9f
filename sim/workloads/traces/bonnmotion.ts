// BonnMotion's own movement files: a line for each node, of waypoints as `t x y`, or as `t x y z` below `#3D`.
import { decimal, shown } from './cells.js'
import { LineReader } from './lines.js'
import { metresIn, secondsIn } from './options.js'

/** A day of waypoints, one a second. */
export const MAX_NODE_LINE_LENGTH = 8_000_000

export class BonnMotion extends LineReader {
  private stride = 3
  private endSeconds = 0
  private readonly ends: Array<[seconds: number, x: number, y: number]> = []

  take(text: string, line: number): void {
    this.line = line
    if (/^#\s*3D\s*$/i.test(text)) this.stride = 4
    if (text.startsWith('#') || text.trim() === '') return
    const cells = text.trim().split(/\s+/)
    const numbers = cells.map(decimal)
    const odd = numbers.findIndex(Number.isNaN)
    if (odd >= 0) this.fail(`${shown(cells[odd])} is not a plain number such as -1234.5`)
    if (numbers.length % this.stride !== 0)
      this.fail(
        `${numbers.length} numbers are no whole waypoints of ${this.stride}; a file with heights begins with #3D`
      )
    const [seconds, metres] = [secondsIn(this.options) ?? 1, metresIn(this.options) ?? 1]
    const node = this.ends.length
    for (let at = 0; at < numbers.length; at += this.stride) {
      const [t, x, y] = numbers.slice(at, at + 3)
      if (t < numbers[at - this.stride]) this.fail(`time goes back to ${t}; a file with heights begins with #3D`)
      this.add(t * seconds, String(node), x * metres, y * metres)
      this.ends[node] = [t * seconds, x * metres, y * metres]
    }
    this.endSeconds = Math.max(this.endSeconds, this.ends[node][0])
  }

  /** A node stays at its last waypoint. */
  finish(): void {
    for (const [node, [seconds, x, y]] of this.ends.entries())
      if (seconds < this.endSeconds) this.recording.add(this.endSeconds, String(node), x, y)
  }
}
