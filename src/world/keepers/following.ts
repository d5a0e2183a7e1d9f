// What a member or learner does for its leader: takes its state, applies its operations, and signs what it has checked.
import { Malformed } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { voteStatement } from '../ledger/certificates.js'
import { sealStatement, type Charter, type Member } from './charters.js'
import { bucketOf } from './items.js'
import type { Filing, Said } from './messages.js'
import { covers, positionOf } from './ring.js'
import type { Seat } from './seat.js'
import { sumsOf } from './stocking.js'

/** Far from where counting on would no longer fit the disk's format. */
const MAX_PLAUSIBLE = 2 ** 44

type Session = Pick<Said<'ack'>, 'charter' | 'term'>

export class Following {
  /** The keys that have come since a leader began to stock the seat. */
  private readonly stocked = new WeakMap<Seat, Set<string>>()

  constructor(private readonly core: Core) {}

  onInvite(from: Member, said: Said<'invite'>): void {
    const { seats, directory, items, post, volunteering, admitting, member } = this.core.keepers
    const { listing, term, isSound } = said
    const { charter } = listing
    if (!charter.members.includes(from)) return
    const known = directory.learn(listing)
    const isWilling = charter.members.includes(member) || volunteering.rank > 0
    if (!seats.get(charter.id) && isWilling && !known.isSuperseded)
      admitting.admit(charter, isSound, () => this.onInvite(from, said))
    const session = { charter: charter.id, term }
    if (!this.heed(from, session)) return
    directory.remember()
    post.send(from, { kind: 'digest', ...session, sums: sumsOf(items.within(charter)) })
  }

  onStock(from: Member, said: Said<'stock'>): void {
    const { intake, saving, items, post } = this.core.keepers
    const { charter: id, term, serial, last } = said
    const seat = this.heed(from, said)
    if (!seat) return
    if (last && seat.stateTerm === term && seat.sequence >= last.standing.sequence) return this.ack(from, seat, 'ok')
    if (last && Math.max(last.standing.sequence, last.standing.clockMs) > MAX_PLAUSIBLE)
      throw new Malformed('a set older than time')
    if (said.isFirst) this.stocked.set(seat, new Set())
    const keys = this.stocked.get(seat)
    if (!keys) return
    for (const { item, hash } of intake.take(said.bundle, key => covers(seat.charter, positionOf(key)))) {
      keys.add(item.key)
      saving.note(item, item.hash === hash)
    }
    if (!last) return post.send(from, { kind: 'stocked', charter: id, term, serial })
    // What only this peer has, the set should have.
    for (const item of items.within(seat.charter))
      if (!keys.has(item.key) && last.buckets.includes(bucketOf(item))) saving.note(item, false)
    seat.install(term, last.standing, last.filings)
    this.stocked.delete(seat)
    this.core.keepers.volunteering.reweigh(seat)
    this.ack(from, seat, 'ok')
  }

  onAppend(from: Member, said: Said<'append'>): void {
    const seat = this.heed(from, said)
    if (!seat) return
    if (seat.stateTerm !== said.term) return this.ack(from, seat, 'lost')
    if (said.after > seat.sequence) return this.ack(from, seat, 'gap')
    seat.clockMs = Math.max(seat.clockMs, Math.min(MAX_PLAUSIBLE, said.clockMs))
    const votes: Array<Said<'ack'>['votes'][number]> = []
    for (const op of said.ops.slice(seat.sequence - said.after)) {
      if (seat.successors || (op.kind === 'succeed' && !areSuccessors(seat.charter, op.successors))) break
      const isSigned = op.kind === 'file' && op.isVote && seat.isMember && this.isSound(seat, op.filing)
      seat.apply(op)
      if (!isSigned) continue
      const statement = voteStatement(op.filing.id, seat.charter, seat.term, op.filing.state === 'locked')
      votes.push({ sequence: seat.sequence, signature: this.core.host.sign(statement) })
    }
    this.ack(from, seat, 'ok', votes)
  }

  /** A leader should not wait a heartbeat to hear that a member is leaving. */
  announceRank(): void {
    for (const seat of this.core.keepers.seats.all)
      if (seat.leader && !seat.lead) this.ack(seat.leader, seat, seat.stateTerm === seat.term ? 'ok' : 'lost')
  }

  /** Tells a sender what became of a set in which this peer does not sit, or that its term is over. */
  rebuff(to: Member, { charter: id, term }: Session): void {
    const { seats, directory, post, volunteering } = this.core.keepers
    const [seat, known] = [seats.get(id), directory.get(id)]
    if (seat) return this.ack(to, seat, 'lost')
    const listings = known?.isSuperseded ? directory.listingsFor(known.charter.low, id) : []
    if (listings.length > 0) post.send(to, { kind: 'news', listings })
    const { rank } = volunteering
    post.send(to, {
      kind: 'ack',
      charter: id,
      term,
      sequence: 0,
      status: 'lost',
      votes: [],
      seal: undefined,
      load: 0,
      rank
    })
  }

  /** The seat, if the sender may lead it in that term. */
  private heed(from: Member, session: Session): Seat | undefined {
    const { now, keepers } = this.core
    const seat = keepers.seats.get(session.charter)
    if (seat && (!seat.charter.members.includes(from) || keepers.admitting.isContested(seat.charter))) return undefined
    if (!seat || session.term < seat.term) {
      this.rebuff(from, session)
      return undefined
    }
    if (session.term > seat.term) seat.enterTerm(session.term)
    if (seat.lead) return undefined
    Object.assign(seat, { leader: from, heardAt: now, isWaking: false })
    Object.assign(keepers.directory.note(seat.charter), { leader: from, failedAt: undefined })
    keepers.reseating.answered(seat.charter)
    return seat
  }

  /** A leader's word alone does not make a yes. */
  private isSound({ charter, docket }: Seat, { id, state, proof }: Filing): boolean {
    const { sheets, keepers } = this.core
    if (state !== 'locked') return state === 'refused' && !docket.cases.has(id)
    const { proposal } = sheets.readProof(proof)
    return (
      proposal?.id === id &&
      docket.filings.get(id)?.state !== 'refused' &&
      proposal.lines.every(line => !covers(charter, line.position) || keepers.voting.isFree(docket, id, line))
    )
  }

  private ack(to: Member, seat: Seat, status: Said<'ack'>['status'], votes: Said<'ack'>['votes'] = []): void {
    const { host, keepers } = this.core
    const { charter, term, sequence, successors } = seat
    const ids = status === 'ok' && seat.isMember ? successors?.map(({ id }) => id) : undefined
    const seal = ids && host.sign(sealStatement(charter, term, ids))
    const { load, rank } = keepers.volunteering
    keepers.post.send(to, { kind: 'ack', charter: charter.id, term, sequence, status, votes, seal, load, rank })
  }
}

/** None, for a set that dissolves; else one or two that cover exactly its range. */
function areSuccessors(charter: Charter, successors: readonly Charter[]): boolean {
  return successors.every(
    ({ era, reseats, parent, number, low, high }, index) =>
      parent === charter.id &&
      era === charter.era &&
      reseats === charter.reseats &&
      number === charter.number + 1 &&
      low === (successors[index - 1]?.high ?? charter.low) &&
      high === (successors[index + 1]?.low ?? charter.high)
  )
}
