// A leader numbers the entries, streams them to its followers, and gathers their signatures.
import type { RaftNode } from './node.js'
import { Snapshots } from './snapshots.js'
import { majorityOf, type Config, type Entry, type Member, type Payloads, type Rpc, type Signatures } from './types.js'

/** As long as `LIVELY_MS` allows, with a late tick and a slow answer. */
const HEARTBEAT_MS = 1500
/** Whoever was heard this recently counts as up. Followers vote for nobody else meanwhile. Safety never rests on it. */
export const LIVELY_MS = 2500
const RESIGN_MS = 6000
const RESEND_MS = 1200
const MAX_LOG = 4096
const MAX_APPEND_BYTES = 48_000
const MAX_TALLY_MS = 10_000

export class Progress<P extends Payloads> {
  /** Undefined while it lacks this leader's state. */
  acked?: number
  sentAt = -Infinity
  /** When it last acknowledged this leader's state. */
  ackedAt = -Infinity
  /** The last round of heartbeats that it has answered. */
  round = 0
  hasAnswered = false
  status?: P['status']
  reconfiguration?: Uint8Array

  constructor(
    public sent: number,
    /** When it was last heard, or was enlisted. */
    public heardAt: number,
    /** When its acknowledgement last advanced, or was not owed. */
    public movedAt = heardAt
  ) {}
}

interface Tally {
  readonly statement: Uint8Array
  readonly signatures: Array<Signatures[number]>
  readonly at: number
  readonly next: (signatures: Signatures) => void
}

/** No callback runs if this peer stops leading first. */
export class Leader<P extends Payloads> {
  /** The other voters, and the learners. */
  readonly followers = new Map<Member, Progress<P>>()
  readonly snapshots: Snapshots<P>
  readonly since: number
  /** The latest entries; the last has the replica's sequence. */
  private readonly log: Array<Entry<P>> = []
  private readonly committing: Array<{ sequence: number; next: () => void }> = []
  private readonly confirming: Array<{ round: number; sequence: number; next: () => void }> = []
  private readonly tallies = new Map<number, Tally>()
  private round = 0
  /** The last entry that cannot wait. */
  private urgent: number
  private endingAt: number

  /** `isFirst`: all members begin with the same state, so none is sent a snapshot unless it asks. */
  constructor(
    private readonly node: RaftNode<P>,
    isFirst: boolean
  ) {
    const { config, successors = [], host, sequence } = node
    this.since = this.endingAt = host.now
    this.urgent = sequence
    this.snapshots = new Snapshots(node, this.followers)
    for (const member of [config, ...successors].flatMap(({ members }) => members))
      if (member !== host.self) this.enlist(member).acked = isFirst ? sequence : undefined
  }

  get learners(): Member[] {
    return [...this.followers.keys()].filter(member => !this.node.config.members.includes(member))
  }

  /** Whether every voter is known to be up, and to hold the state. */
  get isWhole(): boolean {
    const { config, host } = this.node
    return config.members.every(member => host.now - (this.followers.get(member)?.ackedAt ?? host.now) < LIVELY_MS)
  }

  /** Whether a majority has acknowledged it lately. That is only a hint: `confirm` is sure. */
  hasQuorum(withinMs = LIVELY_MS): boolean {
    const { config, host } = this.node
    return this.isBacked(config, ({ ackedAt }) => host.now - ackedAt < withinMs)
  }

  /** A learner is sent the state and the entries, and has no vote. */
  addLearner(member: Member): void {
    this.enlist(member)
    this.snapshots.invite(member)
  }

  /** One that `canWait` goes with the next entry that cannot, or with a heartbeat. */
  propose(command: P['command'], canWait = false): void {
    this.extend({ kind: 'command', command }, canWait)
    this.snapshots.noteApplied(command)
  }

  /** Also has a majority sign the statement, which each voter's `attest` must arrive at by itself. */
  proposeAttested(command: P['command'], statement: Uint8Array, next: Tally['next']): void {
    const { config, host } = this.node
    const signatures = [{ index: config.members.indexOf(host.self), signature: host.sign(statement) }]
    this.propose(command)
    this.tallies.set(this.node.sequence, { statement, signatures, at: host.now, next })
  }

