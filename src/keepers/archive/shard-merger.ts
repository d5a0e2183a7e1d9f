// A range of the archive can get two sets, when one was only cut off. When they meet, the lesser dissolves into the other.
import type { Core } from '../../world/core.js'
import { SAFE_MEMBERS, type Charter, type Member } from '../../wire/configurations.js'
import type { Said } from '../../messaging/keeper-messages.js'
import { overlaps } from '../../wire/ring.js'
import { spokeOf, type KnownSet } from '../shards/directory.js'
import type { ArchiveSeat } from './replica.js'

const MIN_CHALLENGE_MS = 2000
const MAX_CHALLENGE_MS = 600_000

export class Rivalry {
  private readonly challenges = new WeakMap<KnownSet, { since: number; nextAt: number }>()

  constructor(private readonly core: Core) {}

  tick(): void {
    const { now, keepers } = this.core
    const { seats, directory } = keepers.sets
    for (const seat of seats.all) {
      for (const rival of seat.raft.lead?.hasQuorum() ? directory.overlapping(seat.charter) : []) {
        if (rival.charter.era === seat.charter.era) continue
        const { since, nextAt } = this.challenges.get(rival) ?? { since: now, nextAt: now }
        if (now < nextAt) continue
        // Most rivals are the dead sets that this one replaced.
        const waitMs = Math.min(MAX_CHALLENGE_MS, MIN_CHALLENGE_MS + (now - since) / 6)
        this.challenges.set(rival, { since, nextAt: now + waitMs })
        for (const member of rival.charter.members) this.challenge(seat, member, false)
      }
    }
  }

  onChallenge(from: Member, { listing, isReply }: Said<'challenge'>): void {
    const { sets } = this.core.keepers
    const { seats, directory } = sets
    const theirs = listing.charter
    if (!theirs.members.includes(from)) return
    const rivals = seats.all.filter(({ charter }) => charter.era !== theirs.era && overlaps(charter, theirs))
    if (!rivals.some(({ raft }) => raft.lead)) {
      const listings = directory.listingsFor(theirs.low).filter(({ charter }) => charter.era !== theirs.era)
      if (listings.length > 0 && !isReply) sets.send(from, { kind: 'news', listings })
    }
    for (const seat of rivals) {
      if (!seat.raft.lead?.hasQuorum()) continue
      const known = directory.learn(listing)!
      if (seat.charter.reseats > 0 && outranks(theirs, seat.charter)) {
        directory.served(known, from)
        if (!seat.raft.successors) seat.reconfigure([])
      } else if (!isReply) this.challenge(seat, from, true)
    }
  }

  private challenge({ charter }: ArchiveSeat, to: Member, isReply: boolean): void {
    const { sets, post } = this.core.keepers
    const { directory } = sets
    directory.expectNews(spokeOf(charter.low))
    post.send(to, { kind: 'challenge', listing: directory.listingOf(directory.note(charter)), isReply })
  }
}

/** The founder's line comes first; then a set that has found members, so that one peer's does not unseat a crowd's. */
function outranks(a: Charter, b: Charter): boolean {
  const standingOf = ({ reseats, members }: Charter): number =>
    reseats === 0 ? 2 : Number(members.length >= SAFE_MEMBERS)
  return (standingOf(a) - standingOf(b) || b.reseats - a.reseats || b.era - a.era) > 0
}
