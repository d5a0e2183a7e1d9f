// A seat in one of the ledger's groups: its records, its lock table and its roster of keepers, as a Raft state machine.
import type { Core } from '../core.js'
import type { Charter, Member } from '../keepers/charters.js'
import { bucketOf, isSavedKey, type Item, type Omission } from '../keepers/items.js'
import * as m from '../keepers/messages.js'
import type { Asked, Bundle, Carried, Chunk, Command, Filing, LedgerState, Request } from '../keepers/messages.js'
import type { Leader } from '../keepers/raft/leader.js'
import { covers, positionOf } from '../keepers/ring.js'
import type { Reply } from '../keepers/shards/desk.js'
import { fetched, listing } from '../keepers/shards/lending.js'
import { Seat } from '../keepers/shards/seat.js'
import { Staffing } from '../keepers/shards/staffing.js'
import type { Sheet } from '../records/records.js'
import * as s from '../records/shapes.js'
import { storeSaved } from '../saves/saved.js'
import { voteStatement } from './certificates.js'
import { Docket } from './docket.js'
import { Naming } from './naming.js'
import { volunteerVoters } from './volunteers.js'
import { readingIn, type Records } from './records.js'

/** Under `CLOCK_SLACK_MS`: a time that a reader was told must not lie in the future after a restart. */
const STORE_CLOCK_MS = 3000

export class LedgerSeat extends Seat {
  readonly docket: Docket
  readonly records: Records
  state: LedgerState = { roster: [], isForked: false }
  /** Tells which start of its leader gave it the last snapshot. */
  snapshotTag: number | undefined = undefined
  /** In the leader: the group's clock at the last entry that a majority is known to hold. */
  storedClockMs = -Infinity
  /** The transactions that held locks in a listing's range when it was asked for. */
  private readonly awaited = new WeakMap<Request, string[]>()

  constructor(core: Core, charter: Charter) {
    const { groups, table } = core.keepers.ledger
    super(core, groups, charter, table.items)
    this.records = table
    this.docket = new Docket(core, charter, table)
  }

  load(stored: ReadonlyMap<string, Uint8Array>, filings: readonly Filing[]): void {
    const state = stored.get(this.stateKey)
    if (state) this.state = s.decode(m.ledgerState, state)
    for (const filing of filings) this.docket.file(filing, true)
  }

  setState(state: LedgerState): void {
    this.state = state
    this.core.keepers.journal.set(this.stateKey, s.encode(m.ledgerState, state))
  }

  serve(from: Member, position: number, request: Request, reply: Reply): boolean {
    const { voting } = this.core.keepers.ledger
    if (this.state.isForked) reply({ kind: 'stopped', why: 'forked' })
    else if (request.kind === 'ping') reply({ kind: 'done' })
    else if (request.kind === 'list') return this.list(position, request, reply)
    else if (request.kind === 'fetch') this.fetch(request, reply)
    else if (request.kind === 'save') this.takeSaved(request, reply)
    else return voting.serve(this, from, request, reply)
    return true
  }

  /** Once a majority has confirmed this leader, and holds its clock as it is now, give or take a little. */
  afterConfirmation(isStrict: boolean, next: () => void): void {
    const { clockMs, lead } = this.raft
    if (Math.abs(clockMs - this.storedClockMs) <= STORE_CLOCK_MS) return isStrict ? lead!.confirm(next) : next()
    lead!.propose({ kind: 'state', state: undefined })
    lead!.afterCommit(() => {
      this.storedClockMs = clockMs
      next()
    })
  }

  apply(command: Command): void {
    if (command.kind === 'file') this.docket.file(command.filing)
    else if (command.kind === 'state') this.setState(command.state ?? this.state)
    else for (const { key, sheet } of this.unpack(command.bundle)) storeSaved(this.items, key, sheet)
  }

  /** A leader's word alone does not make a yes. */
  override attest(command: Command, term: number): Uint8Array | undefined {
    if (command.kind !== 'file' || !command.isVote) return undefined
    const { id, state, proof } = command.filing
    const { docket, charter } = this
    const proposal = state === 'locked' ? this.core.sheets.readProof(proof).proposal : undefined
    const isSound = proposal
      ? proposal.id === id &&
        docket.filings.get(id)?.state !== 'refused' &&
        proposal.lines.every(line => !covers(charter, line.position) || docket.isFree(id, line))
      : state === 'refused' && !docket.cases.has(id)
    return isSound ? voteStatement(id, charter, term, state === 'locked') : undefined
  }

  changedBy(command: Command): ReadonlyArray<{ key: string }> {
    if (command.kind === 'put') return command.bundle.items
    const lines = command.kind === 'file' ? this.docket.cases.get(command.filing.id)?.proposal.lines : undefined
    return lines?.filter(({ position }) => covers(this.charter, position)) ?? []
  }

  packForFollower(some: readonly Item[], _: Omission, bytes: number): Bundle {
    return this.items.pack(some, undefined, undefined, bytes)
  }

