// A leader's part in two-phase commit: it locks what is as the author read it, and applies what all shards have certified.
import { KeyedBuckets } from '../../../overlay/index.js'
import type { Asked, Request, Response, TransactionRecord } from '../../messaging/shard-messages.js'
import {
  descentOfVote,
  linesDecidedBy,
  voteStatement,
  type Line,
  type Proposal,
  type Vote
} from '../../wire/certificates.js'
import { pathBetween, personIn, statement, type Member } from '../../wire/configurations.js'
import { kindOf, thingIn, valueOf } from '../../wire/ledger-values.js'
import type { Certificate } from '../../wire/records.js'
import { covers, positionOf, type Range } from '../../wire/ring.js'
import type { Reply } from '../shards/handler.js'
import { Anchors, CLOCK_SLACK_MS } from './anchors.js'
import { provesBirth } from './births.js'
import type { OpenTransaction } from './lock-table.js'
import type { Needs } from './needs.js'
import type { LedgerReplica } from './replica.js'
import { examine } from './rollback.js'
import { TwoPhaseCommit } from './two-phase-commit.js'

/** By the shard's clock, from a read: longer than its author waits, and shorter than a verdict is remembered. */
const FRESH_MS = 30_000
const REMEMBER_MS = 45_000
/** New transaction records for one person, so that nobody fills a lock table. */
const TRANSACTION_RECORD_RATE = { burst: 2000, perSecond: 200 }
/** How long a leader leaves a transaction to its author, while locked and while committed. */
const LOCKED_MS = 2500
const COMMITTED_MS = 12_000
/** A lock that is older belongs to a transaction in trouble, which is not worth waiting for. */
const OUTWAIT_MS = 600
const RECOVERY_MS = 10_000
const MAX_RECOVERIES = 16
/** A majority that has answered this lately is most likely still there. */
const FRESH_QUORUM_MS = 250

type Reason = Extract<Response, { kind: 'vote' }>['reason']

type Parts = Needs<'live' | 'options' | 'ledger' | 'member' | 'host' | 'clock' | 'proofs'>

export class Participant {
  /** When this peer last took a certificate that its own shard had made and forgotten. */
  rolledBackAt = -Infinity
  private readonly allowance = new KeyedBuckets<string>(TRANSACTION_RECORD_RATE)
  private readonly finishing = new Set<string>()
  private readonly missed = new WeakSet<Certificate>()
  private readonly anchors: Anchors

  constructor(private readonly parts: Parts) {
    this.anchors = new Anchors(parts)
  }

  /** False if the request must wait. Throws `Malformed`. */
  serve(replica: LedgerReplica, from: Member, request: Request, reply: Reply): boolean {
    if (request.kind === 'read') return this.read(replica, request, reply)
    if (request.kind === 'prepare') return this.prepare(replica, from, request, reply)
    if (request.kind === 'commit') return this.commit(replica, from, request, reply)
    if (request.kind === 'abort') this.abort(replica, from, request)
    if (request.kind === 'forget') this.forget(replica, from, request)
    reply({ kind: 'done' })
    return true
  }

  read(replica: LedgerReplica, request: Asked<'read'>, reply: Reply): boolean {
    const { config, lockTable, records: table, raft } = replica
    const own = request.keys.filter(key => covers(config, positionOf(key)))
    // What is locked may be committed already.
    const lockers = own.flatMap(key => lockTable.holderOf(key) ?? [])
    if (lockers.some(({ isStuck }) => isStuck)) reply({ kind: 'stopped', why: 'no-quorum' })
    else if (lockers.length > 0) return false
    else {
      const records = own.map(key => ({ key, ...table.read(key) }))
      // Without a quorum it is better to refuse the read than to leave the proposal in doubt.
      const isStrict = request.isStrict || config.members.length === 1 || !raft.lead!.hasQuorum(FRESH_QUORUM_MS)
      const stamp = Math.floor(raft.clockMs / 1000)
      replica.afterConfirmation(isStrict, () => reply({ kind: 'values', stamp, isStrict, records }))
    }
    return true
  }

