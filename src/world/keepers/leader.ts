// A set's leader numbers its operations, streams them to the followers, and gathers their signatures.
import type { Core } from '../core.js'
import { voteStatement, type Vote } from '../ledger/certificates.js'
import { Staffing } from './staffing.js'
import {
  majorityOf,
  personIn,
  sealStatement,
  type Charter,
  type Member,
  type Seal,
  type Signatures
} from './charters.js'
import type { Item } from './items.js'
import { BATCH_BYTES, MAX_OPS, type Filing, type Op, type Said } from './messages.js'
import type { Seat } from './seat.js'
import { Stocking } from './stocking.js'

const HEARTBEAT_MS = 1000
/** Followers vote for nobody else this soon after hearing their leader. */
export const LEASE_MS = 2500
const RESIGN_MS = 6000
const RESEND_MS = 1200
const MAX_LOG = 4096
/** For the new members to confirm the last operation, which lets them take their seats with the whole state. */
const HANDOVER_MS = 2000
const SAVE_CLOCK_MS = 10_000
const MAX_TALLY_MS = 10_000

export interface Follower {
  /** Undefined while it lacks this leader's state. */
  acked: number | undefined
  sent: number
  sentAt: number
  /** When its acknowledgement last advanced, or was not owed. */
  movedAt: number
  /** When it was last heard, or was enlisted; and when it last acknowledged this leader's state. */
  heardAt: number
  ackedAt: number
  hasAnswered: boolean
  load: number
  /** 0 if it wants to leave. */
  rank: number
  seal: Uint8Array | undefined
}

interface Tally {
  readonly isYes: boolean
  readonly said: Uint8Array
  readonly signatures: Array<Signatures[number]>
  readonly at: number
  readonly next: (vote: Vote) => void
}

export class Leader {
  /** The other members, and the learners. */
  readonly followers = new Map<Member, Follower>()
  readonly stocking: Stocking
  readonly staffing: Staffing
  readonly since: number
  /** Requests that wait for a lock, for the lease or for a succession. Each says whether it is done. */
  held: Array<{ retry: () => boolean; endsAt: number }> = []
  /** The latest operations; the last has the seat's sequence. */
  private log: Op[] = []
  private waiting: Array<{ sequence: number; next: () => void }> = []
  private readonly tallies = new Map<number, Tally>()
  private endingAt: number
  private savedAt: number

  constructor(
    private readonly core: Core,
    readonly seat: Seat,
    hasFollowers: boolean
  ) {
    this.since = this.endingAt = this.savedAt = core.now
    this.stocking = new Stocking(core, this)
    this.staffing = new Staffing(core, this)
    for (const member of [...seat.charter.members, ...(seat.successors ?? []).flatMap(({ members }) => members)])
      if (member !== core.keepers.member) this.enlist(member).acked = hasFollowers ? seat.sequence : undefined
  }

  /** Whether no other leader can have been elected. */
  get hasLease(): boolean {
    return this.isBacked(this.seat.charter, ({ ackedAt }) => this.core.now - ackedAt < LEASE_MS)
  }

  /** Whether every member is known to be up, and to hold the state. */
  get isWhole(): boolean {
    const { now } = this.core
    return this.seat.charter.members.every(member => now - (this.followers.get(member)?.ackedAt ?? now) < LEASE_MS)
  }

  enlist(member: Member): Follower {
    const { now } = this.core
    const [acked, seal] = [undefined, undefined]
    const { sequence: sent } = this.seat
    const follower = {
      acked,
      sent,
      sentAt: -Infinity,
      movedAt: now,
      heardAt: now,
      ackedAt: -Infinity,
      hasAnswered: false,
      load: 0,
      rank: 1,
      seal
    }
    this.followers.set(member, follower)
    return follower
  }

  propose(op: Op): void {
    this.seat.apply(op)
    this.log.push(op)
    this.stocking.noteChange(op)
    if (op.kind === 'succeed') this.endingAt = this.core.now
  }

