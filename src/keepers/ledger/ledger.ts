// The ledger's parts in one peer. Its groups change only by their own majority's signature: no timer ever makes one.
import type { Core } from '../../world/core.js'
import { drawEra, firstCharter, personIn, type Charter, type Seal, type Verifier } from '../../wire/configurations.js'
import { isRecordKey, isSavedKey, Items, type Item } from '../disk/items.js'
import { filing } from '../../messaging/keeper-messages.js'
import { BLANK } from '../raft/types.js'
import { covers, positionOf, RING } from '../../wire/ring.js'
import { Borrowing } from '../shards/reader.js'
import { Shards } from '../shards/shards.js'
import { CALL_TIMEOUT_MS, MAX_TRANSACTION_KEYS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Sheet } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { storeSaved } from '../../wire/saved-values.js'
import { Copies } from './copies.js'
import { descentOf } from '../../wire/descent.js'
import { FILING } from './lock-table.js'
import { Epochs, type Epoch } from './epochs.js'
import { Records, type Reading } from './records.js'
import { Former } from './former.js'
import { Recovery } from '../recovery/recovery.js'
import { LedgerSeat } from './replica.js'
import { Status } from './status.js'
import { Voting } from './participant.js'

/** A peer that has lost a seat is often asked to follow its successor, and then needs no new copy. */
const SWEEP_MS = 3000
const SWEEP_AGAIN_MS = 60_000

/** Of the quota: what records may always take, and what saved values may at most. */
const RECORDS_SHARE = 1 / 8
const SAVED_SHARE = 1 / 8

export class Ledger {
  readonly epochs: Epochs
  readonly groups: Shards<LedgerSeat>
  /** The records of the groups in which this peer sits. Nothing but those groups writes to it. */
  readonly table: Records
  readonly copies: Copies
  readonly former: Former
  readonly borrowing: Borrowing
  readonly status: Status
  readonly voting: Voting
  readonly recovery: Recovery
  private sweepAt = -Infinity

  constructor(
    private readonly core: Core,
    private readonly isNamed: boolean
  ) {
    this.epochs = new Epochs(core, (epoch, former) => this.enter(epoch, former))
    this.groups = new Shards<LedgerSeat>(core, {
      isLedger: true,
      isProven: isNamed,
      seatIn: charter => new LedgerSeat(core, charter),
      descentOf: (charter, seals, verify) => this.descentOf(charter, seals, verify),
      isComing: () => this.recovery.isAboutToHandOver,
      served: charter => this.status.served(position => covers(charter, position)),
      failed: (position, failure) => this.status.failed(position, failure)
    })
    this.table = new Records(new Items(core, 'ledger/'))
    this.copies = new Copies(core)
    this.former = new Former(core)
    this.borrowing = new Borrowing(core, this.groups.errands, this.copies.records.items)
    this.status = new Status(core, () => this.copies.doubt())
    this.voting = new Voting(core)
    this.recovery = new Recovery(core)
  }

  get stores(): Items[] {
    return [this.table.items, this.copies.records.items, this.former.records.items]
  }

  get hasWholeReplica(): boolean {
    return this.groups.seats.all.some(
      ({ charter, raft }) => charter.high - charter.low === RING && raft.stateTerm !== BLANK
    )
  }

  /** Whatever else fills the disk, records have a share of it. */
  get isFull(): boolean {
    const { isFull, quotaBytes } = this.core.keepers
    return isFull && this.table.items.bytes - this.table.items.savedBytes >= RECORDS_SHARE * quotaBytes
  }

  get hasRoomForSaved(): boolean {
    return this.table.items.savedBytes < SAVED_SHARE * this.core.keepers.quotaBytes
  }

  /** The world was stored before ledgers had epochs, and this peer knows of none. */
  get awaitsHandover(): boolean {
    return this.core.keepers.options.worldFormat === 1 && !this.epochs.current
  }

  /** Of the group that holds this peer's person's records. */
  get voters(): string[] {
    const known = this.groups.directory.covering(this.copies.ownRange.low).at(0)
    return known?.charter.members.map(personIn) ?? []
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    for (const part of [this.epochs, this.table.items, this.copies, this.former, this.groups]) part.load(stored)
    const filed = [...stored].filter(([key]) => key.startsWith(FILING))
    const filings = groupBy(filed, ([key]) => key.slice(FILING.length).split('/')[0])
    for (const seat of this.groups.seats.all)
      seat.load(stored, filings.get(seat.charter.id)?.map(([, bytes]) => s.decode(filing, bytes)) ?? [])
  }