  prepare(replica: LedgerReplica, from: Member, { proposal: bytes, births }: Asked<'prepare'>, reply: Reply): boolean {
    const { config, lockTable, records, raft } = replica
    const proof = this.parts.proofs.readProof(bytes)
    if (proof.kind !== 'proposal') return true
    const { proposal } = proof
    const lines = lockTable.linesOf(proposal)
    if (lines.length === 0 || lockTable.holdsTwinOf(proposal)) return true
    const known = lockTable.records.get(proposal.id)
    const applied = lines.map(({ key }) => records.read(key).certificate).find(one => one?.proposal.id === proposal.id)
    if (applied || known?.state === 'committed' || known?.state === 'finished')
      reply({
        kind: 'committed',
        certificate: applied?.bytes ?? (known!.state === 'committed' ? known!.proof : undefined)
      })
    else if (known?.yes) reply({ kind: 'vote', ...known.yes, reason: 'conflict' })
    else if (known) this.vote(replica, proposal, lines, known.state === 'refused' ? 'conflict' : undefined, reply)
    // A no must be remembered for as long as a yes could follow.
    else if (stampMsOf(lines) > raft.clockMs + CLOCK_SLACK_MS || this.outwaits(replica, proposal, lines)) return false
    else {
      const objection = this.objection(replica, proposal, lines, births)
      const areSound = objection !== undefined || this.anchors.areSound(config, proposal)
      if (areSound === undefined || !this.hasRoom(replica, from)) return false
      this.vote(replica, proposal, lines, areSound ? objection : 'conflict', reply)
    }
    return true
  }

  /** Takes up the transactions that their authors have left unfinished. */
  finishOpen({ lockTable }: LedgerReplica): void {
    const { now, proofs } = this.parts
    for (const [id, open] of lockTable.open) {
      const isLocked = open.record.state === 'locked'
      if (this.finishing.size >= MAX_RECOVERIES) return
      if (now - open.touchedAt < (isLocked ? LOCKED_MS : COMMITTED_MS) || this.finishing.has(id)) continue
      this.finishing.add(id)
      const ended = (): void => {
        this.finishing.delete(id)
        Object.assign(lockTable.open.get(id) ?? open, { touchedAt: this.parts.now })
      }
      const decided = (outcome: string): void =>
        void Object.assign(lockTable.open.get(id) ?? open, { isStuck: outcome === 'unknown' })
      const twoPhaseCommit = new TwoPhaseCommit(this.parts, open.proposal, ended, decided)
      if (isLocked) twoPhaseCommit.decide([], { endsAt: now + RECOVERY_MS, isImpatient: true })
      else twoPhaseCommit.commit(proofs.readAs('certificate', open.record.proof))
    }
  }

  /** Records the transaction as locked, or with an objection as refused, and has a majority sign that. */
  private vote(
    replica: LedgerReplica,
    proposal: Proposal,
    lines: readonly Line[],
    objection: Reason | undefined,
    reply: Reply
  ): void {
    const { founder, options } = this.parts
    const { config, lockTable, raft } = replica
    const { term, clockMs } = raft
    const { id, hash, bytes } = proposal
    const isYes = !objection
    const isRepeat = lockTable.records.has(id)
    const untilMs = stampMsOf(lines) + REMEMBER_MS
    const record = recordOf(id, isYes ? 'locked' : 'refused', untilMs, isYes ? bytes : undefined)
    const command = { kind: 'file', record, isVote: true } as const
    const voted = (vote: Vote): void => {
      const paths = lines.flatMap(({ anchor }) => pathBetween(anchor, config.id, replica.reconfigurations) ?? [])
      const descent = options.keepers === 'named' ? descentOfVote(vote, replica.reconfigurations, founder) : undefined
      const reconfigurations = [...new Set([...paths, ...(descent ?? [])])]
      replica.storedClockMs = clockMs
      reply({ kind: 'vote', vote, reconfigurations, reason: clockMs >= untilMs ? 'lapsed' : (objection ?? 'conflict') })
      const isLasting = isRepeat && isYes && lockTable.records.get(id)?.state === 'locked'
      if (isLasting && !raft.successors && !lockTable.isOverfull)
        this.file(replica, { ...record, yes: { vote, reconfigurations } })
    }
    if (isYes) {
      raft.lead!.propose(command, true)
      replica.rounds.add(hash, voted)
    } else
      raft.lead!.proposeAttested(command, voteStatement(id, config, term, false), signatures =>
        voted({ config, term, isYes, path: [], signatures })
      )
  }

