// One call of `transact`: runs its function until that has all it reads, proposes what it wrote, and restarts on a conflict.
import { Malformed } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import type { Failure } from '../keepers/errands.js'
import { positionOf } from '../keepers/ring.js'
import type { Answer } from '../keepers/types.js'
import { CALL_TIMEOUT_MS, MAX_TRANSACTION_BYTES, RESEAT_ANYONE_MS, RESEAT_OWNER_MS } from '../limits.js'
import type { Sheet } from '../records/records.js'
import { unlessMalformed } from '../records/shapes.js'
import { diskRefusal, Refusal } from '../refusal.js'
import { signProposal, type Line } from './certificates.js'
import { Draft } from './draft.js'
import { Settlement, type Outcome } from './settlement.js'
import { thingKey } from './values.js'
import { Workspace, type Knowledge, type Read } from './workspace.js'

/** A proposal needs this long for a clear answer. */
const VOTING_MS = 4000
/** A read waits behind the winner's locks anyway, so the first restart is at once. */
const BACKOFF_MS = 40
const MAX_BACKOFF_MS = 1500

const WAITING =
  'The keepers were lost, and their successors commit only after a wait: ' +
  `${RESEAT_OWNER_MS / 60_000} minutes for one's own records, and ${RESEAT_ANYONE_MS / 60_000} for others'`
const SILENT = 'No majority of the keepers can be reached'

export interface Committed<T> {
  result: T
  effects: Array<() => void>
  id: string
}

export class Attempt<T> {
  private readonly knowledge: Knowledge = { reads: new Map(), recalled: new Set() }
  private readonly endsAt: number
  private restarts = 0
  /** Replies since the reads were last forgotten. With more than one, they may be of different moments. */
  private replies = 0
  /** The objects that it may be giving away. */
  giving: readonly string[] = []
  private isProposed = false
  private committed: Committed<T> | undefined = undefined

  constructor(
    private readonly core: Core,
    private readonly run: (draft: Draft) => T,
    private readonly answer: Answer<Committed<T>>
  ) {
    this.endsAt = core.now + CALL_TIMEOUT_MS - 1000
  }

  step(): void {
    const draft = new Draft(this.core, new Workspace(this.core, this.knowledge))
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
    if (outcome.lines.length === 0) this.confirm(space, () => this.answer({ value }))
    else this.propose(draft, outcome.lines, value)
  }

  abandon(farewell: Refusal): void {
    this.answer(this.committed ? { value: this.committed } : { refusal: this.isProposed ? unknownOutcome() : farewell })
  }

  private refuse(code: Refusal['code'], message: string): void {
    this.answer({ refusal: new Refusal(code, message) })
  }

  private fail(failure: Failure): void {
    this.refuse('unreachable', `${failure === 'waiting' ? WAITING : SILENT}; nothing was changed.`)
  }

  private load({ unread, unfound, outdated }: Workspace): void {
    const { keepers } = this.core
    const endsAt = this.endsAt - VOTING_MS
    let left = 1 + unfound.size + outdated.size
    let failure: Failure | undefined
    const finish = (failed?: Failure): void => {
      failure ??= failed
      if (--left > 0) return
      if (failure) this.fail(failure)
      else if (outdated.size > 0) this.restart()
      else this.step()
    }
    for (const [id, region] of unfound) {
      this.knowledge.recalled.add(id)
      keepers.belongings.find(id, region, endsAt, isWhole => finish(isWhole ? undefined : 'silent'))
    }
    for (const entry of outdated) {
      const key = thingKey(entry.owner, entry.id, entry.deeds.tenure)
      const { sheet, version = 0 } = entry.deeds.latest ?? {}
      // A set that was seated anew may lack what the object itself can prove.
      const item =
        sheet && this.knowledge.reads.get(key)!.version < version ? keepers.records.store(key, sheet) : undefined
      if (item) keepers.saving.note(item, false, 0)
      keepers.publishing.catchUp(entry, endsAt, isWhole => finish(isWhole ? undefined : 'silent'))
    }
    this.read([...unread], this.knowledge.reads, finish)
  }