  /** In the start that makes the world. */
  found(): void {
    const { random, keepers } = this.core
    this.epochs.begin(1, firstCharter(drawEra(random), keepers.member))
    this.open([])
  }

  /** For the founder, in an epoch that it has just begun. */
  open(items: Iterable<[key: string, proof: Sheet]>): void {
    for (const [key, proof] of items) this.seed(key, proof)
    this.groups.seats.found(this.epochs.current!.first)
    this.dismissKeepers()
  }

  /** An epoch begins with the founder as its one keeper, whoever was named before. */
  dismissKeepers(): void {
    const { founder, keepers } = this.core
    const [seat] = this.groups.seats.all
    const { namings } = keepers.decrees
    const roster = [...new Set([founder, ...namings.keys()])].map(person => ({
      person,
      isKeeper: person === founder,
      isDue: false,
      heeded: namings.get(person) ?? []
    }))
    seat?.setState({ roster, isForked: false })
  }

  /** Only before the epoch's first transaction. */
  seed(key: string, proof: Sheet): void {
    if (isSavedKey(key)) storeSaved(this.table.items, key, proof)
    else this.table.advance(key, proof)
  }

  /** Reads many records in the background, a request at a time. It ends at the first that fails. */
  readInTurn(keys: readonly string[], each: (key: string, reading: Reading) => void, done?: () => void): void {
    const sorted = keys.map(key => ({ key, position: positionOf(key) })).sort((a, b) => a.position - b.position)
    const readFrom = (at: number): void => {
      if (at >= sorted.length) return done?.()
      const asked = sorted.slice(at, at + MAX_TRANSACTION_KEYS).map(({ key }) => key)
      const deadline = { endsAt: this.core.now + CALL_TIMEOUT_MS }
      this.groups.errands.ask(sorted[at].position, { kind: 'read', keys: asked, isStrict: true }, deadline, outcome => {
        const read = typeof outcome !== 'string' && outcome.response.kind === 'values' ? outcome.response.records : []
        const answered = read.filter(({ key }) => asked.includes(key))
        for (const record of answered) each(record.key, record)
        if (answered.length > 0) readFrom(at + answered.length)
      })
    }
    readFrom(0)
  }

  sweepSoon(): void {
    this.sweepAt = Math.min(this.sweepAt, this.core.now + SWEEP_MS)
  }

  tick(stalledMs: number): void {
    this.groups.tick(stalledMs)
    for (const part of [this.status, this.copies, this.recovery]) part.tick()
    if (this.core.now >= this.sweepAt) this.sweep()
  }

  private descentOf(charter: Charter, seals: readonly Seal[], verify?: Verifier): readonly Seal[] | undefined {
    const first = this.epochs.current?.first
    if (charter.era !== first?.era) return undefined
    // Where anyone votes, the chain would grow with every visitor, and prove nothing against free keys.
    return !this.isNamed || charter.id === first.id ? [] : descentOf(charter, seals, this.core.founder, verify)
  }

  /** Fences the epoch before: this peer never votes in it again, and keeps its replicas only for a recovery. */
  private enter({ first }: Epoch, former: Epoch | undefined): void {
    const { seats, directory, errands } = this.groups
    this.former.takeOver(seats.all, this.table)
    for (const seat of seats.all) seats.retire(seat)
    this.table.items.dropAll()
    directory.clear()
    directory.note(first)
    // A proposal that went to the old epoch may have been carried over, so it must not be tried in the new one.
    if (former) errands.failAll()
    else errands.reconsider()
    this.copies.doubt()
  }

  /** What is left of a seat may be the last copy, so it goes only once the ledger is seen to have it. */
  private sweep(): void {
    const { table, groups, copies, status } = this
    const leftOver = (): Item[] =>
      [...table.items.all].filter(({ position }) => groups.seats.covering(position).length === 0)
    const found = new Map(leftOver().map(item => [item, item.hash]))
    this.sweepAt = found.size > 0 ? this.core.now + SWEEP_AGAIN_MS : Infinity
    if (found.size === 0 || !status.current?.running) return
    copies.compare(table, [...found.keys()].map(({ key }) => key).filter(isRecordKey), () => {
      for (const item of leftOver()) if (found.get(item) === item.hash) table.items.drop(item)
    })
  }
}