  /** A record changes only through a lock that its own shard holds, or once held. */
  private commit(replica: LedgerReplica, from: Member, { certificate: bytes }: Asked<'commit'>, reply: Reply): boolean {
    const { proofs, host } = this.parts
    const { config, lockTable, raft } = replica
    const leader = raft.lead!
    const certificate = proofs.readProof(bytes)
    if (certificate.kind !== 'certificate' || lockTable.linesOf(certificate.proposal).length === 0) return true
    const { proposal, reconfigurations } = certificate
    const { id } = proposal
    const known = lockTable.records.get(id)
    const isAlone = lockTable.linesOf(proposal).length === proposal.lines.length
    const confirm = (): void => {
      // No other shard and no archive needs to be shown it.
      if (isAlone && certificate.records.length === 0) this.finish(replica, id)
      const applied = (): void =>
        reply({ kind: 'applied', signature: isAlone ? undefined : host.sign(appliedStatement(id, config)) })
      // Its author has its answer already.
      leader.afterCommit(applied, true)
      replica.rounds.gather()
    }
    if (lockTable.holdsTwinOf(proposal)) return true
    if (known?.state === 'locked') {
      if (lockTable.isOverfull) return false
      const votes = certificate.votes.map(one => (one.config.id === config.id ? { ...one, config: undefined } : one))
      leader.propose({ kind: 'commit', id, votes, reconfigurations }, true)
    }
    if (known && known.state !== 'refused') {
      confirm()
      return true
    }
    if (!this.hasRoom(replica, from)) return false
    // A leader that has been deposed would find that it has missed certificates, too.
    leader.confirm(() => {
      if (raft.successors || lockTable.open.has(id)) return
      const finding = examine(replica, certificate, this.missed)
      if (finding === 'disowned') return reply({ kind: 'disowned' })
      if (finding === 'conflict') {
        leader.propose({ kind: 'state', state: { ...replica.state, isForked: true } })
        return leader.afterCommit(() => reply({ kind: 'stopped', why: 'forked' }))
      }
      if (finding === 'missed') {
        this.missed.add(certificate)
        this.rolledBackAt = this.parts.now
        this.file(replica, recordOf(id, 'committed', raft.clockMs + REMEMBER_MS, bytes))
      }
      confirm()
    })
    return true
  }

  private abort(replica: LedgerReplica, from: Member, { id, vote, reconfigurations }: Asked<'abort'>): void {
    const { proofs, member } = this.parts
    const open = replica.lockTable.open.get(id)
    const isProven = (proposal: Proposal): boolean =>
      from === member ||
      (!vote.isYes &&
        vote.config.era === replica.config.era &&
        linesDecidedBy(proposal, vote, reconfigurations, proofs.verify, proofs.provenance).length > 0)
    if (open?.record.state !== 'locked' || !isProven(open.proposal)) return
    this.file(replica, recordOf(id, 'refused', open.record.untilMs))
    // The rival that waited goes first, or the loser would read what is about to change, and lose again.
    replica.retryHeld()
  }

