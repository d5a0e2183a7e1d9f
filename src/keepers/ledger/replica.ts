// A replica in one of the ledger's shards: its records, its lock table and its roster of keepers, as a Raft state machine.
import type { Asked, Bundle, Carried, Chunk, Command, Hashes, Request } from '../../messaging/shard-messages.js'
import { ledgerState, type LedgerState, type TransactionRecord } from '../../messaging/shard-messages.js'
import { voteStatement } from '../../wire/certificates.js'
import type { Configuration, Member, Terms } from '../../wire/configurations.js'
import type { Proof } from '../../wire/records.js'
import { covers, positionOf } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { isSavedKey } from '../disk/item-keys.js'
import { bucketOf } from '../disk/item-order.js'
import type { Item, Omission } from '../disk/items.js'
import { storeSaved } from '../disk/saved-items.js'
import type { Leader } from '../raft/leader.js'
import type { Reply } from '../shards/handler.js'
import { fetched, listing } from '../shards/item-reads.js'
import { Membership } from '../shards/membership.js'
import { Replica } from '../shards/replica.js'
import { LockTable } from './lock-table.js'
import { NamedVoters } from './named-voters.js'
import type { Parts } from './needs.js'
import { Rankings } from './rankings.js'
import { readingIn, type Records } from './records.js'
import { Rounds } from './rounds.js'
import { Snapshots } from './snapshots.js'
import { volunteerVoters } from './volunteers.js'

/** Under `CLOCK_SLACK_MS`: a time that a reader was told must not lie in the future after a restart. */
const STORE_CLOCK_MS = 3000

export class LedgerReplica extends Replica {
  declare protected readonly parts: Parts
  readonly lockTable: LockTable
  readonly records: Records
  readonly rounds: Rounds
  state: LedgerState = { roster: [], isForked: false }
  /** Tells which start of its leader gave it the last snapshot. */
  snapshotIncarnation?: number
  /** In the leader: the shard's clock at the last entry that a majority is known to hold. */
  storedClockMs = -Infinity
  private readonly snapshots: Snapshots
  private rankings?: Rankings
  /** The transactions that held locks in a listing's range when it was asked for. */
  private readonly awaited = new WeakMap<Request, string[]>()

  constructor(parts: Parts, config: Configuration) {
    const { shards, table } = parts.ledger
    super(parts, shards, config, table.items)
    this.records = table
    this.rounds = new Rounds(parts, this)
    this.snapshots = new Snapshots(table.items)
    this.lockTable = new LockTable(parts, config, table)
  }

  load(stored: ReadonlyMap<string, Uint8Array>, records: readonly TransactionRecord[]): void {
    const state = stored.get(this.stateKey)
    if (state) this.state = s.decode(ledgerState, state)
    for (const record of records) this.lockTable.file(record, true)
  }

  setState(state: LedgerState): void {
    this.state = state
    this.parts.journal.set(this.stateKey, s.encode(ledgerState, state))
  }

  serve(from: Member, position: number, request: Request, reply: Reply): boolean {
    const { participant } = this.parts.ledger
    if (this.state.isForked) reply({ kind: 'stopped', why: 'forked' })
    else if (request.kind === 'ping') reply({ kind: 'done' })
    else if (request.kind === 'list') return this.list(from, position, request, reply)
    else if (request.kind === 'rank') return this.rank(from, request, reply)
    else if (request.kind === 'fetch') this.fetch(from, request, reply)
    else if (request.kind === 'hold') this.hold(request, reply)
    else return participant.serve(this, from, request, reply)
    return true
  }

  /** Once a majority has confirmed this leader, and holds its clock as it is now, give or take a little. */
  afterConfirmation(isStrict: boolean, next: () => void): void {
    const { clockMs, lead } = this.raft
    if (Math.abs(clockMs - this.storedClockMs) <= STORE_CLOCK_MS) return isStrict ? lead!.confirm(next) : next()
    lead!.propose({ kind: 'noop' })
    lead!.afterCommit(() => {
      this.storedClockMs = clockMs
      next()
    })
  }

