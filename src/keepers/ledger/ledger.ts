// The ledger's parts in one peer. Its shards change only by their own majority's signature: no timer ever makes one.
import { transactionRecord } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS, MAX_TRANSACTION_KEYS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Proposal } from '../../wire/certificates.js'
import { drawEra, firstConfig, personIn, type Configuration, type Reconfiguration } from '../../wire/configurations.js'
import { descentOf } from '../../wire/descent.js'
import type { Certificate, Proof } from '../../wire/records.js'
import { covers, positionOf, RING } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { isRecordKey, isSavedKey } from '../disk/item-keys.js'
import { Items, type Item } from '../disk/items.js'
import { storeSaved } from '../disk/saved-items.js'
import { BLANK } from '../raft/types.js'
import { ShardReader } from '../shards/reader.js'
import { Shards } from '../shards/shards.js'
import { Copies } from './copies.js'
import { Epochs, type Epoch } from './epochs.js'
import { Former } from './former.js'
import { TRANSACTION_RECORD } from './lock-table.js'
import type { Parts } from './needs.js'
import { Participant } from './participant.js'
import { Records, type Reading } from './records.js'
import { LedgerReplica } from './replica.js'
import { Status } from './status.js'
import { TwoPhaseCommit, type Outcome } from './two-phase-commit.js'

/** A peer that has lost a replica is often asked to follow its successor, and then needs no new copy. */
const SWEEP_MS = 3000
const SWEEP_AGAIN_MS = 60_000

/** Of the quota: what records may always take, and what saved values may at most. */
const RECORDS_SHARE = 1 / 8
const SAVED_SHARE = 1 / 8

export class Ledger {
  readonly epochs: Epochs
  readonly shards: Shards<LedgerReplica>
  /** The records of the shards of which this peer has a replica. Nothing but those shards writes to it. */
  readonly table: Records
  readonly copies: Copies
  readonly former: Former
  readonly shardReader: ShardReader
  readonly status: Status
  readonly participant: Participant
  private sweepAt = -Infinity

  constructor(private readonly parts: Parts) {
    const isNamed = parts.options.keepers === 'named'
    this.epochs = new Epochs(parts, (epoch, former) => this.enter(epoch, former))
    this.shards = new Shards<LedgerReplica>(parts, {
      isLedger: true,
      isProven: isNamed,
      replicaIn: config => new LedgerReplica(parts, config),
      descentOf: (config, reconfigurations, verify) => {
        if (config.era !== this.epochs.era) return undefined
        // Where anyone votes, the chain would grow with every visitor, and prove nothing against free keys.
        if (!isNamed || config.id === this.epochs.current!.first.id) return []
        return descentOf(config, reconfigurations, parts.founder, verify)
      },
      isComing: () => parts.recovery?.isAboutToHandOver ?? false,
      served: config => this.status.served(position => covers(config, position)),
      failed: (position, failure) => this.status.failed(position, failure)
    })
    this.table = new Records(new Items(parts, 'ledger/'))
    this.copies = new Copies(parts)
    this.former = new Former(parts)
    this.shardReader = new ShardReader(parts, this.shards.shardClient, this.copies.records.items)
    this.status = new Status(parts, () => this.copies.doubt())
    this.participant = new Participant(parts)
  }

  get stores(): Items[] {
    return [this.table.items, this.copies.records.items, this.former.records.items]
  }

  get hasWholeReplica(): boolean {
    return this.shards.replicas.all.some(
      ({ config, raft }) => config.high - config.low === RING && raft.stateTerm !== BLANK
    )
  }

  /** Whatever else fills the disk, records have a share of it. */
  get isFull(): boolean {
    const { quota } = this.parts
    return quota.isFull && this.table.items.bytes - this.table.items.savedBytes >= RECORDS_SHARE * quota.bytes
  }

  get hasRoomForSaved(): boolean {
    return this.table.items.savedBytes < SAVED_SHARE * this.parts.quota.bytes
  }

  /** The world was stored before ledgers had epochs, and this peer knows of none. */
  get awaitsHandover(): boolean {
    return this.parts.options.worldFormat === 1 && !this.epochs.current
  }

  /** Of the shard that holds this peer's person's records. */
  get voters(): string[] {
    const known = this.shards.directory.best(this.copies.ownRange.low)
    return known?.config.members.map(personIn) ?? []
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    for (const part of [this.epochs, this.table.items, this.copies, this.former, this.shards]) part.load(stored)
    const entries = [...stored].filter(([key]) => key.startsWith(TRANSACTION_RECORD))
    const byShard = groupBy(entries, ([key]) => key.split('/')[2])
    for (const replica of this.shards.replicas.all)
      replica.load(stored, byShard.get(replica.config.id)?.map(([, bytes]) => s.decode(transactionRecord, bytes)) ?? [])
  }