  /** Gives the followers what this peer has of these items and they may not. */
  replicate(some: readonly Item[]): void {
    const { items, saving, intake } = this.core.keepers
    const isKnown = ({ savedProofs }: Item, mark: number): boolean =>
      savedProofs?.some(proof => proof.mark === mark) ?? false
    for (
      const changed = intake.withAncestors(some).filter(({ isSaved }) => !isSaved);
      changed.length > 0 && !this.seat.successors;
    ) {
      const bundle = items.pack(changed, isKnown)
      for (const item of changed.splice(0, bundle.items.length)) saving.note(item, true)
      this.propose({ kind: 'put', bundle })
    }
  }

  /** Files a transaction as locked or refused, and has a majority sign that. */
  vote(filing: Filing, next: Tally['next']): void {
    const { keepers, host, now } = this.core
    const { charter, term } = this.seat
    const isYes = filing.state === 'locked'
    const said = voteStatement(filing.id, charter, term, isYes)
    const signatures = [{ index: charter.members.indexOf(keepers.member), signature: host.sign(said) }]
    this.propose({ kind: 'file', filing, isVote: true })
    this.tallies.set(this.seat.sequence, { isYes, said, signatures, at: now, next })
  }

  /** Once a majority holds all operations so far. Never, if this peer stops leading first. */
  afterCommit(next: () => void): void {
    this.waiting.push({ sequence: this.seat.sequence, next })
  }

  onAck(from: Member, ack: Said<'ack'>): void {
    const { now, sheets } = this.core
    const follower = this.followers.get(from)
    if (!follower) return
    Object.assign(follower, { load: ack.load, rank: ack.rank })
    // One that has given up its seat says `lost` for ever, and must count as gone.
    if (ack.status !== 'lost' || this.stocking.serves(from)) follower.heardAt = now
    if (ack.status === 'lost' || ack.sequence < this.logStart || ack.sequence > this.seat.sequence) {
      // An acknowledgement that a later one has overtaken says nothing.
      if (ack.status !== 'lost' && follower.acked !== undefined) return
      follower.acked = undefined
      return this.stocking.invite(from)
    }
    follower.ackedAt = now
    if (follower.acked === undefined) follower.sent = ack.sequence
    if (ack.sequence > (follower.acked ?? -1)) Object.assign(follower, { acked: ack.sequence, movedAt: now })
    this.stocking.end(from)
    const index = this.seat.charter.members.indexOf(from)
    if (index < 0) return
    if (ack.seal && !follower.seal && this.seat.successors && sheets.verify(personIn(from), this.sealSaid, ack.seal))
      follower.seal = ack.seal
    for (const { sequence, signature } of ack.votes) {
      const tally = this.tallies.get(sequence)
      const isNeeded = tally && tally.signatures.length < majorityOf(this.seat.charter)
      if (
        isNeeded &&
        !tally.signatures.some(one => one.index === index) &&
        sheets.verify(personIn(from), tally.said, signature)
      )
        tally.signatures.push({ index, signature })
    }
  }

  /** After any input: answers what has its majority, and sends what is new. */
  flush(): void {
    const { now } = this.core
    const { seat } = this
    const { charter, term } = seat
    this.retryHeld()
    for (const [sequence, { isYes, signatures, at, next }] of this.tallies) {
      const isCarried = signatures.length >= majorityOf(charter)
      if (isCarried || now - at > MAX_TALLY_MS) this.tallies.delete(sequence)
      if (isCarried) next({ charter, term, isYes, signatures })
    }
    while (this.waiting.length > 0 && this.isBacked(charter, ({ acked = -1 }) => acked >= this.waiting[0].sequence))
      this.waiting.shift()!.next()
    for (const [member, follower] of this.followers)
      while (follower.sentAt === -Infinity || (follower.acked !== undefined && follower.sent < seat.sequence))
        this.append(member, follower)
    if (seat.successors) this.trySeal(seat.successors)
  }

  retryHeld(): void {
    const { now } = this.core
    if (this.held.length > 0) this.held = this.held.splice(0).filter(({ retry, endsAt }) => now < endsAt && !retry())
  }

