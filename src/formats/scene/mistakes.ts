// What is wrong with a scene, and where.
import { VorldError } from '../../api/errors.js'
import { MAX_MISTAKES } from './limits.js'

export interface Place {
  readonly file: string
  readonly line: number
  readonly column: number
}

interface Mistake extends Place {
  readonly message: string
}

/** Its message gives the first mistake. */
export class SceneError extends VorldError {
  constructor(readonly mistakes: readonly Mistake[]) {
    const more = mistakes.length > 1 ? ` "vorld check" lists ${mistakes.length - 1} more.` : ''
    super('bad-scene', lineOf(mistakes[0]) + more)
  }
}

export class Mistakes {
  /** Counts a repeated mistake again, so that a caller can tell whether a step went wrong. */
  count = 0
  /** By line of output: a mistake in a part is met once for each use. */
  private readonly found = new Map<string, Mistake>()

  /** Gives undefined, which is what a step that went wrong returns. */
  add(place: Place, message: string): undefined {
    const mistake = { ...place, message }
    this.found.set(lineOf(mistake), mistake)
    this.count++
    if (this.found.size >= MAX_MISTAKES) throw this.error()
  }

  hasAt(place: Place): boolean {
    return [...this.found.values()].some(
      ({ file, line, column }) => file === place.file && line === place.line && column === place.column
    )
  }

  /** For a limit, beyond which reading on would be slow. */
  stop(place: Place, message: string): never {
    this.add(place, message)
    throw this.error()
  }

  throwIfAny(): void {
    if (this.count > 0) throw this.error()
  }

  private error(): SceneError {
    return new SceneError(inOrder([...this.found.values()]))
  }
}

/** By file, in the order in which they were met, and then by place. */
export function inOrder<One extends Place>(all: One[]): One[] {
  const files = [...new Set(all.map(({ file }) => file))]
  return all.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column)
}

export function lineOf({ file, line, column, message }: Mistake): string {
  return `${file}:${line}:${column}: ${message}`
}

const MAX_QUOTED = 80

export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text)
}

/** Names that lead back to the first, with the middle of a long ring left out. */
export function ring(names: readonly string[]): string {
  return [...(names.length > 8 ? [...names.slice(0, 6), '…', names.at(-1)] : names), names[0]].join(' → ')
}
