// Peers that were known once. Meeting one again costs no card, and each is a way back into the world.
import type { Card } from '../card.js'
import { NEVER } from '../tuning.js'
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

const cardIn = (remembered: Acquaintance | Card): Card | undefined =>
  'goneAt' in remembered ? remembered.card : remembered

export class Acquaintances {
  /** Oldest first. Of most there is nothing to remember but the card. */
  private readonly byTag = new Map<number, Acquaintance | Card>()

  remember({ tag, card, goneAt, buriedBy, failedDials, retryAt }: Known, now: number): void {
    const isPlain = card && goneAt === NEVER && buriedBy === undefined && failedDials === 0 && retryAt <= now
    this.byTag.set(tag, isPlain ? card : { card, goneAt, buriedBy, failedDials, retryAt })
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
    known.card = cardIn(remembered)
    if (!('goneAt' in remembered)) return
    known.goneAt = remembered.goneAt
    known.buriedBy = remembered.buriedBy
    known.failedDials = remembered.failedDials
    known.retryAt = remembered.retryAt
  }

  cardOf(tag: number): Card | undefined {
    const remembered = this.byTag.get(tag)
    return remembered && cardIn(remembered)
  }

  cards(): Card[] {
    return [...this.byTag.values()].flatMap(remembered => cardIn(remembered) ?? [])
  }
}
