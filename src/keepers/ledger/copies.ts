// A peer's own copies of ledger records: its person's, those that it wrote last, or all. They are evidence, and never an
// answer: a recovery gathers them, and they show a voter what its backup lacks.
import type { Hashes } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import { differing, hashesOf } from '../../sync/reconciler.js'
import { holderIn } from '../../wire/ledger-values.js'
import type { Certificate, Proof } from '../../wire/records.js'
import { pointRange, positionOf, startOf, WHOLE_RING, type Range } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { COPY_AGAIN_MS } from '../archive/mirror.js'
import { isRecordKey } from '../disk/item-keys.js'
import { Items } from '../disk/items.js'
import { BLANK } from '../raft/types.js'
import type { Deadline, Failure } from '../shards/client.js'
import type { Fetched } from '../shards/reader.js'
import type { Needs } from './needs.js'
import { eraOf, readingIn, Records, writtenBy, type Reading } from './records.js'

const OWN_AGAIN_MS = 300_000
const RETRY_MS = 5000
const LOOK_MS = 1000
/** Records of others that this peer has written. At `most`, all but the latest `kept` are dropped. */
const FOREIGN = { kept: 256, most: 320 }
const WHOLE_KEY = 'copies/whole'

export type Shown = 'applied' | 'disowned' | Failure

type Parts = Needs<'live' | 'options' | 'journal' | 'quota' | 'ledger' | 'saves' | 'proofs' | 'addressBook'>

export class Copies {
  readonly records: Records
  /** The era, while they are all its records as of one moment. */
  wholeOf?: number
  private copyAt = Infinity
  private isCopying = false
  private lookAt = -Infinity
  /** Whether the ledger may have lost something since the copies were last compared with it. */
  private isInDoubt = true
  private leaderIncarnation?: number
  private foreignWrites = 0

  constructor(private readonly parts: Parts) {
    this.records = new Records(new Items(parts, 'copies/'))
  }

  get ownRange(): Range {
    return pointRange(startOf(this.parts.person))
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const whole = stored.get(WHOLE_KEY)
    this.records.items.load(stored)
    this.wholeOf = whole && s.decode(s.u48, whole)
  }

  /** For a transaction of this peer's. */
  keep(certificate: Certificate): void {
    const { person, options } = this.parts
    if (certificate.proposal.lines.some(({ key, version }) => this.records.read(key).version !== version)) this.tear()
    for (const { key } of writtenBy(certificate)) {
      if (eraOf(this.records.read(key).certificate) === eraOf(certificate)) this.records.advance(key, certificate)
      else this.records.replace(key, certificate)
      if (holderIn(key) !== person) this.foreignWrites++
    }
    if (this.foreignWrites < FOREIGN.most - FOREIGN.kept || options.keepsAll) return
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
    if (this.records.read(key).version < ours.version) this.tear()
    this.records.advance(key, ours.certificate!)
    this.show(key, ours.certificate!, () => {})
  }

  /** Shows a certificate to the record's shard, which takes it, stops, or disowns it. */
  show(key: string, certificate: Certificate, done: (outcome: Shown) => void, deadline?: Deadline): void {
    const { now, ledger } = this.parts
    const request = { kind: 'commit', certificate: certificate.bytes } as const
    ledger.shards.shardClient.ask(positionOf(key), request, deadline ?? { endsAt: now + CALL_TIMEOUT_MS }, outcome => {
      if (typeof outcome === 'string') return done(outcome)
      if (outcome.response.kind === 'applied') return done('applied')
      if (this.records.read(key).certificate === certificate) this.records.drop(key)
      done('disowned')
    })
  }

  /** Rescues those of these records that are ahead of the ledger. `done` follows only if all could be read. */
  compare(records: Records, keys: readonly string[], done?: () => void): void {
    const held = new Map(keys.map(key => [key, records.read(key)] as const).filter(([, ours]) => this.isOfEpoch(ours)))
    this.parts.ledger.readInTurn([...held.keys()], (key, theirs) => this.rescue(key, held.get(key)!, theirs), done)
  }

  /** The ledger has resumed, or its leader has restarted. */
  doubt(): void {
    this.isInDoubt = true
    this.copyAt = this.parts.now
  }

  tick(): void {
    const { now, ledger, options } = this.parts
    if (now >= this.lookAt) this.noticeRestart()
    if (now < this.copyAt || this.isCopying || !ledger.status.current?.running) return
    const isWhole = Boolean(options.keepsAll) && !ledger.hasWholeReplica
    const { isInDoubt } = this
    ;[this.copyAt, this.isInDoubt, this.isCopying] = [Infinity, false, true]
    this.refresh(isWhole ? WHOLE_RING : this.ownRange, { endsAt: now + CALL_TIMEOUT_MS }, failure => {
      this.isCopying = false
      const againMs = isWhole ? COPY_AGAIN_MS + 4 * (this.parts.now - now) : OWN_AGAIN_MS
      this.copyAt = Math.min(this.copyAt, this.parts.now + (failure ? RETRY_MS : againMs))
      this.isInDoubt ||= isInDoubt && failure !== undefined
      if (failure) return
      if (!isWhole) this.noteWhole(undefined)
      if (isInDoubt) this.audit(isWhole)
    })
  }

