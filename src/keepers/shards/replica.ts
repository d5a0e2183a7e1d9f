// This peer's place in one shard, as a member or as a learner: a Raft node, and the state machine under it.
import type { Bundle, Carried, Chunk, Command, Request } from '../../messaging/shard-messages.js'
import { successors } from '../../messaging/shard-messages.js'
import * as c from '../../wire/configurations.js'
import type { Configuration, Member, Reconfiguration, Terms } from '../../wire/configurations.js'
import { covers, positionOf } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import type { Item, Items, Omission } from '../disk/items.js'
import type { Leader } from '../raft/leader.js'
import { RaftNode } from '../raft/node.js'
import type { Snapshot, StateMachine } from '../raft/types.js'
import { spokeOf } from './directory.js'
import type { Reply } from './handler.js'
import { digestOf, ItemSnapshot } from './item-snapshot.js'
import type { Needs } from './needs.js'
import { raftHost } from './raft-host.js'
import type { Shards } from './shards.js'

/** The asker repeats a request sooner than this. */
const HOLD_MS = 3000
const MAX_HELD = 4096
const RATE_MS = 4000
const IN_USE_PER_SECOND = 20
const REGISTER_MS = 10_000

export const storedReplica = s.struct({
  config: c.config,
  reconfigurations: c.reconfigurations,
  raft: s.struct({
    term: s.count,
    votedFor: s.optional(c.member),
    stateTerm: s.wide,
    sequence: s.wide,
    clockMs: s.wide,
    successors
  })
})

/** What a leader has for as long as it leads. */
interface Leadership {
  readonly membership: { tick(): void }
  /** Requests that wait for a lock, for a quorum or for a succession. Each says whether it is done. */
  held: Array<{ retry: () => boolean; endsAt: number }>
  requests: number
  countedAt: number
  perSecond?: number
  registered?: { at: number; spoke: number }
}

type Parts = Needs<'journal' | 'member' | 'patience' | 'candidacy' | 'host' | 'proofs' | 'neighbours' | 'addressBook'>

export abstract class Replica implements StateMachine<Carried> {
  readonly raft: RaftNode<Carried>
  /** Those that led to it, oldest first. */
  reconfigurations: readonly Reconfiguration[] = []
  private leadership?: Leadership

  constructor(
    protected readonly parts: Parts,
    readonly shards: Shards,
    readonly config: Configuration,
    /** Shared with this peer's other replicas in the same ring. */
    readonly items: Items
  ) {
    this.raft = new RaftNode(config, this, raftHost(parts, shards, this))
  }

  /** Undefined unless this peer leads, and has counted them once. */
  get requestsPerSecond(): number | undefined {
    return this.raft.lead && this.leadership?.perSecond
  }

  /** A new shard counts as in use until its requests have been counted. */
  get isInUse(): boolean {
    return this.raft.lead !== undefined && (this.requestsPerSecond ?? Infinity) > IN_USE_PER_SECOND
  }

  protected get registerMs(): number {
    return REGISTER_MS
  }

  protected readonly owns = (key: string): boolean => covers(this.config, positionOf(key))

  /** For a leader with a quorum. False if the request must wait. Throws `Malformed`. */
  abstract serve(from: Member, position: number, request: Request, reply: Reply): boolean
  /** Throws `Malformed`. */
  abstract apply(command: Command): void
  abstract restore(): (chunk: Chunk, isLast: boolean) => void
  abstract changedBy(command: Command): ReadonlyArray<{ key: string }>
  abstract packForFollower(items: readonly Item[], isGiven: Omission, bytes: number): Bundle
  /** This peer has given it up. Any successors have their state. */
  abstract vacate(): void
  protected abstract membershipUnder(leader: Leader<Carried>): Leadership['membership']

  attest(_command: Command, _term: number): Uint8Array | undefined {
    return undefined
  }

  ledgerPart(): NonNullable<Chunk['rest']>['ledger'] {
    return undefined
  }

  /** Takes up the state of the replica before it, but for the items, which they share. */
  inherit(_predecessor: this): void {}

  sizeOf(command: Command): number {
    if (command.kind === 'commit') return c.SIGNED_BYTES * (command.votes.length + command.reconfigurations.length)
    if (command.kind !== 'put') return command.kind === 'file' ? command.record.proof.length + 24 : 0
    return command.bundle.proofs.reduce((sum, { length }) => sum + length, 100 * command.bundle.items.length)
  }

  reconfigurationOf(next: readonly Configuration[], term: number): Uint8Array | undefined {
    const ids = next.map(({ id }) => id)
    const { isLedger } = this.shards.rules
    return c.areSuccessors(this.config, next) ? c.reconfigurationStatement(this.config, term, ids, isLedger) : undefined
  }

  digest(): Carried['digest'] {
    return digestOf(this.items.within(this.config), (this.parts.random() * 2 ** 32) | 0)
  }

  snapshot(theirs: Carried['digest']): Snapshot<Carried> {
    return new ItemSnapshot(this, theirs)
  }

  becomeLeader(): void {
    this.leadership = {
      membership: this.membershipUnder(this.raft.lead!),
      held: [],
      requests: 0,
      countedAt: this.parts.now
    }
  }

  /** Serves a request now, or holds it for a while. Says which. */
  accept(serve: () => boolean): boolean {
    const leadership = this.leadership!
    leadership.requests++
    if (serve()) return true
    if (leadership.held.length < MAX_HELD) leadership.held.push({ retry: serve, endsAt: this.parts.now + HOLD_MS })
    return false
  }

  retryHeld(): void {
    const { leadership } = this
    if (!leadership?.held.length) return
    leadership.held = leadership.held.splice(0).filter(({ retry, endsAt }) => this.parts.now < endsAt && !retry())
  }

  /** One change for each successor; none dissolves the shard. */
  reconfigure(changes: ReadonlyArray<Partial<Terms>>): void {
    const { config } = this
    const next = { ...config, parent: config.id, number: config.number + 1 }
    this.raft.lead!.reconfigure(changes.map(change => c.configOf({ ...next, ...change })))
  }

  flush(): void {
    this.retryHeld()
    this.raft.lead?.flush()
  }

  tick(): void {
    const { now } = this.parts
    const { raft } = this
    raft.tick()
    if (!raft.lead) return
    const leadership = this.leadership!
    if (now - leadership.countedAt >= RATE_MS) {
      leadership.perSecond = (1000 * leadership.requests) / (now - leadership.countedAt)
      Object.assign(leadership, { requests: 0, countedAt: now })
    }
    if (!raft.lead.hasQuorum()) return
    if (!raft.successors) leadership.membership.tick()
    this.register(leadership)
  }

  save(): void {
    this.parts.journal.set(this.diskKey, () => s.encode(storedReplica, this))
  }

  erase(): void {
    this.raft.stepDown()
    this.parts.journal.set(this.diskKey, undefined)
  }

  private get diskKey(): string {
    return `${this.shards.space}seat/${this.config.id}`
  }

  private register(leadership: Leadership): void {
    const { now, neighbours } = this.parts
    const { directory } = this.shards
    const { config } = this
    const [first, last] = [spokeOf(config.low), spokeOf(config.high - 1)]
    const former = leadership.registered
    if (neighbours.others.length === 0 || (former && now - former.at < this.registerMs)) return
    // A wide range takes its spokes in turn, but a new leader is news to all of them.
    const spoke = former && former.spoke < last ? former.spoke + 1 : first
    for (let one = spoke; one <= (former ? spoke : last); one++) directory.register(config, one)
    leadership.registered = { at: now, spoke }
  }
}
