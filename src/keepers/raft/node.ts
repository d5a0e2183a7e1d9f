// One peer's part in one Raft group, as a voter or as a learner.
import { Election } from './election.js'
import { Follower } from './follower.js'
import { Leader, LIVELY_MS } from './leader.js'
import type { Entry, HardState, Host, Member, Message, Payloads, Position, StateMachine } from './types.js'
import { BLANK } from './types.js'

export class RaftNode<P extends Payloads> implements HardState<P> {
  term = 0
  votedFor: Member | undefined = undefined
  stateTerm = BLANK
  sequence = 0
  successors: Position<P>['successors'] = undefined

  /** Set while this peer leads. */
  lead: Leader<P> | undefined = undefined
  leader: Member | undefined = undefined
  /** When a leader was last heard, or when the replica was made. */
  heardAt: number
  /** It was read from disk, and has heard no leader since. */
  isRestarted = false

  private clock = { ms: 0, at: 0 }
  private readonly election: Election<P>
  private readonly follower: Follower<P>

  constructor(
    readonly config: P['config'],
    readonly machine: StateMachine<P>,
    readonly host: Host<P>
  ) {
    this.heardAt = host.now
    this.election = new Election(this)
    this.follower = new Follower(this)
  }

  get isVoter(): boolean {
    return this.config.members.includes(this.host.self)
  }

  /** The leader, if it has been heard lately. */
  get livelyLeader(): Member | undefined {
    return this.host.now - this.heardAt < LIVELY_MS ? this.leader : undefined
  }

  get clockMs(): number {
    return this.clock.ms + (this.lead ? this.host.now - this.clock.at : 0)
  }

  set clockMs(ms: number) {
    this.clock = { ms, at: this.host.now }
  }

  get position(): Position<P> {
    const { sequence, clockMs, successors } = this
    return { sequence, clockMs, successors }
  }

  /** After a restart, with the state machine as the same write left it. */
  resume({ term, votedFor, stateTerm, sequence, clockMs, successors }: HardState<P>): void {
    Object.assign(this, { term, votedFor, stateTerm, sequence, clockMs, successors, isRestarted: true })
  }

  /** For a blank replica whose state machine holds what the group begins with. The first member needs no election. */
  begin(clockMs: number): void {
    this.adopt(0, { sequence: 0, clockMs, successors: undefined })
    if (this.term > 0) return
    this.leader = this.config.members[0]
    if (this.leader === this.host.self) this.takeLead(true)
  }

  receive(from: Member, message: Message<P>): void {
    switch (message.kind) {
      case 'requestVote':
        return this.election.onRequest(from, message)
      case 'vote':
        return this.election.onVote(from, message)
      case 'append':
        return this.follower.onAppend(from, message)
      case 'invite':
        return this.follower.onInvite(from, message)
      case 'install':
        return this.follower.onInstall(from, message)
      case 'ack':
        return this.leadIn(message.term, from)?.onAck(from, message)
      case 'digest':
        return this.leadIn(message.term, from)?.snapshots.onDigest(from, message)
      case 'installed':
        return this.leadIn(message.term, from)?.snapshots.onInstalled(from, message)
    }
  }

  /** A few times a second. */
  tick(): void {
    if (!this.lead) this.election.tick()
    this.lead?.tick()
  }

  /** Tells the leader the host's status now, and not with the next heartbeat. */
  report(): void {
    if (this.leader && !this.lead) this.follower.ack(this.leader, this.stateTerm === this.term ? 'ok' : 'lost')
  }

  /** Tells a sender that its term is over. */
  rebuff(to: Member): void {
    this.follower.ack(to, 'lost')
  }

  apply(entry: Entry<P>): void {
    if (entry.kind === 'command') this.machine.apply(entry.command)
    else this.successors = entry.successors
    this.sequence++
    this.host.persist()
  }

  adopt(stateTerm: number, { sequence, clockMs, successors }: Position<P>): void {
    Object.assign(this, { stateTerm, sequence, clockMs, successors })
    this.host.persist()
  }

  enterTerm(term: number): void {
    this.stepDown()
    this.term = term
    this.votedFor = this.leader = undefined
    this.host.persist()
  }

  takeLead(isFirst = false): void {
    const { position, host } = this
    this.lead = new Leader(this, isFirst)
    this.adopt(this.term, position)
    this.hear(host.self)
  }

  hear(leader: Member): void {
    this.leader = leader
    this.heardAt = this.host.now
    this.isRestarted = false
    this.host.led(leader)
  }

  stepDown(): void {
    if (!this.lead) return
    const { clockMs } = this
    this.lead = this.leader = undefined
    this.clockMs = clockMs
  }

  /** A voter's word of a later term ends this one. */
  private leadIn(term: number, from: Member): Leader<P> | undefined {
    if (term > this.term && this.config.members.includes(from)) this.enterTerm(term)
    return this.term === term ? this.lead : undefined
  }
}

/** What a peer that has no replica of the group answers, if anything. */
export function absentReply<P extends Payloads>(message: Message<P>, status: P['status']): Message<P> | undefined {
  if (!['requestVote', 'append', 'invite', 'install'].includes(message.kind)) return undefined
  // A PreVote's term has not begun, and would end the campaign if it came back.
  const term = message.term - Number(message.kind === 'requestVote' && message.isPreVote && message.term > 0)
  const nothing = { sequence: 0, round: 0, attestations: [], reconfiguration: undefined }
  return { kind: 'ack', term, result: 'lost', ...nothing, status }
}
