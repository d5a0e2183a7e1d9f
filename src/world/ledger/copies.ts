// A peer's own copies of ledger records: its person's, those that it wrote last, or all. They are evidence, and never an
// answer: a recovery gathers them, and they show a voter what its backup lacks.
import { COPY_AGAIN_MS } from '../archive/mirror.js'
import type { Core } from '../core.js'
import { isRecordKey, Items } from '../keepers/items.js'
import { BLANK } from '../keepers/raft/types.js'
import { pointRange, positionOf, RING, startOf, WHOLE_RING, type Range } from '../keepers/ring.js'
import type { Fetched, Finished, Page } from '../keepers/shards/borrowing.js'
import type { Deadline, Failure } from '../keepers/shards/errands.js'
import { CALL_TIMEOUT_MS } from '../limits.js'
import type { Sheet } from '../records/records.js'
import * as s from '../records/shapes.js'
import { eraOf, readingIn, Records, writtenBy, type Reading } from './records.js'
import { holderIn } from './values.js'

const OWN_AGAIN_MS = 300_000
const RETRY_MS = 5000
const LOOK_MS = 1000
/** Records of others that this peer has written. Past the second number it keeps the latest of them. */
const FOREIGN = { kept: 256, most: 320 }
const WHOLE_KEY = 'copies/whole'

export class Copies {
  readonly records: Records
  /** The era, once all its records have been copied. */
  wholeOf: number | undefined = undefined
  private copyAt = Infinity
  private lookAt = -Infinity
  /** Whether the ledger may have lost something since the copies were last held against it. */
  private isInDoubt = true
  private leaderTag: number | undefined = undefined
  private foreignWrites = 0

  constructor(private readonly core: Core) {
    this.records = new Records(new Items(core, 'copies/'))
  }

  get ownRange(): Range {
    return pointRange(startOf(this.core.person))
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const whole = stored.get(WHOLE_KEY)
    this.records.items.load(stored)
    this.wholeOf = whole && s.decode(s.u48, whole)
  }

  /** For a transaction of this peer's, or a checkpoint's. */
  keep(certificate: Sheet): void {
    const { keepers, person } = this.core
    for (const { key } of writtenBy(certificate)) {
      if (eraOf(this.records.read(key).certificate) === eraOf(certificate)) this.records.advance(key, certificate)
      else this.records.replace(key, certificate)
      if (holderIn(key) !== person) this.foreignWrites++
    }
    if (this.foreignWrites < FOREIGN.most - FOREIGN.kept || keepers.options.keepsAll) return
    const foreign = [...this.records.items.all].filter(({ key }) => holderIn(key) !== person)
    for (const item of foreign.sort((a, b) => b.changedAt - a.changedAt || 0).slice(FOREIGN.kept))
      this.records.items.drop(item)
    this.foreignWrites = 0
  }

  /** What this peer has of the record in the present epoch. A read that comes back older is wrong. */
  latest(key: string): Reading | undefined {
    const reading = this.records.read(key)
    return this.isOfEpoch(reading) ? reading : undefined
  }

  /** For a record that this peer is about to lose as a replica. If it is ahead of the ledger's, the ledger is shown it. */
  rescue(key: string, ours: Reading, theirs: Reading): void {
    if (!this.isAhead(ours, theirs)) return
    this.records.advance(key, ours.certificate!)
    this.show(key, ours.certificate!, () => {})
  }

  /** Shows a certificate to the record's group, which takes it, stops, or disowns it. */
  show(
    key: string,
    certificate: Sheet,
    done: (outcome: 'applied' | 'disowned' | Failure) => void,
    deadline?: Deadline
  ): void {
    const { now, keepers } = this.core
    const request = { kind: 'commit', certificate: certificate.bytes } as const
    keepers.ledger.groups.errands.ask(
      positionOf(key),
      request,
      deadline ?? { endsAt: now + CALL_TIMEOUT_MS },
      outcome => {
        if (typeof outcome === 'string') return done(outcome)
        if (outcome.response.kind === 'applied') return done('applied')
        if (this.records.read(key).certificate === certificate) this.records.drop(key)
        done('disowned')
      }
    )
  }

  /** Rescues those of these records that are ahead of the ledger. `done` follows only if all could be read. */
  compare(records: Records, keys: readonly string[], done?: () => void): void {
    const held = new Map(keys.map(key => [key, records.read(key)] as const).filter(([, ours]) => this.isOfEpoch(ours)))
    this.core.keepers.ledger.readInTurn(
      [...held.keys()],
      (key, theirs) => this.rescue(key, held.get(key)!, theirs),
      done
    )
  }

  /** The ledger has resumed, or its leader has restarted. */
  doubt(): void {
    this.isInDoubt = true
    this.copyAt = this.core.now
  }

