import { lineOf, Mistakes, type Place } from '../../scene/mistakes.js'
import { MAX_WARNINGS } from './limits.js'

/** Mistakes, and warnings of what is left out. */
export class Report extends Mistakes {
  /** By message, so that a thousand of one kind do not crowd out the rest. */
  private readonly warned = new Map<string, Set<Place>>()

  warn(place: Place, message: string): undefined {
    this.warned.set(message, (this.warned.get(message) ?? new Set<Place>()).add(place))
  }

  get warnings(): string[] {
    const all = [...this.warned].map(([message, places]) => {
      const [first] = places
      const others = places.size - 1
      const more = others > 0 ? ` The same in ${others} more ${others === 1 ? 'place' : 'places'}.` : ''
      return { ...first, message: `warning: ${message}${more}` }
    })
    const listed = all.slice(0, MAX_WARNINGS)
    const files = [...new Set(listed.map(({ file }) => file))]
    listed.sort((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column)
    return [
      // They reach a terminal by way of the console too.
      ...listed.map(warning => lineOf(warning).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')),
      ...(all.length > listed.length ? [`And ${all.length - listed.length} more warnings.`] : [])
    ]
  }
}
