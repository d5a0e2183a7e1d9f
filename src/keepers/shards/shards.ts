// A ring of keeper sets, as one peer takes part in it. The archive is one such ring, and the ledger another.
import type { Core } from '../../world/core.js'
import type { Address } from '../../messaging/mail.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Charter, Member, Seal, Verifier } from '../../wire/configurations.js'
import type { Carried, Said, ShardMessage } from '../../messaging/keeper-messages.js'
import { absentReply } from '../raft/node.js'
import { Admitting } from './admission.js'
import { Desk } from './handler.js'
import { Directory } from './directory.js'
import { Errands, type Failure } from './client.js'
import { Recruits } from './recruits.js'
import type { Seat } from './replica.js'
import { Seats } from './replicas.js'

/** What the two rings do differently, beside what their seats do. */
export interface ShardRules<S extends Seat> {
  readonly isLedger: boolean
  /** Whether `descentOf` leaves no doubt that a set is the real one. */
  readonly isProven: boolean
  seatIn(charter: Charter): S
  /** Those of the seals that prove the set; undefined if it is not to be believed. Without `verify`, they are trusted. */
  descentOf(charter: Charter, seals: readonly Seal[], verify?: Verifier): readonly Seal[] | undefined
  /** Someone leads this set; nobody has answered for this position. */
  answered?(charter: Charter): void
  unanswered?(position: number): void
  /** An errand has ended. Only one that is impatient, or is told so, fails for certain. */
  served?(charter: Charter): void
  failed?(position: number, failure: Failure): void
  /** Whether a set is about to be founded, so that it is worth waiting. */
  isComing?(): boolean
}

export class Shards<S extends Seat = Seat> {
  /** Begins the keys of its part of the disk. */
  readonly space: string
  readonly directory: Directory
  readonly errands: Errands
  readonly seats: Seats<S>
  readonly admitting: Admitting
  readonly recruits: Recruits
  private readonly desk: Desk

  constructor(
    private readonly core: Core,
    readonly rules: ShardRules<S>
  ) {
    this.space = rules.isLedger ? 'ledger/' : 'archive/'
    this.directory = new Directory(core, this)
    this.errands = new Errands(core, this)
    this.seats = new Seats(core, this)
    this.admitting = new Admitting(core, this)
    this.recruits = new Recruits(core)
    this.desk = new Desk(this)
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    this.directory.load(stored)
    this.seats.load(stored)
  }

  send(to: Member | Address, said: ShardMessage): void {
    this.core.keepers.post.send(to, { kind: 'shard', isLedger: this.rules.isLedger, said })
  }

  /** Throws `Malformed`. */
  receive(from: Member, said: ShardMessage): void {
    switch (said.kind) {
      case 'ask':
        return this.desk.onAsk(from, said)
      case 'reply':
        return this.errands.onReply(from, said)
      case 'where':
        return this.directory.onWhere(from, said)
      case 'news':
        return this.directory.onNews(from, said)
      case 'register':
        return this.directory.onRegister(from, said)
      case 'raft':
        return this.onRaft(from, said)
    }
  }

  /** `stalledMs`: by how much this tick is late. */
  tick(stalledMs: number): void {
    this.recruits.tick()
    for (const seat of this.seats.all) seat.tick()
    this.seats.tick()
    this.errands.tick(stalledMs)
    this.directory.tick()
  }

  /** After any input. */
  flush(): void {
    for (const seat of this.seats.all) if (seat.raft.lead) unlessMalformed(() => seat.flush())
  }

  private onRaft(from: Member, said: Said<'raft'>): void {
    const { charter: id, listing, message } = said
    const { member, volunteering } = this.core.keepers
    const isMembers = listing?.charter.id === id && listing.charter.members.includes(from)
    const known = isMembers ? this.directory.learn(listing) : undefined
    if (known && !known.isSuperseded && !this.seats.get(id)) {
      const isNamed = known.charter.members.includes(member)
      // A member that missed the handover has voted for nothing yet, and may be what the others lack for a majority.
      const isWanted = message.kind === 'invite' ? isNamed || volunteering.rank > 0 : isNamed && known.seal
      if (isWanted && this.admitting.admit(known.charter, () => this.onRaft(from, said))) this.directory.remember()
    }
    const seat = this.seats.get(id)
    const isLeaders = message.kind === 'append' || message.kind === 'invite' || message.kind === 'install'
    if (seat)
      return isLeaders && this.admitting.isContested(seat.charter) ? undefined : seat.raft.receive(from, message)
    const reply = absentReply<Carried>(message, volunteering)
    if (!reply) return
    const ended = this.directory.get(id)
    const listings = ended?.isSuperseded ? this.directory.listingsFor(ended.charter.low, id) : []
    if (listings.length > 0) this.send(from, { kind: 'news', listings })
    this.send(from, { kind: 'raft', charter: id, listing: undefined, message: reply })
  }
}