  tick(): void {
    const { now, keepers } = this.core
    const { groups, status } = keepers.ledger
    if (now >= this.lookAt) this.noticeRestart()
    if (now < this.copyAt || !status.current?.running) return
    const hasAll = groups.seats.all.some(({ charter }) => charter.high - charter.low === RING)
    const isWhole = Boolean(keepers.options.keepsAll) && !hasAll
    const { isInDoubt } = this
    ;[this.copyAt, this.isInDoubt] = [Infinity, false]
    this.refresh(isWhole ? WHOLE_RING : this.ownRange, { endsAt: now + CALL_TIMEOUT_MS }, failure => {
      const againMs = isWhole ? COPY_AGAIN_MS + 4 * (this.core.now - now) : OWN_AGAIN_MS
      this.copyAt = Math.min(this.copyAt, this.core.now + (failure ? RETRY_MS : againMs))
      this.isInDoubt ||= isInDoubt && failure !== undefined
      if (failure) return
      this.noteWhole(isWhole && !keepers.isFull ? keepers.ledger.epochs.era : undefined)
      if (isInDoubt) this.audit(isWhole)
    })
  }

  /** Makes the copies of a range what its groups have, once those have seen any that are later. */
  refresh(range: Range, { endsAt, isImpatient }: Deadline, done: (failure?: Failure) => void): void {
    const { now, store, keepers } = this.core
    const { ledger, saves } = keepers
    const { records } = this
    const before = new Map(records.items.within(range).map(({ key }) => [key, records.read(key)]))
    const listed = new Map<string, number>()
    let [left, failure] = [1, undefined as Failure | undefined]
    const finish = (outcome?: string): void => {
      if (outcome === 'no-quorum' || outcome === 'forked') failure ??= outcome
      if (--left === 0) done(failure)
    }
    const settle = (key: string, theirs: Sheet | undefined): void => {
      const ours = records.read(key)
      // A commit of this peer's has overtaken the answer.
      if (ours.certificate !== before.get(key)?.certificate) return theirs && records.advance(key, theirs)
      if (this.isAhead(ours, readingIn(theirs, key))) {
        left++
        return this.show(key, ours.certificate!, finish, { endsAt, isImpatient })
      }
      if (!theirs) return records.drop(key)
      if (!keepers.isFull || holderIn(key) === this.core.person || ours.version > 0) records.replace(key, theirs)
      for (const { id } of theirs.records) if (store.entries.has(id)) store.absorb(id, [theirs], () => this.core.now)
    }
    const take = (fetched: Fetched[]): void => fetched.forEach(({ key, sheets }) => settle(key, sheets[0]))
    const wait = { patienceMs: endsAt - now, isImpatient }
    const compare = ({ hashes }: Page, next: Finished): void => {
      for (const { key, hash } of hashes) listed.set(key, hash)
      const differing = hashes.filter(({ key, hash }) => isRecordKey(key) && records.items.get(key)?.hash !== hash)
      const keys = differing.map(({ key }) => key)
      ledger.borrowing.fetch(keys, take, next, wait)
    }
    ledger.borrowing.list({ ...range, ...wait }, compare, isWhole => {
      if (!isWhole) return finish(ledger.status.current?.why === 'forked' ? 'forked' : 'no-quorum')
      for (const key of before.keys()) if (!listed.has(key)) settle(key, undefined)
      saves.offerToLedger(range, listed)
      finish()
    })
  }

  private isOfEpoch({ certificate }: Reading): boolean {
    return certificate !== undefined && eraOf(certificate) === this.core.keepers.ledger.epochs.era
  }

  /** Or at odds with it. A reading that came without its certificate can be told apart only by its value. */
  private isAhead(ours: Reading, { version, value, certificate }: Reading): boolean {
    const differs = certificate ? certificate.proposal!.id !== ours.certificate?.proposal!.id : value !== ours.value
    return this.isOfEpoch(ours) && (ours.version > version || (ours.version === version && differs))
  }

  /** Holds what else this peer has against the ledger. */
  private audit(isWhole: boolean): void {
    const { person, keepers } = this.core
    const { ledger, post } = keepers
    const { seats } = ledger.groups
    ledger.former.prune()
    this.compare(this.records, isWhole ? [] : this.records.keys.filter(key => holderIn(key) !== person))
    // A sole voter that was put back begins terms that its learners have seen before, so they start afresh.
    for (const seat of seats.all) {
      const [first, ...others] = seat.charter.members
      const isStale = seat.raft.stateTerm !== BLANK && seat.snapshotTag !== post.tagOf(first)
      if (!seat.raft.isVoter && others.length === 0 && isStale) seats.retire(seat)
    }
  }

  private noticeRestart(): void {
    const { now, keepers } = this.core
    this.lookAt = now + LOOK_MS
    if (this.records.items.bytes + keepers.ledger.table.items.bytes === 0) return
    const leader = keepers.ledger.groups.directory.covering(this.ownRange.low).at(0)?.leader
    const tag = leader && keepers.post.tagOf(leader)
    if (!tag || tag === this.leaderTag) return
    if (this.leaderTag !== undefined) this.doubt()
    this.leaderTag = tag
  }

  private noteWhole(era: number | undefined): void {
    if (era === this.wholeOf) return
    this.wholeOf = era
    this.core.keepers.journal.set(WHOLE_KEY, era === undefined ? undefined : s.encode(s.u48, era))
  }
}