  /** The successors' members must be its voters or learners. */
  reconfigure(successors: ReadonlyArray<P['config']>): void {
    this.extend({ kind: 'reconfigure', successors })
    this.endingAt = this.node.host.now
  }

  /** Once a majority holds all entries so far. */
  afterCommit(next: () => void, canWait = false): void {
    if (!canWait) this.hurry()
    this.committing.push({ sequence: this.node.sequence, next })
  }

  /** The entries so far go with the next flush. */
  hurry(): void {
    this.urgent = this.node.sequence
  }

  /**
   * ReadIndex: once a majority has shown that no other had been elected by now. This depends on no clock.
   * It also waits as `afterCommit` does, since a read sees entries that are not committed yet.
   */
  confirm(next: () => void): void {
    this.hurry()
    this.confirming.push({ round: this.round + 1, sequence: this.node.sequence, next })
  }

  onAck(from: Member, ack: Rpc<P, 'ack'>): void {
    const { host, config, sequence } = this.node
    const follower = this.followers.get(from)
    if (!follower) return
    follower.status = ack.status
    const index = config.members.indexOf(from)
    for (const { sequence, signature } of ack.attestations) {
      const tally = this.tallies.get(sequence)
      if (index < 0 || !tally || tally.signatures.length >= majorityOf(config)) continue
      if (tally.signatures.every(one => one.index !== index) && host.verify(from, tally.statement, signature))
        tally.signatures.push({ index, signature })
    }
    // One that has given up its replica says `lost` for ever, and must count as gone.
    if (ack.result !== 'lost' || this.snapshots.serves(from)) follower.heardAt = host.now
    // One whose disk was put back lacks what it has acknowledged, and would never be sent that again.
    const isLost = ack.result === 'lost' || (ack.result === 'gap' && ack.sequence < (follower.acked ?? 0))
    if (isLost || ack.sequence < this.logStart || ack.sequence > sequence) {
      // An acknowledgement that a later one has overtaken says nothing more.
      if (!isLost && follower.acked !== undefined) return
      follower.acked = undefined
      return this.snapshots.invite(from)
    }
    follower.ackedAt = host.now
    follower.round = Math.max(follower.round, Math.min(this.round, ack.round))
    if (follower.acked === undefined) follower.sent = ack.sequence
    if (ack.sequence > (follower.acked ?? -1)) Object.assign(follower, { acked: ack.sequence, movedAt: host.now })
    this.snapshots.end(from)
    const statement =
      index >= 0 && ack.reconfiguration && !follower.reconfiguration ? this.reconfigurationStatement() : undefined
    if (statement && host.verify(from, statement, ack.reconfiguration!)) follower.reconfiguration = ack.reconfiguration
  }

  /** After any input: answers what has its majority, and sends what is new. */
  flush(): void {
    const { node, committing, confirming } = this
    const { config, host } = node
    const isNewRound = (confirming.at(-1)?.round ?? 0) > this.round
    if (isNewRound) this.round++
    const confirms = ({ round, acked = -1 }: Progress<P>): boolean =>
      round >= confirming[0].round && acked >= confirming[0].sequence
    while (confirming[0]?.round <= this.round && this.isBacked(config, confirms)) confirming.shift()!.next()
    for (const [sequence, { signatures, at, next }] of this.tallies) {
      const isCarried = signatures.length >= majorityOf(config)
      if (isCarried || host.now - at > MAX_TALLY_MS) this.tallies.delete(sequence)
      if (isCarried) next(signatures)
    }
    while (committing.length > 0 && this.isBacked(config, ({ acked = -1 }) => acked >= committing[0].sequence))
      committing.shift()!.next()
    for (const [member, follower] of this.followers) {
      if (follower.sentAt === -Infinity || (isNewRound && config.members.includes(member)))
        this.append(member, follower)
      while (!host.isBehind && follower.acked !== undefined && follower.sent < this.urgent)
        this.append(member, follower)
    }
    if (node.successors) this.tryReconfiguration(node.successors)
  }

