// One call of `transact`: runs its function until that has all it reads, proposes what it wrote, and restarts on a conflict.
import { Malformed } from '../../../../overlay/index.js'
import type { Shown } from '../../../keepers/ledger/copies.js'
import { eraOf } from '../../../keepers/ledger/records.js'
import type { Outcome } from '../../../keepers/ledger/two-phase-commit.js'
import type { Deadline, Failure } from '../../../keepers/shards/client.js'
import { backOffMs } from '../../../model/back-off.js'
import type { OpenCalls } from '../../../model/diagnosis.js'
import type { Answer } from '../../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_TRANSACTION_BYTES } from '../../../model/limits.js'
import { diskRefusal, Refusal } from '../../../model/refusal.js'
import { signProposal, type Line } from '../../../wire/certificates.js'
import { thingKey } from '../../../wire/ledger-values.js'
import type { Certificate } from '../../../wire/records.js'
import { positionOf } from '../../../wire/ring.js'
import { unlessMalformed } from '../../../wire/schema.js'
import type { LiveObject } from '../../objects/live-object.js'
import { Draft } from './draft.js'
import type { Parts } from './needs.js'
import { Workspace, type Knowledge, type Read } from './workspace.js'

/** A proposal needs this long for a clear answer. */
const VOTING_MS = 4000
/** A read waits behind the winner's locks anyway, so the first restart is at once. */
const MAX_BACKOFF_MS = 1500
const BACK_OFF = { firstMs: 40, maxMs: 40 + MAX_BACKOFF_MS }

const UNKNOWN = 'The keepers did not all answer in time; the transaction may yet commit, whole.'
const UNFOUND = 'Those who store the object cannot be reached; nothing was changed.'

/** `stale`: what was read must be read again. */
type Setback = Failure | 'unfound' | 'stale'
type Loaded = (setback?: Setback) => void

export interface Committed<T> {
  result: T
  effects: Array<() => void>
  id: string
}

export class Attempt<T> {
  private readonly knowledge: Knowledge = { reads: new Map(), recalled: new Set(), isWriting: false }
  private readonly beganAt: number
  private readonly endsAt: number
  private restarts = 0
  /** Replies since the reads were last forgotten. With more than one, they may be of different moments. */
  private replies = 0
  /** The objects that it may be giving away. */
  giving: readonly string[] = []
  private isProposed = false
  /** Until it is first proposed, any one failure ends it, whatever else is under way. */
  private phase: 'reading' | 'voting' | 'over' = 'reading'
  private committed?: Committed<T>

  constructor(
    private readonly parts: Parts,
    private readonly run: (draft: Draft) => T,
    private readonly done: Answer<Committed<T>>
  ) {
    this.beganAt = parts.now
    this.endsAt = parts.now + CALL_TIMEOUT_MS - 1000
  }

  get openCall(): OpenCalls {
    const why = this.restarts > 0 && !this.isProposed ? 'conflict' : 'voters'
    return { call: 'transact', object: this.giving.at(0) ?? null, count: 1, since: this.beganAt, why }
  }

  step(): void {
    if (this.phase === 'over') return
    const draft = new Draft(this.parts, new Workspace(this.parts, this.knowledge))
    const { space } = draft
    let outcome: { result: T; lines: Line[] } | { refusal: Refusal }
    try {
      const result = this.run(draft)
      outcome = { result, lines: space.isIncomplete ? [] : space.lines() }
    } catch (cause) {
      const message =
        cause instanceof Malformed ? 'The keepers hold a record of another form.' : 'The transaction threw.'
      outcome = { refusal: cause instanceof Refusal ? cause : new Refusal('threw', message, [], { cause }) }
    }
    draft.isOver = true
    if (space.isIncomplete) return this.load(space)
    if ('refusal' in outcome) return this.confirm(space, () => this.answer(outcome))
    const value = { result: outcome.result, effects: draft.effects, id: '' }
    if (outcome.lines.length > 0) this.propose(draft, outcome.lines, value)
    else if (draft.isSelfChecking) this.answer({ value })
    else this.confirm(space, () => this.answer({ value }))
  }

