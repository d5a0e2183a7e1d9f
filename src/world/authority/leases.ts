// Objects that depend on one peer wherever it is: those that share its fate, and those that it has pinned.
import type { Core } from '../core.js'
import { groupBy } from '../../model/lists.js'
import type { Sheet } from '../../wire/records.js'
import type { Address } from '../../messaging/mail.js'
import { FAR, NEAR, squareTo } from '../objects/interest.js'
import type { Entry } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import { TEND_MS } from '../replication/failure-detector.js'

/** Two reports have been missed by then. */
const ABSENT_MS = 6500
/** Reports go to the root, so a new one waits for the next. */
const ROOT_MS = TEND_MS + 700

export class Tending {
  private readonly tied = new Set<Entry>()
  private tendAt = 0

  constructor(private readonly core: Core) {}

  /** Such an object is never handed on or forgotten. */
  isOwn(entry: Entry): boolean {
    return this.tied.has(entry) || entry.run !== undefined || this.core.hands.has(entry)
  }

  tie(entry: Entry): void {
    this.tied.add(entry)
  }

  /** Others took this peer for gone, as they do across a partition. */
  reconcile(entry: Entry): void {
    if (!this.tied.has(entry)) return
    if (entry.removal || entry.parent?.isDead) this.tied.delete(entry)
    else if (entry.state?.isExpired) this.core.authority.free(entry)
  }

  /** For the objects on a shelf that this peer keeps. */
  watch(entry: Entry): void {
    const { presence, authority, now } = this.core
    const hasGone = (tag: number): boolean =>
      presence.absenceMs(tag) >= ABSENT_MS && now - entry.shelf.rootSince >= ROOT_MS
    if (entry.isTied && hasGone(entry.definition.tag)) authority.expire(entry)
    else if (entry.state?.mode === 'pinned' && hasGone(entry.state.authority)) authority.free(entry)
  }

  /** Those who keep an object of the sheet alive, or move it, from afar. They report to the root, which sends them its news. */
  farTenders({ records }: Sheet, shelf: Shelf): Address[] {
    const { store, plans, presence } = this.core
    if (!plans.of(shelf).isRoot) return []
    const changed = records.flatMap(({ kind, id }) => (kind === 'event' ? [] : (store.entries.get(id) ?? [])))
    const creators = changed.flatMap(tiedIn).map(({ definition }) => definition.tag)
    const movers = changed.flatMap(({ state, isInHand }) => (state && isInHand ? state.authority : []))
    return [...new Set([...creators, ...movers])].flatMap(tag => {
      const peer = plans.peer(tag)
      const isServed = peer && (plans.tierOf(peer, shelf) !== FAR || plans.partners(shelf).includes(peer))
      return isServed ? [] : (presence.addressOf(tag) ?? [])
    })
  }

  review(): void {
    const { now, plans, custody, presence, hands } = this.core
    if (now < this.tendAt) return
    this.tendAt = now + TEND_MS - 250
    for (const entry of this.tied) this.reconcile(entry)
    for (const [shelf, entries] of groupBy(new Set([...this.tied, ...hands.entries]), ({ shelf }) => shelf)) {
      if (!plans.follows(shelf)) custody.tend(shelf, entries)
      else if (!this.isSeenByRoot(shelf)) presence.answer(shelf)
    }
  }

  leave(): void {
    for (const entry of this.tied) if (!entry.isDead) this.core.editing.remove(entry)
  }

  /** The nearest that this peer knows is surely the root only if anyone nearer would be in sight. */
  private isSeenByRoot(shelf: Shelf): boolean {
    const { plans } = this.core
    const [root] = plans.of(shelf).ranked
    const metres = Math.sqrt(squareTo(plans.self, shelf)) + Math.sqrt(squareTo(root, shelf))
    return root.links !== undefined && plans.tierOf(root, shelf) === NEAR && metres <= plans.vicinity.rangeMetres
  }
}

/** It and its descendants, as far as they share their creators' fate. */
function tiedIn(entry: Entry): Entry[] {
  const below = entry.children.flatMap(tiedIn)
  return entry.isTied ? [entry, ...below] : below
}
