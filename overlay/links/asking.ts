// Cards are fetched, not pushed: only the receiver knows which ones it has already.
import type { Core } from '../core.js'
import type { Known } from '../peers/known.js'
import { ASK_CARD } from '../wire/codes.js'
import type { Link } from './link.js'

/** Then the next source to speak of the peer is asked. */
const PATIENCE_MS = 1000

export function askForCard(core: Core, known: Known, source: Link): void {
  const { now, self, tuning, outbox } = core
  if (source.isBackedUp || (known.link && known.link !== source)) return
  if (known.cardAskedOf && now - known.cardAskedAt < PATIENCE_MS) return
  known.cardAskedAt = now
  known.cardAskedOf = source
  source.notices.push(ASK_CARD, source.heard.indexOf(known))
  // In a slow world a card is fetched long before it is needed, so the request can share a frame.
  const mayWait = known.place.isPlaced && self.place.isPlaced && tuning.reviewMs > tuning.tickMs
  outbox.flushWithin(source, mayWait ? tuning.reviewMs : 0)
}

/** A source that has stopped will not answer, so another is asked at once. */
export function sourceStopped(core: Core, known: Known, source: Link): void {
  if (known.cardAskedOf !== source) return
  known.cardAskedOf = undefined
  const other = known.link ?? known.sources.at(-1)
  if (other && !known.currentCard) askForCard(core, known, other)
}