  abandon(farewell: Refusal): void {
    if (this.committed) this.answer({ value: this.committed })
    else if (this.isProposed) this.refuse('outcome-unknown', UNKNOWN)
    else this.answer({ refusal: farewell })
  }

  private answer(outcome: Parameters<Answer<Committed<T>>>[0]): void {
    if (this.phase === 'over') return
    this.phase = 'over'
    this.done(outcome)
  }

  private refuse(code: Refusal['code'], message: string): void {
    this.answer({ refusal: new Refusal(code, message) })
  }

  private get readDeadline(): Deadline {
    return { endsAt: this.endsAt - VOTING_MS, isImpatient: true }
  }

  private recoverFrom(setback: Setback): void {
    if (setback === 'stale') this.restart()
    else if (setback === 'unfound') this.refuse('unreachable', UNFOUND)
    else this.answer({ refusal: this.parts.keepers.ledger.status.refusal(setback) })
  }

  private load({ unread, unfound, outdated }: Workspace): void {
    const { ledger } = this.parts.keepers
    const { readDeadline, knowledge } = this
    let [left, isStale] = [1 + unfound.size + outdated.size, outdated.size > 0]
    const finish = (setback?: Setback): void => {
      const isFailure = setback !== undefined && setback !== 'stale'
      isStale ||= setback === 'stale'
      if (left === 0 || (left = isFailure ? 0 : left - 1) > 0) return
      if (isFailure || isStale) this.recoverFrom(isFailure ? setback : 'stale')
      else this.step()
    }
    for (const [id, region] of unfound) {
      knowledge.recalled.add(id)
      this.parts.transactions.find(id, region, readDeadline, finish)
    }
    for (const object of outdated) this.reconcile(object, finish)
    // A pause is told at once, and not after the search for an object.
    if (left > 1 && unread.size === 0)
      ledger.shards.shardClient.ask(ledger.copies.ownRange.low, { kind: 'ping' }, readDeadline, outcome => {
        if (typeof outcome === 'string' && this.phase === 'reading') this.recoverFrom(outcome)
      })
    this.read([...unread], knowledge.reads, !knowledge.isWriting, finish)
  }

  /** For an object whose titles here are ahead of the ledger's record, or behind it. */
  private reconcile(object: LiveObject, done: Loaded): void {
    const { store, keepers, publisher } = this.parts
    const { ledger } = keepers
    const key = thingKey(object.owner, object.id, object.ownership.tenure)
    const title = object.ownership.latest
    if (!title || this.knowledge.reads.get(key)!.version >= title.version)
      return publisher.catchUp(object, this.readDeadline, isWhole => done(isWhole ? undefined : 'no-quorum'))
    const heed = (outcome: Shown): void => {
      // A recovery has left it out, or it was never the true keepers'.
      if (outcome === 'disowned' && object.ownership.latest === title) store.revoke(object, title)
      done(outcome === 'applied' || outcome === 'disowned' ? undefined : outcome)
    }
    if (eraOf(title.proof) === ledger.epochs.era) ledger.copies.show(key, title.proof!, heed, this.readDeadline)
    else heed('disowned')
  }

  private read(keys: readonly string[], into: Map<string, Read>, isStrict: boolean, done: Loaded): void {
    const { shards, copies } = this.parts.keepers.ledger
    const known = new Map(keys.map(key => [key, copies.latest(key)]))
    let [left, setback] = [1, undefined as Setback | undefined]
    const finish = (): void => (--left === 0 ? done(setback) : undefined)
    shards.shardClient.askEach(
      keys.map(key => ({ key, position: positionOf(key) })),
      some => ({ kind: 'read', keys: some.map(({ key }) => key), isStrict }),
      this.readDeadline,
      (some, outcome) => {
        if (typeof outcome === 'string') return void (setback = outcome)
        const { response, config } = outcome
        this.replies++
        for (const { key } of some) {
          const record = response.kind === 'values' && response.records.find(one => one.key === key)
          if (!record) return void (setback = 'no-quorum')
          into.set(key, { ...record, config, stamp: response.stamp, isStrict: response.isStrict })
          const own = known.get(key)
          if (!own || own.version < record.version || (own.version === record.version && own.value === record.value))
            continue
          // This peer has seen a later commit, so the shard must have been put back from a backup.
          setback ??= 'stale'
          left++
          copies.show(key, own.certificate!, finish, this.readDeadline)
        }
      },
      finish
    )
  }