  tick(): void {
    const { now } = this.core
    const { seat } = this
    if (!this.isBacked(seat.charter, ({ heardAt }) => now - heardAt < RESIGN_MS * this.core.keepers.patience))
      return seat.stepDown()
    if (this.hasLease) seat.heardAt = now
    let needed = seat.sequence
    for (const [member, follower] of this.followers) {
      if (follower.acked !== undefined && seat.sequence - follower.acked > MAX_LOG) follower.acked = undefined
      const { acked } = follower
      needed = Math.min(needed, acked ?? needed)
      if (acked === undefined || acked === follower.sent) follower.movedAt = now
      else if (now - follower.movedAt >= RESEND_MS && follower.heardAt > follower.movedAt)
        Object.assign(follower, { sent: acked, movedAt: now })
      if (now - follower.sentAt >= HEARTBEAT_MS) this.append(member, follower)
    }
    // A follower that is being stocked goes on from the moment of its last batch.
    if (this.stocking.isIdle || this.log.length > 2 * MAX_LOG)
      this.log.splice(0, Math.max(needed, seat.sequence - MAX_LOG) - this.logStart)
    if (now - this.savedAt >= SAVE_CLOCK_MS && seat.charter.reseats + seat.trustsUntilMs > 0) {
      this.savedAt = now
      seat.save()
    }
    this.stocking.tick()
    if (!seat.successors) this.staffing.tick()
  }

  /** Tells all who sat with it what has followed, and lets the requests that waited go there. */
  announce(seal: Seal): void {
    const { directory, post } = this.core.keepers
    const heirs = seal.successors.map(id => directory.get(id)!)
    const listings = (heirs.length > 0 ? heirs : [directory.note(seal.charter)]).map(known => ({
      ...directory.listingOf(known),
      seals: [seal]
    }))
    for (const member of this.followers.keys()) post.send(member, { kind: 'news', listings })
    for (const { retry } of this.held.splice(0)) retry()
  }

  private get logStart(): number {
    return this.seat.sequence - this.log.length
  }

  private get sealSaid(): Uint8Array {
    const { charter, term, successors = [] } = this.seat
    const ids = successors.map(({ id }) => id)
    return sealStatement(charter, term, ids)
  }

  private isBacked(charter: Charter, holds: (follower: Follower) => boolean): boolean {
    let count = 0
    for (const member of charter.members) {
      const follower = this.followers.get(member)
      if (follower ? holds(follower) : member === this.core.keepers.member) count++
    }
    return count >= majorityOf(charter)
  }

  private append(member: Member, follower: Follower): void {
    const { charter, term, clockMs, sequence } = this.seat
    const after = follower.acked === undefined ? sequence : Math.max(follower.sent, this.logStart)
    const ops: Op[] = []
    for (
      let at = after - this.logStart, size = 0;
      at < this.log.length && ops.length < MAX_OPS && size < BATCH_BYTES;
      at++
    ) {
      ops.push(this.log[at])
      size += sizeOf(this.log[at])
    }
    Object.assign(follower, { sent: after + ops.length, sentAt: this.core.now })
    this.core.keepers.post.send(member, { kind: 'append', charter: charter.id, term, after, clockMs, ops })
  }

  private trySeal(successors: readonly Charter[]): void {
    const { now, keepers, host } = this.core
    const { charter, term, sequence } = this.seat
    const areReady = successors.every(next => this.isBacked(next, ({ acked }) => acked === sequence))
    const hasFirsts = successors.every(
      ({ members }) => (this.followers.get(members[0]) ?? { acked: sequence }).acked === sequence
    )
    if (!((areReady && hasFirsts) || now - this.endingAt >= HANDOVER_MS)) return
    if (!this.isBacked(charter, ({ seal }) => seal !== undefined)) return
    const signatures = charter.members.flatMap((member, index) => {
      const signature = member === keepers.member ? host.sign(this.sealSaid) : this.followers.get(member)!.seal
      return signature ? [{ index, signature }] : []
    })
    const seal = {
      charter,
      term,
      successors: successors.map(({ id }) => id),
      signatures: signatures.slice(0, majorityOf(charter))
    }
    keepers.directory.succeed(seal, successors)
  }
}

function sizeOf(op: Op): number {
  if (op.kind !== 'put') return op.kind === 'file' ? op.filing.proof.length + 24 : 0
  return op.bundle.proofs.reduce((sum, { length }) => sum + length, 100 * op.bundle.items.length)
}