  private read(keys: readonly string[], into: Map<string, Read>, done: (failure?: Failure) => void): void {
    let failure: Failure | undefined
    this.core.keepers.errands.askEach(
      keys.map(key => ({ key, position: positionOf(key) })),
      some => ({ kind: 'read', keys: some.map(({ key }) => key) }),
      this.endsAt - VOTING_MS,
      (some, outcome) => {
        if (typeof outcome === 'string') return void (failure ??= outcome)
        const { response, charter } = outcome
        this.replies++
        for (const { key } of some) {
          const record = response.kind === 'values' && response.records.find(one => one.key === key)
          if (record) into.set(key, { ...record, charter, stamp: response.stamp })
          else failure ??= 'silent'
        }
      },
      () => done(failure)
    )
  }

  /** What writes nothing is not voted on. Its reads were of one moment if they are still the same. */
  private confirm({ used }: Workspace, then: () => void): void {
    if (this.replies <= 1 || used.size <= 1) return then()
    const again = new Map<string, Read>()
    this.read([...used], again, failure => {
      if (failure) return this.fail(failure)
      if ([...again].every(([key, { version }]) => version === this.knowledge.reads.get(key)!.version)) then()
      else this.restart()
    })
  }

  private restart(): void {
    const { now, random, keepers } = this.core
    const delayMs = random() * Math.min(MAX_BACKOFF_MS, BACKOFF_MS * (2 ** this.restarts++ - 1))
    keepers.counts.restarts++
    if (now + delayMs >= this.endsAt - VOTING_MS - MAX_BACKOFF_MS)
      return this.refuse('conflict', 'Other transactions kept changing what this one reads; nothing was changed.')
    this.knowledge.reads.clear()
    this.replies = 0
    keepers.later(delayMs, () => this.step())
  }

  private propose({ space, offer, drops }: Draft, lines: readonly Line[], value: Committed<T>): void {
    const { person: by, random, host, sheets, keepers, editing } = this.core
    if (keepers.journal.failure !== undefined) return this.answer({ refusal: diskRefusal(keepers.journal.failure) })
    const size = lines.reduce((sum, { key, before, after = '' }) => sum + key.length + before.length + after.length, 0)
    const anchored = lines.map(line => (line.key === offer?.key ? { ...line, anchor: offer.anchor } : line))
    const draft = { by, nonce: Math.floor(random() * 2 ** 32), lines: anchored, offer: offer?.bytes }
    const bytes = size < MAX_TRANSACTION_BYTES ? signProposal(draft, body => host.sign(body)) : undefined
    if (!bytes || bytes.length > MAX_TRANSACTION_BYTES)
      return this.refuse(
        'too-large',
        `A transaction takes at most ${MAX_TRANSACTION_BYTES} bytes, old values included.`
      )
    const proposal = unlessMalformed(() => sheets.readProof(bytes, true))?.proposal
    if (!proposal) return this.refuse('forbidden', 'The transaction combines changes that its keepers would refuse.')
    const decided = (outcome: Outcome, certificate?: Sheet): void => {
      if (outcome === 'unknown') keepers.belongings.doubt(this.giving)
      this.giving = []
      this.isProposed = false
      if (outcome === 'conflict') return this.restart()
      if (outcome === 'waiting') return this.fail('waiting')
      if (outcome === 'full') return this.refuse('full', 'The keepers are at their quota; nothing was changed.')
      if (outcome === 'forbidden') return this.refuse('forbidden', 'The keepers found no proof of who made the object.')
      if (outcome === 'unknown') return this.answer({ refusal: unknownOutcome() })
      keepers.counts.commits++
      for (const [entry, position] of drops) editing.drop(entry, position, certificate)
      const committed = (this.committed = { ...value, id: proposal.id })
      // The votes are on the keepers' disks, so it is committed even if this one fails, which `trouble` then tells.
      keepers.later(0, () => keepers.journal.afterSync(() => this.answer({ value: committed })))
    }
    this.giving = [...space.possessions.values()].flatMap(({ entry, heir }) => (heir ? [entry.id] : []))
    this.isProposed = true
    new Settlement(this.core, proposal, undefined, decided).decide(space.births(), this.endsAt)
  }
}

function unknownOutcome(): Refusal {
  return new Refusal(
    'outcome-unknown',
    'The keepers did not all answer in time; the transaction may yet commit, whole.'
  )
}