  apply(command: Command): void {
    if (command.kind === 'file' || command.kind === 'commit') {
      const record = command.kind === 'file' ? command.record : this.lockTable.committedBy(command)
      this.lockTable.file(record)
      if (record.state === 'committed') this.rankings?.committed(record.id)
    } else if (command.kind === 'state') this.setState(command.state)
    else if (command.kind === 'put')
      for (const { key, proof } of this.unpack(command.bundle)) storeSaved(this.items, key, proof)
  }

  /** A leader's word alone does not make a yes. */
  override attest(command: Command, term: number): Uint8Array | undefined {
    const { lockTable, config, rounds } = this
    if (command.kind === 'round') return rounds.attest(command.count, term)
    if (command.kind !== 'file' || !command.isVote) return undefined
    const { id, state, proof } = command.record
    if (state !== 'locked')
      return state === 'refused' && !lockTable.open.has(id) ? voteStatement(id, config, term, false) : undefined
    const { proposal } = this.parts.proofs.readAs('proposal', proof)
    const isFree = lockTable.linesOf(proposal).every(line => lockTable.isFree(id, line))
    if (proposal.id === id && lockTable.records.get(id)?.state !== 'refused' && isFree) rounds.noteSound(proposal.hash)
    return undefined
  }

  override reconfigure(changes: ReadonlyArray<Partial<Terms>>): void {
    this.rounds.close()
    super.reconfigure(changes)
  }

  override flush(): void {
    this.retryHeld()
    this.rounds.flush()
    this.raft.lead?.flush()
  }

  changedBy(command: Command): ReadonlyArray<{ key: string }> {
    if (command.kind === 'put') return command.bundle.items
    const id = command.kind === 'file' ? command.record.id : command.kind === 'commit' && command.id
    const open = id && this.lockTable.open.get(id)
    return open ? this.lockTable.linesOf(open.proposal) : []
  }

  packForFollower(some: readonly Item[], _: Omission, bytes: number): Bundle {
    return this.items.pack(some, undefined, undefined, bytes)
  }

  override ledgerPart(): NonNullable<Chunk['rest']>['ledger'] {
    return { state: this.state, transactionRecords: [...this.lockTable.records.values()] }
  }

  /** Nothing changes before the last chunk, so the disk always holds the state of one moment, which a recovery needs. */
  restore(): (chunk: Chunk) => void {
    const sent = new Map<string, Proof>()
    return ({ bundle, rest }) => {
      for (const { key, proof } of this.unpack(bundle)) sent.set(key, proof)
      if (!rest) return
      const { ledger, candidacy, addressBook } = this.parts
      for (const item of this.items.within(this.config)) {
        const isDropped = !sent.has(item.key) && rest.buckets.includes(bucketOf(item))
        if (isSavedKey(item.key) || !(isDropped || sent.has(item.key))) continue
        ledger.copies.rescue(item.key, this.records.read(item.key), readingIn(sent.get(item.key), item.key))
        if (isDropped) this.items.drop(item)
      }
      for (const [key, proof] of sent)
        if (isSavedKey(key)) storeSaved(this.items, key, proof)
        else this.records.replace(key, proof)
      this.rounds.reset()
      this.reconfigurations = rest.reconfigurations
      this.snapshotIncarnation = addressBook.incarnationOf(this.raft.leader!)
      this.adopt(rest.ledger?.state ?? this.state, rest.ledger?.transactionRecords ?? [])
      candidacy.reweigh(this)
    }
  }

  override inherit({ state, lockTable }: this): void {
    this.adopt(state, lockTable.records.values())
  }

  vacate(): void {
    const { journal, ledger } = this.parts
    this.lockTable.clear()
    journal.set(this.stateKey, undefined)
    ledger.sweepSoon()
  }

  override tick(): void {
    super.tick()
    this.snapshots.sweep(this.parts.now)
    this.rankings?.sweep()
    // A no may be forgotten only with the clock that makes its transaction too old for a yes.
    if (this.lockTable.sweep(this.raft.clockMs)) this.save()
    if (this.raft.lead && !this.state.isForked) this.parts.ledger.participant.finishOpen(this)
  }

