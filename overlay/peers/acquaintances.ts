// Peers that were known once. Meeting one again costs no card, and each is a way back into the world.
import type { Card } from '../card.js'
import type { Known } from './known.js'

/** About three minutes of a walk through a town. */
const MAX_REMEMBERED = 128

interface Acquaintance {
  card: Card | undefined
  goneAt: number
  buriedBy: Known['buriedBy']
  failedDials: number
  retryAt: number
}

export class Acquaintances {
  /** Oldest first. */
  private readonly byTag = new Map<number, Acquaintance>()

  remember({ tag, card, goneAt, buriedBy, failedDials, retryAt }: Known): void {
    this.byTag.set(tag, { card, goneAt, buriedBy, failedDials, retryAt })
    if (this.byTag.size <= MAX_REMEMBERED) return
    for (const oldest of this.byTag.keys()) {
      this.byTag.delete(oldest)
      break
    }
  }

  /** Moves what is remembered of a peer into its new record. */
  recall(known: Known): void {
    const remembered = this.byTag.get(known.tag)
    if (!remembered) return
    this.byTag.delete(known.tag)
    known.card = remembered.card
    known.goneAt = remembered.goneAt
    known.buriedBy = remembered.buriedBy
    known.failedDials = remembered.failedDials
    known.retryAt = remembered.retryAt
  }

  cardOf(tag: number): Card | undefined {
    return this.byTag.get(tag)?.card
  }

  cards(): Card[] {
    return [...this.byTag.values()].flatMap(({ card }) => card ?? [])
  }
}