  /** In the start that makes the world. */
  found(): void {
    const { random, member } = this.parts
    this.epochs.begin({ number: 1, first: firstConfig(drawEra(random), member) })
    this.open([])
  }

  /** For the founder, in an epoch that it has just begun. */
  open(items: Iterable<[key: string, proof: Proof]>): void {
    for (const [key, proof] of items) this.seed(key, proof)
    this.shards.replicas.found(this.epochs.current!.first)
    this.dismissKeepers()
  }

  /** An epoch begins with the founder as its one keeper, whoever was named before. */
  dismissKeepers(): void {
    const { founder, decrees } = this.parts
    const [replica] = this.shards.replicas.all
    const { namings } = decrees
    const roster = [...new Set([founder, ...namings.keys()])].map(person => ({
      person,
      isKeeper: person === founder,
      isDue: false,
      heeded: namings.get(person) ?? []
    }))
    replica?.setState({ roster, isForked: false })
  }

  /** Only before the epoch's first transaction. */
  seed(key: string, proof: Proof): void {
    if (isSavedKey(key)) storeSaved(this.table.items, key, proof)
    else this.table.advance(key, proof)
  }

  commit(proposal: Proposal, decided: (outcome: Outcome, certificate?: Certificate) => void): TwoPhaseCommit {
    return new TwoPhaseCommit(this.parts, proposal, undefined, decided)
  }

  /** Undefined if its shard does not answer. */
  read(key: string, done: (value: string | undefined) => void): void {
    this.readStrictly([key], records => done(records.at(0)?.value))
  }

  /** Reads many records in the background, a request at a time. It ends at the first that fails. */
  readInTurn(keys: readonly string[], each: (key: string, reading: Reading) => void, done?: () => void): void {
    const sorted = keys.map(key => ({ key, position: positionOf(key) })).sort((a, b) => a.position - b.position)
    const readFrom = (at: number): void => {
      if (at >= sorted.length) return done?.()
      const asked = sorted.slice(at, at + MAX_TRANSACTION_KEYS).map(({ key }) => key)
      this.readStrictly(asked, records => {
        const answered = records.filter(({ key }) => asked.includes(key))
        for (const record of answered) each(record.key, record)
        if (answered.length > 0) readFrom(at + answered.length)
      })
    }
    readFrom(0)
  }

  sweepSoon(): void {
    this.sweepAt = Math.min(this.sweepAt, this.parts.now + SWEEP_MS)
  }

  tick(stalledMs: number): void {
    this.shards.tick(stalledMs)
    for (const part of [this.status, this.copies]) part.tick()
    if (this.parts.now >= this.sweepAt) this.sweep()
  }

  /** From the first key's shard. `done` gets none if that does not answer. */
  private readStrictly(keys: string[], done: (records: ReadonlyArray<Reading & { key: string }>) => void): void {
    const request = { kind: 'read', keys, isStrict: true } as const
    const deadline = { endsAt: this.parts.now + CALL_TIMEOUT_MS }
    this.shards.shardClient.askFor('values', positionOf(keys[0]), request, deadline, served =>
      done(served?.response.records ?? [])
    )
  }

  /** Fences the epoch before: this peer never votes in it again, and keeps its replicas only for a recovery. */
  private enter({ first, appointment }: Epoch, former: Epoch | undefined): void {
    const { replicas, directory, shardClient } = this.shards
    this.former.takeOver(replicas.all, this.table)
    for (const replica of replicas.all) replicas.retire(replica)
    this.table.items.dropAll()
    directory.clear()
    directory.note(first)
    if (appointment && first.members[0] === this.parts.member) this.takeUp(first, appointment)
    // A proposal that went to the old epoch may have been carried over, so it must not be tried in the new one.
    if (former) shardClient.failAll()
    else shardClient.reconsider()
    this.copies.doubt()
  }

  /** For the keeper in whose name the founder has begun an epoch. */
  private takeUp(first: Configuration, appointment: Reconfiguration): void {
    const roster = [{ person: this.parts.person, isKeeper: true, isDue: false, heeded: [] }]
    this.shards.replicas.found(first, [appointment]).setState({ roster, isForked: false })
  }

  /** What is left of a replica may be the last copy, so it goes only once the ledger is seen to have it. */
  private sweep(): void {
    const { table, shards, copies, status } = this
    const leftOver = (): Item[] => [...table.items.all].filter(({ position }) => !shards.replicas.holds(position))
    const found = new Map(leftOver().map(item => [item, item.hash]))
    this.sweepAt = found.size > 0 ? this.parts.now + SWEEP_AGAIN_MS : Infinity
    if (found.size === 0 || !status.current?.running) return
    copies.compare(table, [...found.keys()].map(({ key }) => key).filter(isRecordKey), () => {
      for (const item of leftOver()) if (found.get(item) === item.hash) table.items.drop(item)
    })
  }
}