  /** A shard keeps a certificate until all the others have it, or its author could commit here and let it lapse there. */
  private forget(replica: LedgerReplica, from: Member, { id, receipts }: Asked<'forget'>): void {
    const { proofs, member } = this.parts
    const open = replica.lockTable.open.get(id)
    if (open?.record.state !== 'committed') return
    const { votes } = proofs.readAs('certificate', open.record.proof)
    const isSound = ({ member, signature, ...range }: (typeof receipts)[number]): boolean =>
      !covers(replica.config, range.low) && proofs.verify(personIn(member), appliedStatement(id, range), signature)
    const sound = from === member ? [] : receipts.filter(isSound)
    const hasVoted = (voter: Member, position: number): boolean =>
      votes.some(({ config }) => covers(config, position) && config.members.includes(voter))
    const isApplied = ({ position }: { position: number }): boolean =>
      covers(replica.config, position) || sound.some(one => covers(one, position) && hasVoted(one.member, position))
    if (from === member || open.proposal.lines.every(isApplied)) this.finish(replica, id)
  }

  private finish(replica: LedgerReplica, id: string): void {
    const { state, untilMs } = replica.lockTable.records.get(id) ?? {}
    if (state === 'committed') this.file(replica, recordOf(id, 'finished', untilMs!))
  }

  private hasRoom({ lockTable }: LedgerReplica, from: Member): boolean {
    return !lockTable.isFull && this.allowance.take(this.parts.now, personIn(from))
  }

  /**
   * Two that have each locked one shard would both fail, time and again. So the lower id waits, and the higher gives way.
   * A rival that meets this one in no other shard will not give way to it, so waiting would mostly put off the no.
   * Three that lock each other in a ring are thus all refused, and their authors' random pauses part them.
   */
  private outwaits({ lockTable, config }: LedgerReplica, { id, lines: all }: Proposal, own: readonly Line[]): boolean {
    const rivals = new Set(own.flatMap(({ key }) => lockTable.holderOf(key) ?? []))
    if (rivals.size === 0) return false
    const keys = new Set(all.map(({ key }) => key))
    const isSharedElsewhere = ({ key, position }: Proposal['lines'][number]): boolean =>
      !covers(config, position) && keys.has(key)
    const yields = ({ proposal, touchedAt }: OpenTransaction): boolean =>
      id < proposal.id && this.parts.now - touchedAt < OUTWAIT_MS && proposal.lines.some(isSharedElsewhere)
    return [...rivals].every(yields)
  }

  private file({ raft }: LedgerReplica, record: TransactionRecord): void {
    raft.lead!.propose({ kind: 'file', record, isVote: false }, record.state === 'finished')
  }

  private objection(
    { config, lockTable, raft, reconfigurations }: LedgerReplica,
    proposal: Proposal,
    lines: readonly Line[],
    births: readonly Uint8Array[]
  ): Reason | undefined {
    const written = lines.filter(({ after }) => after !== undefined)
    if (lines.some(({ anchor }) => !pathBetween(anchor, config.id, reconfigurations))) return 'conflict'
    if (lines.some(line => raft.clockMs - 1000 * line.stamp > FRESH_MS || !lockTable.isFree(proposal.id, line)))
      return 'conflict'
    if (this.parts.ledger.isFull && written.some(({ version }) => version === 0)) return 'full'
    const isUnproven = ({ key, version, after }: Line): boolean =>
      kindOf(key) === 'thing' &&
      version === 0 &&
      thingIn(key).tenure === 0 &&
      !provesBirth(this.parts, births, key, valueOf('thing', after!)!)
    return written.some(isUnproven) ? 'forbidden' : undefined
  }
}

function recordOf(
  id: string,
  state: TransactionRecord['state'],
  untilMs: number,
  proof?: Uint8Array
): TransactionRecord {
  return { id, state, untilMs, proof: proof ?? new Uint8Array(0), yes: undefined }
}

function stampMsOf(lines: readonly Line[]): number {
  return 1000 * Math.max(...lines.map(({ stamp }) => stamp))
}

function appliedStatement(id: string, { low, high }: Range): Uint8Array {
  return statement('applied', id, low, high)
}