  tick(): void {
    const { node } = this
    const { config, host, sequence } = node
    const { now } = host
    if (!this.isBacked(config, ({ heardAt }) => now - heardAt < RESIGN_MS * host.patience)) return node.stepDown()
    if (this.hasQuorum()) node.heardAt = now
    let needed = sequence
    for (const [member, follower] of this.followers) {
      if (follower.acked !== undefined && sequence - follower.acked > MAX_LOG) follower.acked = undefined
      const { acked } = follower
      needed = Math.min(needed, acked ?? needed)
      if (acked === undefined || acked === follower.sent) follower.movedAt = now
      else if (now - follower.movedAt >= RESEND_MS && follower.heardAt > follower.movedAt)
        Object.assign(follower, { sent: acked, movedAt: now })
      // By the clock, so that the heartbeats of all this peer's groups share packets.
      if (Math.floor(now / HEARTBEAT_MS) > Math.floor(follower.sentAt / HEARTBEAT_MS)) this.append(member, follower)
    }
    // A follower that is being sent a snapshot goes on from the moment of its last chunk.
    this.log.splice(0, Math.max(this.snapshots.isIdle ? needed : 0, sequence - MAX_LOG) - this.logStart)
    this.snapshots.tick()
  }

  private get logStart(): number {
    return this.node.sequence - this.log.length
  }

  private enlist(member: Member): Progress<P> {
    const follower = new Progress<P>(this.node.sequence, this.node.host.now)
    this.followers.set(member, follower)
    return follower
  }

  private extend(entry: Entry<P>, canWait = false): void {
    if (this.node.successors) throw new Error('an entry after the last')
    this.node.apply(entry)
    this.log.push(entry)
    if (!canWait) this.hurry()
  }

  private isBacked(config: Config, holds: (follower: Progress<P>) => boolean): boolean {
    let count = 0
    for (const member of config.members) {
      const follower = this.followers.get(member)
      if (follower ? holds(follower) : member === this.node.host.self) count++
    }
    return count >= majorityOf(config)
  }

  private append(member: Member, follower: Progress<P>): void {
    const { host, machine, term, clockMs, sequence } = this.node
    const after = follower.acked === undefined ? sequence : Math.max(follower.sent, this.logStart)
    const entries: Array<Entry<P>> = []
    for (let at = after - this.logStart, size = 0; at < this.log.length && size < MAX_APPEND_BYTES; at++) {
      const entry = this.log[at]
      if (entry.kind === 'command') size += machine.sizeOf(entry.command)
      if (entries.push(entry) === this.node.host.maxEntries) break
    }
    Object.assign(follower, { sent: after + entries.length, sentAt: host.now })
    host.send(member, { kind: 'append', term, after, clockMs, round: this.round, entries })
  }

  private reconfigurationStatement(): Uint8Array | undefined {
    const { machine, successors, term } = this.node
    return successors && machine.reconfigurationOf(successors, term)
  }

  private tryReconfiguration(successors: ReadonlyArray<P['config']>): void {
    const { config, host, term, sequence } = this.node
    const waitedMs = host.now - this.endingAt
    const holdsAll = ({ acked }: Pick<Progress<P>, 'acked'>): boolean => acked === sequence
    // Without the state of a majority, a successor might never find a leader.
    if (waitedMs < host.handoverMs && !successors.every(next => this.isBacked(next, holdsAll))) return
    const hasFirsts = successors.every(({ members }) => holdsAll(this.followers.get(members[0]) ?? { acked: sequence }))
    if (waitedMs < LIVELY_MS && !hasFirsts) return
    if (!this.isBacked(config, ({ reconfiguration }) => reconfiguration !== undefined)) return
    const signatures = config.members.flatMap((member, index) => {
      const signature =
        member === host.self ? host.sign(this.reconfigurationStatement()!) : this.followers.get(member)!.reconfiguration
      return signature ? [{ index, signature }] : []
    })
    host.reconfigured(term, signatures.slice(0, majorityOf(config)))
  }
}
