// This peer's place in one keeper set, as a member or as a learner: the replicated state, and what Raft must remember.
import type { Core } from '../core.js'
import { RESEAT_OWNER_MS } from '../limits.js'
import * as s from '../records/shapes.js'
import { charter as charterShape, member, type Charter, type Member, type Seal } from './charters.js'
import { Docket } from './docket.js'
import type { Leader } from './leader.js'
import { standing as standingShape, type Filing, type Op, type Standing } from './messages.js'
import { covers, positionOf } from './ring.js'

export const SEAT = 'seat/'
/** In place of a term, for a seat that has not been given the set's state yet. */
export const BLANK = -1
/** After being seated anew, or after all its members were stopped, a set cannot tell what it has missed. */
export const TRUSTING_MS = 24 * 3_600_000

export const storedSeat = s.struct({
  charter: charterShape,
  term: s.count,
  votedFor: s.optional(member),
  stateTerm: s.wide,
  standing: standingShape
})

export class Seat {
  term = 0
  votedFor: Member | undefined = undefined
  /** The term of the leader whose state this is. */
  stateTerm = BLANK
  sequence = 0
  trustsUntilMs = 0
  seals: readonly Seal[] = []
  successors: readonly Charter[] | undefined = undefined
  readonly docket: Docket

  /** Set while this peer leads. */
  lead: Leader | undefined = undefined
  leader: Member | undefined = undefined
  /** When a leader was last heard, or when the seat was taken up. */
  heardAt: number
  /** No leader has been heard since this peer started. */
  isWaking = false
  /** The set's own clock runs while it has a leader. */
  private clock = { ms: 0, at: 0 }

  constructor(
    private readonly core: Core,
    readonly charter: Charter
  ) {
    this.docket = new Docket(core, charter)
    this.heardAt = core.now
  }

  get isMember(): boolean {
    return this.charter.members.includes(this.core.keepers.member)
  }

  get clockMs(): number {
    return this.clock.ms + (this.lead ? this.core.now - this.clock.at : 0)
  }

  set clockMs(ms: number) {
    this.clock = { ms, at: this.core.now }
  }

  get isOpen(): boolean {
    return this.charter.reseats === 0 || this.clockMs >= RESEAT_OWNER_MS
  }

  get isTrusting(): boolean {
    return this.clockMs < this.trustsUntilMs
  }

  get standing(): Standing {
    const { sequence, clockMs, trustsUntilMs, seals, successors } = this
    return { sequence, clockMs, trustsUntilMs, seals, successors }
  }

  /** Throws `Malformed` for a filing without a sound proof, and is then blank. */
  install(stateTerm: number, { clockMs, ...rest }: Standing, filings: Iterable<Filing>, isStored = false): void {
    this.stateTerm = BLANK
    if (!isStored) this.save()
    this.docket.clear()
    for (const filing of filings) this.docket.file(filing, isStored)
    Object.assign(this, rest, { stateTerm, clockMs })
  }

  /** Throws `Malformed`. */
  apply(op: Op): void {
    const { intake, saving } = this.core.keepers
    if (op.kind === 'file') this.docket.file(op.filing)
    else if (op.kind === 'succeed') this.successors = op.successors
    else if (!this.lead) {
      const taken = intake.take(op.bundle, key => covers(this.charter, positionOf(key)))
      for (const { item, hash } of taken) saving.note(item, item.hash === hash)
    }
    this.sequence++
    this.save()
  }

  enterTerm(term: number): void {
    this.stepDown()
    this.term = term
    this.votedFor = this.leader = undefined
    this.save()
  }

  stepDown(): void {
    if (!this.lead) return
    const { clockMs } = this
    this.lead = this.leader = undefined
    this.clockMs = clockMs
  }

  save(): void {
    this.core.keepers.journal.set(SEAT + this.charter.id, () => s.encode(storedSeat, this))
  }

  erase(): void {
    this.stepDown()
    this.docket.clear()
    this.core.keepers.journal.set(SEAT + this.charter.id, undefined)
  }
}