  /** Makes the copies of a range what its shards have, once those have seen any that are later. */
  refresh(range: Range, deadline: Deadline, done: (failure?: Failure) => void): void {
    const { now, random, ledger, saves, quota } = this.parts
    const { items } = this.records
    const before = hashesOf(items.within(range))
    const [listed, fetched] = [new Map<string, number>(), new Map<string, Proof | undefined>()]
    const view = range === WHOLE_RING ? Math.floor(random() * 2 ** 28) : undefined
    const wait = { patienceMs: deadline.endsAt - now, isImpatient: deadline.isImpatient, view }
    const take = (some: Fetched[]): void => some.forEach(({ key, proofs }) => fetched.set(key, proofs[0]))
    const wanted = (hashes: Hashes): string[] => {
      for (const { key, hash } of hashes) listed.set(key, hash)
      return differing(hashes, key => before.get(key)).filter(isRecordKey)
    }
    ledger.shardReader.copy({ ...range, ...wait }, wanted, take, isWhole => {
      if (!isWhole) return done(ledger.status.failure)
      for (const key of before.keys()) if (!listed.has(key)) fetched.set(key, undefined)
      saves.offerToLedger(range, listed)
      this.adopt(fetched, before, deadline, done)
      const isExact = (): boolean => items.within(range).every(({ key, hash }) => listed.get(key) === hash)
      if (view !== undefined) this.noteWhole(isExact() && !quota.isFull ? ledger.epochs.era : undefined)
    })
  }

  /** `before` has the hashes of the copies when these were asked for. */
  private adopt(
    fetched: ReadonlyMap<string, Proof | undefined>,
    before: ReadonlyMap<string, number>,
    deadline: Deadline,
    done: (failure?: Failure) => void
  ): void {
    const { now, person, quota, live } = this.parts
    const { records } = this
    let [left, failure] = [1, undefined as Failure | undefined]
    const finish = (outcome?: string): void => {
      if (outcome === 'no-quorum' || outcome === 'forked') failure ??= outcome
      if (--left === 0) done(failure)
    }
    if (fetched.size > 0) this.noteWhole(undefined)
    for (const [key, theirs] of fetched) {
      const ours = records.read(key)
      // A commit of this peer's may have overtaken the answer.
      if (records.items.get(key)?.hash !== before.get(key)) {
        if (theirs) records.advance(key, theirs)
      } else if (this.isAhead(ours, readingIn(theirs, key))) {
        left++
        this.show(key, ours.certificate!, finish, { ...deadline, endsAt: Math.max(deadline.endsAt, now + RETRY_MS) })
      } else if (!theirs) records.drop(key)
      else if (!quota.isFull || holderIn(key) === person || ours.version > 0) records.replace(key, theirs)
      for (const { id } of theirs?.records ?? []) live.learn(id, theirs!)
    }
    finish()
  }

  private isOfEpoch({ certificate }: Reading): boolean {
    return certificate !== undefined && eraOf(certificate) === this.parts.ledger.epochs.era
  }

  /** Also true if they conflict. A reading that came without its certificate can be told apart only by its value. */
  private isAhead(ours: Reading, { version, value, certificate }: Reading): boolean {
    const differs = certificate ? certificate.proposal.id !== ours.certificate?.proposal.id : value !== ours.value
    return this.isOfEpoch(ours) && (ours.version > version || (ours.version === version && differs))
  }

  /** Compares this peer's other records with the ledger's. */
  private audit(isWhole: boolean): void {
    const { person, ledger, addressBook } = this.parts
    const { replicas } = ledger.shards
    ledger.former.prune()
    this.compare(this.records, isWhole ? [] : this.records.keys.filter(key => holderIn(key) !== person))
    // A sole voter that was put back begins terms that its learners have seen before, so they start afresh.
    for (const replica of replicas.all) {
      const [first, ...others] = replica.config.members
      const isStale =
        replica.raft.stateTerm !== BLANK && replica.snapshotIncarnation !== addressBook.incarnationOf(first)
      if (!replica.raft.isVoter && others.length === 0 && isStale) replicas.retire(replica)
    }
  }

  private noticeRestart(): void {
    const { now, ledger, addressBook } = this.parts
    this.lookAt = now + LOOK_MS
    if (this.records.items.bytes + ledger.table.items.bytes === 0) return
    const leader = ledger.shards.directory.best(this.ownRange.low)?.leader
    const incarnation = leader && addressBook.incarnationOf(leader)
    if (!incarnation || incarnation === this.leaderIncarnation) return
    if (this.leaderIncarnation !== undefined) this.doubt()
    this.leaderIncarnation = incarnation
  }

  /** Some copies are about to be newer than the rest, so they are no longer of one moment. */
  private tear(): void {
    if (this.wholeOf !== undefined) this.copyAt = this.parts.now
    this.noteWhole(undefined)
  }

  private noteWhole(era: number | undefined): void {
    if (era === this.wholeOf) return
    this.wholeOf = era
    this.parts.journal.set(WHOLE_KEY, era === undefined ? undefined : s.encode(s.u48, era))
  }
}
