// Leaders make their sets known, and when two sets that share a range meet, the one that has run for less dissolves.
import type { Core } from '../core.js'
import { SAFE_MEMBERS, type Member } from './charters.js'
import { spokeOf, type KnownSet } from './directory.js'
import type { Said } from './messages.js'
import { overlaps } from './ring.js'
import type { Seat } from './seat.js'

const REGISTER_MS = 10_000
/** A set that was just seated anew most likely has a rival. */
const UNSETTLED_REGISTER_MS = 3000
const MIN_CHALLENGE_MS = 2000
const MAX_CHALLENGE_MS = 600_000
/** Clocks this close count as equal, since a challenge takes time to arrive. */
const TIE_MS = 3000

export class Rivalry {
  private readonly registrations = new WeakMap<Seat, { at: number; spoke: number }>()
  private readonly challenges = new WeakMap<KnownSet, { since: number; nextAt: number }>()

  constructor(private readonly core: Core) {}

  /** For a seat that this peer leads. */
  tick(seat: Seat): void {
    const { now, keepers } = this.core
    if (!seat.lead?.hasLease) return
    this.register(seat)
    for (const rival of keepers.directory.overlapping(seat.charter)) {
      if (rival.charter.era === seat.charter.era) continue
      const { since, nextAt } = this.challenges.get(rival) ?? { since: now, nextAt: now }
      if (now < nextAt) continue
      // Most rivals are the dead sets that this one replaced.
      const waitMs = Math.min(MAX_CHALLENGE_MS, MIN_CHALLENGE_MS + (now - since) / 6)
      this.challenges.set(rival, { since, nextAt: now + waitMs })
      for (const member of rival.charter.members) this.challenge(seat, member, false)
    }
  }

  onChallenge(from: Member, { listing, clockMs, isUnyielding, isReply }: Said<'challenge'>): void {
    const { seats, directory, post } = this.core.keepers
    const theirs = listing.charter
    if (!theirs.members.includes(from)) return
    const rivals = seats.all.filter(({ charter }) => charter.era !== theirs.era && overlaps(charter, theirs))
    if (!rivals.some(({ lead }) => lead)) {
      const listings = directory.listingsFor(theirs.low).filter(({ charter }) => charter.era !== theirs.era)
      if (listings.length > 0 && !isReply) post.send(from, { kind: 'news', listings })
    }
    for (const seat of rivals) {
      if (!seat.lead?.hasLease) continue
      const known = directory.learn(listing)
      const lead =
        Number(isUnyielding) - Number(isUnbroken(seat)) ||
        leadOf(clockMs - seat.clockMs) ||
        seat.charter.era - theirs.era
      // One modified peer cannot talk a sound set out of its range.
      const isCredible = !seat.isOpen || theirs.members.length >= Math.min(SAFE_MEMBERS, seat.charter.members.length)
      if (lead > 0 && isCredible && !isUnbroken(seat)) {
        directory.served(known, from)
        seat.lead.staffing.dissolve()
      } else if (!isReply) this.challenge(seat, from, true)
    }
  }

  private register(seat: Seat): void {
    const { now, plans, keepers } = this.core
    const { directory } = keepers
    const [first, last] = [spokeOf(seat.charter.low), spokeOf(seat.charter.high - 1)]
    const former = this.registrations.get(seat)
    if (plans.vicinity.others.length === 0) return
    if (former && now - former.at < (seat.isOpen ? REGISTER_MS : UNSETTLED_REGISTER_MS)) return
    // A wide range takes its spokes in turn, but a new charter is news to all of them.
    const spoke = former && former.spoke < last ? former.spoke + 1 : first
    for (let one = spoke; one <= (former ? spoke : last); one++) directory.register(directory.note(seat.charter), one)
    this.registrations.set(seat, { at: now, spoke })
  }

  private challenge(seat: Seat, to: Member, isReply: boolean): void {
    const { directory, post } = this.core.keepers
    const listing = directory.listingOf(directory.note(seat.charter))
    directory.expectNews(spokeOf(seat.charter.low))
    post.send(to, { kind: 'challenge', listing, clockMs: seat.clockMs, isUnyielding: isUnbroken(seat), isReply })
  }
}

/** It descends from the founder's set, of which there is one. */
function isUnbroken(seat: Seat): boolean {
  return seat.charter.reseats === 0
}

function leadOf(differenceMs: number): number {
  return Math.abs(differenceMs) > TIE_MS ? differenceMs : 0
}
