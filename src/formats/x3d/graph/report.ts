import { inOrder, lineOf, Mistakes, type Place } from '../../scene/mistakes.js'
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
    const listed = inOrder(all.slice(0, MAX_WARNINGS))
    return [
      // A file's control characters must not reach a terminal.
      ...listed.map(warning => lineOf(warning).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')),
      ...(all.length > listed.length ? [`And ${all.length - listed.length} more warnings.`] : [])
    ]
  }
}