  override ledgerPart(): NonNullable<Chunk['rest']>['ledger'] {
    return { state: this.state, filings: [...this.docket.filings.values()] }
  }

  /** Nothing changes before the last chunk, so the disk always holds the state of one moment, which a recovery needs. */
  restore(): (chunk: Chunk) => void {
    const sent = new Map<string, Sheet>()
    return ({ bundle, rest }) => {
      for (const { key, sheet } of this.unpack(bundle)) sent.set(key, sheet)
      if (!rest) return
      const { ledger, volunteering, post } = this.core.keepers
      for (const item of this.items.within(this.charter)) {
        const isDropped = !sent.has(item.key) && rest.buckets.includes(bucketOf(item))
        if (isSavedKey(item.key) || !(isDropped || sent.has(item.key))) continue
        ledger.copies.rescue(item.key, this.records.read(item.key), readingIn(sent.get(item.key), item.key))
        if (isDropped) this.items.drop(item)
      }
      for (const [key, sheet] of sent)
        if (isSavedKey(key)) storeSaved(this.items, key, sheet)
        else this.records.replace(key, sheet)
      this.seals = rest.seals
      this.snapshotTag = post.tagOf(this.raft.leader!)
      this.adopt(rest.ledger?.state ?? this.state, rest.ledger?.filings ?? [])
      volunteering.reweigh(this)
    }
  }

  override inherit({ state, docket }: this): void {
    this.adopt(state, docket.filings.values())
  }

  vacate(): void {
    const { journal, ledger } = this.core.keepers
    this.docket.clear()
    journal.set(this.stateKey, undefined)
    ledger.sweepSoon()
  }

  override tick(): void {
    super.tick()
    // A no may be forgotten only with the clock that makes its transaction too old for a yes.
    if (this.docket.sweep(this.raft.clockMs)) this.save()
    if (this.raft.lead && !this.state.isForked) this.core.keepers.ledger.voting.finishCases(this)
  }

  protected staffingUnder(leader: Leader<Carried>): { tick(): void } {
    const { core, charter } = this
    this.storedClockMs = -Infinity
    return core.keepers.options.keepers === 'named'
      ? new Naming(core, this, leader)
      : new Staffing(core, this, leader, volunteerVoters(charter))
  }

  private get stateKey(): string {
    return `ledger/state/${this.charter.id}`
  }

  private adopt(state: LedgerState, filings: Iterable<Filing>): void {
    this.setState(state)
    this.docket.clear()
    for (const filing of filings) this.docket.file(filing)
  }

  private unpack(bundle: Bundle): Array<{ key: string; sheet: Sheet }> {
    const own = bundle.items.filter(({ key }) => covers(this.charter, positionOf(key)))
    return this.items
      .unpack({ ...bundle, items: own })
      .flatMap(({ key, sheets }) => sheets.map(sheet => ({ key, sheet })))
  }

  /** A certificate proves itself, but that a saved value is missing must be sure. */
  private fetch(request: Asked<'fetch'>, reply: Reply): void {
    const response = fetched(this, request, some => this.items.pack(some))
    if (request.keys.some(isSavedKey)) this.raft.lead!.confirm(() => reply(response))
    else reply(response)
  }

  /** What is locked may be committed already. Later locks are not waited for, or a busy range would never be listed. */
  private list(low: number, request: Asked<'list'>, reply: Reply): boolean {
    const { locks, cases } = this.docket
    const isAsked = (key: string): boolean =>
      key.startsWith(request.prefix) && covers({ ...request, low }, positionOf(key))
    const awaited = this.awaited.get(request) ?? [...locks].flatMap(([key, id]) => (isAsked(key) ? id : []))
    const locked = awaited.map(id => cases.get(id)).filter(open => open?.filing.state === 'locked')
    this.awaited.set(request, awaited)
    if (locked.some(open => open!.isStuck)) reply({ kind: 'stopped', why: 'no-quorum' })
    else if (locked.length > 0) return false
    else {
      const { hashes, isEnd } = listing(this, low, request)
      const copied = hashes.map(({ key, hash }) => ({ key, hash }))
      this.raft.lead!.confirm(() =>
        reply({ kind: 'listed', hashes: copied, isEnd, isSettling: false, isGathering: false })
      )
    }
    return true
  }

  /** Voters have promised to come back, so they also hold people's saved values. Those merge, and take no lock. */
  private takeSaved({ bundle }: Asked<'save'>, reply: Reply): void {
    const { keepers } = this.core
    const leader = this.raft.lead!
    const taken = this.unpack(bundle).flatMap(({ key, sheet }) =>
      keepers.isFull && !this.items.get(key) ? [] : (storeSaved(this.items, key, sheet) ?? [])
    )
    if (taken.length > 0)
      leader.propose({ kind: 'put', bundle: this.items.pack(taken, undefined, undefined, Infinity) })
    leader.afterCommit(() => reply({ kind: 'done' }))
  }
}
