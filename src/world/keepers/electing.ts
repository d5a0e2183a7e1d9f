// Raft's elections, each after a trial round, so that a member who was cut off does not unseat a sound leader.
import type { Core } from '../core.js'
import { majorityOf, type Member } from './charters.js'
import { LEASE_MS } from './leader.js'
import type { Listing, Said } from './messages.js'
import { BLANK, TRUSTING_MS, type Seat } from './seat.js'

const SILENT_MS = 2800
/** Members stand one after another, so that votes are seldom split. */
const TURN_MS = 500
const RETRY_MS = 1500
const MAX_RETRY_MS = 10_000

interface Campaign {
  readonly term: number
  readonly isTrial: boolean
  readonly backers: Set<Member>
  readonly retryAt: number
  /** All who back it were stopped since the set last had a leader. */
  isWaking: boolean
}

export class Electing {
  private readonly campaigns = new WeakMap<Seat, Campaign>()

  constructor(private readonly core: Core) {}

  /** For a seat that this peer does not lead. */
  tick(seat: Seat): void {
    const { now, keepers } = this.core
    const turn = seat.charter.members.indexOf(keepers.member)
    if (turn < 0 || seat.stateTerm === BLANK) return
    const silentMs = seat.isWaking ? 0 : SILENT_MS * keepers.patience + turn * TURN_MS
    if (now - seat.heardAt >= silentMs && now >= (this.campaigns.get(seat)?.retryAt ?? -Infinity))
      this.canvass(seat, true)
  }

  onCanvass(from: Member, said: Said<'canvass'>): void {
    const { now, keepers } = this.core
    const { charter, term, stateTerm, sequence, isTrial } = said
    const seat = keepers.seats.get(charter) ?? this.takeMissedSeat(from, said)
    // A trial's term has not begun, and would end the campaign if it came back.
    if (!seat || term < seat.term)
      return keepers.following.rebuff(from, { charter, term: term - Number(isTrial && term > 0) })
    if (!seat.charter.members.includes(from) || seat.lead) return
    if (seat.leader && seat.leader !== from && now - seat.heardAt < LEASE_MS) return
    if (!isTrial && term > seat.term) seat.enterTerm(term)
    const isTaken = term === seat.term && (seat.votedFor ?? from) !== from
    if (isTaken) return keepers.following.rebuff(from, said)
    if ((stateTerm - seat.stateTerm || sequence - seat.sequence) < 0) return
    if (!isTrial) {
      seat.votedFor = from
      seat.save()
      this.campaigns.set(seat, { term: -1, isTrial, backers: new Set(), retryAt: now + RETRY_MS, isWaking: false })
    }
    keepers.post.send(from, { kind: 'ballot', charter, term, isTrial, isWaking: seat.isWaking })
  }

  onBallot(from: Member, { charter, term, isTrial, isWaking }: Said<'ballot'>): void {
    const seat = this.core.keepers.seats.get(charter)
    const campaign = seat && this.campaigns.get(seat)
    if (!campaign || campaign.term !== term || campaign.isTrial !== isTrial || !seat.charter.members.includes(from))
      return
    campaign.backers.add(from)
    campaign.isWaking &&= isWaking
    this.count(seat, campaign)
  }

  /** A member that missed the handover has voted for nothing yet, and may be what the others lack for a majority. */
  private takeMissedSeat(from: Member, said: Said<'canvass'>): Seat | undefined {
    const { directory, admitting, member } = this.core.keepers
    const known = directory.get(said.charter)
    const isNamed = known?.seal && [from, member].every(one => known.charter.members.includes(one))
    return isNamed && !known.isSuperseded
      ? admitting.admit(known.charter, false, () => this.onCanvass(from, said))
      : undefined
  }

  private canvass(seat: Seat, isTrial: boolean): void {
    const { now, random, keepers } = this.core
    const { charter, stateTerm, sequence, isWaking } = seat
    const term = seat.term + 1
    if (!isTrial) {
      seat.enterTerm(term)
      seat.votedFor = keepers.member
    }
    const retryAt = now + Math.min(MAX_RETRY_MS, RETRY_MS + (now - seat.heardAt) / 30) * (1 + random())
    const campaign = { term, isTrial, backers: new Set([keepers.member]), retryAt, isWaking }
    this.campaigns.set(seat, campaign)
    const isFirstElection = isTrial && seat.term === 0 && seat.seals.length > 0
    for (const member of charter.members) {
      if (member === keepers.member) continue
      if (isFirstElection) keepers.post.send(member, { kind: 'news', listings: [this.listingOf(seat)] })
      keepers.post.send(member, { kind: 'canvass', charter: charter.id, term, stateTerm, sequence, isTrial })
    }
    this.count(seat, campaign)
  }

  private listingOf({ charter, seals }: Seat): Listing {
    const { directory } = this.core.keepers
    return { ...directory.listingOf(directory.note(charter)), leader: undefined, seals: seals.slice(-1) }
  }

  private count(seat: Seat, { term, isTrial, backers, isWaking }: Campaign): void {
    const { now, keepers } = this.core
    if (backers.size < majorityOf(seat.charter) || seat.lead || seat.term !== term - Number(isTrial)) return
    if (isTrial) return seat.leader && now - seat.heardAt < LEASE_MS ? undefined : this.canvass(seat, false)
    if (isWaking) seat.trustsUntilMs = seat.clockMs + TRUSTING_MS
    seat.heardAt = now
    this.campaigns.delete(seat)
    keepers.seats.lead(seat)
  }
}
