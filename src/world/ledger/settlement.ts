// Takes one transaction from its votes to its end. It is committed exactly if every set votes yes, so its author and
// any leader that holds it can each do this, and all come to the same result.
import type { Core } from '../core.js'
import { pathBetween, SAFE_MEMBERS, type Seal } from '../keepers/charters.js'
import type { Failure, Served } from '../keepers/errands.js'
import type { Asked, Request, Response } from '../keepers/messages.js'
import { CALL_TIMEOUT_MS } from '../limits.js'
import type { Sheet } from '../records/records.js'
import { unlessMalformed } from '../records/shapes.js'
import { certify, linesDecidedBy, type Proposal, type Vote } from './certificates.js'
import { holderIn, kindOf } from './values.js'

/** What is only a courtesy: a set that misses it finds out by itself. */
const COURTESY_MS = 3000

type Lines = Proposal['lines']
type Voted = Extract<Response, { kind: 'vote' }>
export type Outcome = 'committed' | 'unknown' | Voted['reason']

export class Settlement {
  private readonly votes: Vote[] = []
  private readonly seals = new Set<Seal>()
  private readonly agreed = new Set<Lines[number]>()
  /** Lines whose set was seated anew. It may have inherited a lock, and cannot vote. */
  private readonly foreign: Array<Lines[number]> = []
  private refusal: Voted | undefined = undefined
  private isDecided = false
  /** A set that it names was lost, and the one that has long replaced it knows nothing of it. */
  private isOrphaned = false
  private isComplete = true

  constructor(
    private readonly core: Core,
    private readonly proposal: Proposal,
    private readonly ended: () => void = () => {},
    private readonly decided: (outcome: Outcome, certificate?: Sheet) => void = () => {}
  ) {}

  decide(births: readonly Uint8Array[], endsAt: number): void {
    const { sheets, keepers } = this.core
    const { errands } = keepers
    const { bytes: proposal, lines, id } = this.proposal
    const request: Request = { kind: 'prepare', proposal, births }
    const conclude = (): void => {
      if (this.refusal) this.abort(this.foreign, this.refusal)
      if (this.isDecided) return
      const certified = (): Sheet => sheets.readProof(certify(this.proposal, this.votes, [...this.seals]), true)
      const certificate = this.agreed.size === lines.length ? unlessMalformed(certified) : undefined
      if (certificate) return this.commit(certificate)
      // Only a set's own leader is heeded in this.
      if (this.isOrphaned && this.isComplete) this.tell(lines, { kind: 'abort', id, vote: undefined, seals: [] })
      this.decided('unknown')
      this.ended()
    }
    errands.askEach(
      lines,
      () => request,
      endsAt,
      (some, outcome) => this.hear(some, outcome),
      conclude
    )
  }

  commit(certificate: Sheet): void {
    const { now, keepers, person } = this.core
    const { errands, records, items, saving, publishing } = keepers
    const { lines, id } = this.proposal
    const receipts: Array<Asked<'forget'>['receipts'][number]> = []
    let [isEverywhere, steps] = [true, 2]
    const step = (isDone: boolean): void => {
      isEverywhere &&= isDone
      if (--steps > 0) return
      if (isEverywhere) this.tell(lines, { kind: 'forget', id, receipts })
      this.ended()
    }
    const hear = (some: Lines, outcome: Served | Failure): void => {
      if (typeof outcome === 'string') return void (isEverywhere = false)
      if (outcome.response.kind !== 'applied') return
      const { low, high, members } = outcome.charter
      receipts.push({ member: outcome.leader, low, high, signature: outcome.response.signature })
      for (const item of some.map(({ key }) => items.get(key)))
        if (item?.proofs[0].mark === certificate.mark) saving.settle(item, members.length >= SAFE_MEMBERS)
    }
    const isParty = lines.some(({ key }) => holderIn(key) === person)
    this.isDecided = true
    for (const { key } of lines) {
      const item = records.isNews(key, certificate) ? records.store(key, certificate) : undefined
      if (item) saving.note(item, false)
      // The heir of a gift may be away, and so have no copy to offer if its keepers are lost.
      if (item && (holderIn(key) === person || (isParty && kindOf(key) === 'thing'))) items.mark(item, { isOwn: true })
    }
    this.decided('committed', certificate)
    errands.askEach(
      lines,
      () => ({ kind: 'commit', certificate: certificate.bytes }),
      now + CALL_TIMEOUT_MS,
      hear,
      () => step(true)
    )
    publishing.publish(certificate, step)
  }

  private hear(some: Lines, outcome: Served | Failure): void {
    const { sheets } = this.core
    const response = typeof outcome === 'string' ? undefined : outcome.response
    if (response?.kind === 'vote') return this.count(response)
    if (response?.kind === 'foreign') this.foreign.push(...some)
    if (response?.kind === 'foreign' && response.isOpen) return void (this.isOrphaned = true)
    this.isComplete &&= some.length === 0
    if (response?.kind !== 'committed' || this.isDecided) return
    const certificate = unlessMalformed(() => response.certificate && sheets.readProof(response.certificate))
    if (certificate?.votes && certificate.proposal!.id === this.proposal.id) this.commit(certificate)
  }

  private count(voted: Voted): void {
    const { vote, seals } = voted
    const decided = linesDecidedBy(this.proposal, vote, seals, this.core.sheets.verify)
    if (decided.length === 0) return void (this.isComplete = false)
    if (vote.isYes) {
      if (decided.every(line => this.agreed.has(line))) return
      this.votes.push(vote)
      for (const { anchor } of decided)
        for (const seal of pathBetween(anchor, vote.charter.id, seals)!) this.seals.add(seal)
      for (const line of decided) this.agreed.add(line)
      // An abort must not overtake the lock that it is to lift.
      if (this.refusal) this.abort(decided, this.refusal)
    } else if (!this.isDecided) {
      this.isDecided = true
      this.abort([...this.agreed], (this.refusal = voted))
      this.decided(voted.reason)
      this.ended()
    }
  }

  private abort(lines: Lines, { vote, seals }: Voted): void {
    this.tell(lines, { kind: 'abort', id: this.proposal.id, vote, seals })
  }

  private tell(lines: Lines, request: Request): void {
    const { now, keepers } = this.core
    const ignore = (): void => {}
    keepers.errands.askEach(lines, () => request, now + COURTESY_MS, ignore, ignore)
  }
}
