// A ring of shards, as one peer takes part in it. The archive is one such ring, and the ledger another.
import type { Address } from '../../messaging/messages.js'
import type { Carried, ShardMessage, ShardSaid } from '../../messaging/shard-messages.js'
import type { Configuration, Member, Reconfiguration, Verifier } from '../../wire/configurations.js'
import { unlessMalformed } from '../../wire/schema.js'
import { absentReply } from '../raft/node.js'
import { Admission } from './admission.js'
import { ShardClient, type Failure } from './client.js'
import { Directory } from './directory.js'
import { RequestHandler } from './handler.js'
import type { Needs } from './needs.js'
import { Recruits } from './recruits.js'
import type { Replica } from './replica.js'
import { Replicas } from './replicas.js'

/** What the two rings do differently, beside what their replicas do. */
export interface ShardRules<S extends Replica> {
  readonly isLedger: boolean
  /** Whether `descentOf` leaves no doubt that a shard is the real one. */
  readonly isProven: boolean
  replicaIn(config: Configuration): S
  /** Those of the reconfigurations that prove the shard; undefined if it is not to be believed. Without `verify`, they are trusted. */
  descentOf(
    config: Configuration,
    steps: readonly Reconfiguration[],
    verify?: Verifier
  ): readonly Reconfiguration[] | undefined
  /** Someone leads this shard; nobody has answered for this position. */
  answered?(config: Configuration): void
  unanswered?(position: number): void
  /** A request has ended. Only one that is impatient, or is told so, fails for certain. */
  served?(config: Configuration): void
  failed?(position: number, failure: Failure): void
  /** Whether a shard is about to be founded, so that it is worth waiting. */
  isComing?(): boolean
}

type Parts = Needs<
  'journal' | 'member' | 'patience' | 'candidacy' | 'clock' | 'proofs' | 'neighbours' | 'addressBook' | 'messenger'
>

export class Shards<S extends Replica = Replica> {
  /** Begins the keys of its part of the disk. */
  readonly space: string
  readonly directory: Directory
  readonly shardClient: ShardClient
  readonly replicas: Replicas<S>
  readonly admission: Admission
  readonly recruits: Recruits
  private readonly requestHandler: RequestHandler

  constructor(
    private readonly parts: Parts,
    readonly rules: ShardRules<S>
  ) {
    this.space = rules.isLedger ? 'ledger/' : 'archive/'
    this.directory = new Directory(parts, this)
    this.shardClient = new ShardClient(parts, this)
    this.replicas = new Replicas(parts, this)
    this.admission = new Admission(parts, this)
    this.recruits = new Recruits(parts)
    this.requestHandler = new RequestHandler(this)
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    this.directory.load(stored)
    this.replicas.load(stored)
  }

  send(to: Member | Address, said: ShardMessage): void {
    this.parts.messenger.send(to, { kind: 'shard', isLedger: this.rules.isLedger, said })
  }

  receive(from: Member, said: ShardMessage): void {
    switch (said.kind) {
      case 'ask':
        return this.requestHandler.onAsk(from, said)
      case 'reply':
        return this.shardClient.onReply(from, said)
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
    for (const replica of this.replicas.all) replica.tick()
    this.replicas.tick()
    this.shardClient.tick(stalledMs)
    this.directory.tick()
  }

  /** After any input. */
  flush(): void {
    for (const replica of this.replicas.all) if (replica.raft.lead) unlessMalformed(() => replica.flush())
  }

  private onRaft(from: Member, said: ShardSaid<'raft'>): void {
    const { config: id, listing, message } = said
    const { member, candidacy } = this.parts
    const isMembers = listing?.config.id === id && listing.config.members.includes(from)
    const known = isMembers ? this.directory.learn(listing) : undefined
    if (known && !known.isSuperseded && !this.replicas.get(id)) {
      const isNamed = known.config.members.includes(member)
      // A member that missed the handover has voted for nothing yet, and may be what the others lack for a majority.
      const isWanted = message.kind === 'invite' ? isNamed || candidacy.rank > 0 : isNamed && known.reconfiguration
      if (isWanted && this.admission.admit(known.config, () => this.onRaft(from, said))) this.directory.remember()
    }
    const replica = this.replicas.get(id)
    const isLeaders = message.kind === 'append' || message.kind === 'invite' || message.kind === 'install'
    if (replica) {
      if (!isLeaders || !this.admission.isContested(replica.config)) replica.raft.receive(from, message)
      const declines =
        message.kind === 'install' && !this.rules.isLedger && !replica.raft.isVoter && candidacy.rank === 0
      return declines ? this.replicas.retire(replica) : undefined
    }
    const reply = absentReply<Carried>(message, candidacy)
    if (!reply) return
    const ended = this.directory.get(id)
    const listings = ended?.isSuperseded ? this.directory.listingsFor(ended.config.low, id) : []
    if (listings.length > 0) this.send(from, { kind: 'news', listings })
    this.send(from, { kind: 'raft', config: id, listing: undefined, message: reply })
  }
}