  protected membershipUnder(leader: Leader<Carried>): { tick(): void } {
    const { parts, config } = this
    this.storedClockMs = -Infinity
    this.rounds.reset()
    this.rankings = new Rankings(parts, config, this.records, this.lockTable)
    return parts.options.keepers === 'named'
      ? new NamedVoters(parts, this, leader)
      : new Membership(parts, this, leader, volunteerVoters(config))
  }

  private get stateKey(): string {
    return `ledger/state/${this.config.id}`
  }

  private adopt(state: LedgerState, records: Iterable<TransactionRecord>): void {
    this.setState(state)
    this.lockTable.clear()
    for (const record of records) this.lockTable.file(record)
  }

  private unpack(bundle: Bundle): Array<{ key: string; proof: Proof }> {
    return this.items.unpack(bundle, this.owns).flatMap(({ key, proofs }) => proofs.map(proof => ({ key, proof })))
  }

  /** A certificate proves itself, but only a confirmed leader may say that a saved value is missing. */
  private fetch(from: Member, request: Asked<'fetch'>, reply: Reply): void {
    const { items, config } = this
    const source = request.view === undefined ? items : this.snapshots.find(this.parts.now, from, request.view)
    const isAboutSaved = request.view === undefined && request.keys.some(isSavedKey)
    const mayLack = isAboutSaved && !this.parts.ledger.hasRoomForSaved && request.keys.some(key => !items.get(key))
    if (!source || mayLack) return reply({ kind: 'done' })
    const response = fetched(source, config, request, some => items.pack(some))
    if (isAboutSaved) this.raft.lead!.confirm(() => reply(response))
    else reply(response)
  }

  /** What is locked may be committed already. Later locks are not waited for, or a busy range would never be listed. */
  private list(from: Member, low: number, request: Asked<'list'>, reply: Reply): boolean {
    const { now } = this.parts
    const { locks, open } = this.lockTable
    const range = { low, high: Math.min(request.high, this.config.high) }
    const answer = ({ hashes, isEnd }: { hashes: Hashes; isEnd: boolean }): void => {
      const copied = hashes.map(({ key, hash }) => ({ key, hash }))
      this.raft.lead!.confirm(() =>
        reply({ kind: 'listed', hashes: copied, isEnd, isSettling: false, isGathering: false })
      )
    }
    const view = request.view === undefined ? undefined : this.snapshots.find(now, from, request.view)
    const awaited =
      this.awaited.get(request) ?? [...locks].flatMap(([key, id]) => (covers(range, positionOf(key)) ? id : []))
    const locked = awaited.flatMap(id => open.get(id) ?? []).filter(({ record }) => record.state === 'locked')
    this.awaited.set(request, awaited)
    if (view) answer(view.page(request))
    else if (request.view !== undefined && request.afterKey !== '') reply({ kind: 'done' })
    else if (locked.some(({ isStuck }) => isStuck)) reply({ kind: 'stopped', why: 'no-quorum' })
    else if (locked.length > 0) return false
    else if (request.view === undefined) answer(listing(this, low, request))
    else answer(this.snapshots.open(now, from, request.view, range).page(request))
    return true
  }

  private rank(from: Member, request: Asked<'rank'>, reply: Reply): boolean {
    const response = this.rankings!.answer(from, request)
    if (response) this.raft.lead!.confirm(() => reply(response))
    return response !== undefined
  }

  /** Voters have promised to come back, so they also hold people's saved values. Those merge, and take no lock. */
  private hold({ bundle }: Asked<'hold'>, reply: Reply): void {
    const { items, raft } = this
    const taken = this.unpack(bundle).flatMap(({ key, proof }) =>
      this.parts.ledger.hasRoomForSaved || items.get(key) ? (storeSaved(items, key, proof) ?? []) : []
    )
    for (const some of items.packAll(taken)) raft.lead!.propose({ kind: 'put', bundle: some })
    raft.lead!.afterCommit(() => reply({ kind: 'done' }))
  }
}