  /** What writes nothing is not voted on. Its reads were of one moment, and a present one, if they are still the same. */
  private confirm({ used }: Workspace, then: () => void): void {
    const { reads } = this.knowledge
    if ((this.replies <= 1 || used.size <= 1) && [...used].every(key => reads.get(key)!.isStrict)) return then()
    const again = new Map<string, Read>()
    this.read([...used], again, true, setback => {
      const isSame = [...again].every(([key, { version }]) => version === reads.get(key)!.version)
      if (setback || !isSame) this.recoverFrom(setback ?? 'stale')
      else then()
    })
  }

  private restart(): void {
    const { now, random, transactions, clock } = this.parts
    const delayMs = random() * (backOffMs(BACK_OFF, this.restarts++) - BACK_OFF.firstMs)
    transactions.counts.restarts++
    if (now + delayMs >= this.endsAt - VOTING_MS - MAX_BACKOFF_MS)
      return this.refuse('conflict', 'Other transactions kept changing what this one reads; nothing was changed.')
    this.knowledge.reads.clear()
    this.replies = 0
    clock.later(delayMs, () => this.step())
  }

  private propose({ space, offer, drops }: Draft, lines: readonly Line[], value: Committed<T>): void {
    const { person: by, random, host, proofs, keepers, editor, transactions, clock } = this.parts
    if ([...this.knowledge.reads.values()].some(({ config }) => config.era !== keepers.ledger.epochs.era))
      return this.restart()
    if (keepers.journal.failure !== undefined) return this.answer({ refusal: diskRefusal(keepers.journal.failure) })
    const size = lines.reduce((sum, { key, before, after = '' }) => sum + key.length + before.length + after.length, 0)
    const anchored = lines.map(line => (line.key === offer?.key ? { ...line, anchor: offer.anchor } : line))
    const draft = { by, nonce: Math.floor(random() * 2 ** 32), lines: anchored, offer: offer?.bytes }
    const bytes = size < MAX_TRANSACTION_BYTES ? signProposal(draft, host) : undefined
    if (!bytes || bytes.length > MAX_TRANSACTION_BYTES)
      return this.refuse(
        'too-large',
        `A transaction takes at most ${MAX_TRANSACTION_BYTES} bytes, old values included.`
      )
    const proposal = unlessMalformed(() => proofs.readAs('proposal', bytes, true).proposal)
    if (!proposal) return this.refuse('forbidden', 'The transaction combines changes that its keepers would refuse.')
    const decided = (outcome: Outcome, certificate?: Certificate): void => {
      const isInDoubt = outcome === 'unknown' || outcome === 'lapsed'
      if (isInDoubt) transactions.doubt(this.giving)
      this.giving = []
      this.isProposed = false
      if (outcome === 'conflict') return this.restart()
      if (outcome === 'full') return this.refuse('full', 'The keepers are at their quota; nothing was changed.')
      if (outcome === 'forbidden') return this.refuse('forbidden', 'The keepers found no proof of who made the object.')
      if (isInDoubt) return this.refuse('outcome-unknown', UNKNOWN)
      transactions.counts.commits++
      keepers.ledger.copies.keep(certificate!)
      for (const [object, position] of drops) editor.drop(object, position, certificate)
      const committed = (this.committed = { ...value, id: proposal.id })
      // The votes are on the keepers' disks, so it is committed even if this one fails, which `trouble` then tells.
      clock.later(0, () => keepers.journal.afterSync(() => this.answer({ value: committed })))
    }
    this.giving = [...space.possessions.values()].flatMap(({ object, heir }) => (heir ? [object.id] : []))
    this.isProposed = true
    this.phase = 'voting'
    keepers.ledger.commit(proposal, decided).decide(space.births(), { endsAt: this.endsAt })
  }
}
