import { lineOf, Mistakes, type Place } from '../scene/mistakes.js'
import { MAX_WARNINGS } from './limits.js'

/** Mistakes, and warnings of what is left out. */
export class Report extends Mistakes {
  private readonly warned = new Map<string, Place>()
  private unlisted = 0

  warn(place: Place, message: string): undefined {
    // They reach a terminal by way of the console too.
    const line = lineOf({ ...place, message: `warning: ${message}` }).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')
    if (this.warned.size < MAX_WARNINGS) this.warned.set(line, place)
    else if (!this.warned.has(line)) this.unlisted++
  }

  get warnings(): string[] {
    const files = [...new Set([...this.warned.values()].map(({ file }) => file))]
    const sorted = [...this.warned].sort(
      ([, a], [, b]) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line
    )
    return [...sorted.map(([line]) => line), ...(this.unlisted > 0 ? [`And ${this.unlisted} more warnings.`] : [])]
  }
}
