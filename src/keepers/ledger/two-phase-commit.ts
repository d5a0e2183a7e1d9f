// Takes one transaction from its votes to its end. It is committed exactly if every set votes yes, so its author and
// any leader that holds it can each do this, and all come to the same result.
import type { Core } from '../../world/core.js'
import { isByMajority, type Seal } from '../../wire/configurations.js'
import type { Asked, Request, Response } from '../../messaging/keeper-messages.js'
import type { Deadline, Failure, Served } from '../shards/client.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Sheet } from '../../wire/records.js'
import { unlessMalformed } from '../../wire/schema.js'
import { certify, linesDecidedBy, sealsFor, voteStatement, type Proposal, type Vote } from '../../wire/certificates.js'

/** What is only a courtesy: a set that misses it finds out by itself. */
const COURTESY_MS = 3000

type Lines = Proposal['lines']
type Voted = Extract<Response, { kind: 'vote' }>
export type Outcome = 'committed' | 'unknown' | Voted['reason']

export class Settlement {
  private readonly votes: Vote[] = []
  private readonly seals = new Set<Seal>()
  private readonly agreed = new Set<Lines[number]>()
  private refusal: Voted | undefined = undefined
  private isDecided = false

  constructor(
    private readonly core: Core,
    private readonly proposal: Proposal,
    private readonly ended: () => void = () => {},
    private readonly decided: (outcome: Outcome, certificate?: Sheet) => void = () => {}
  ) {}

  decide(births: readonly Uint8Array[], deadline: Deadline): void {
    const { sheets, keepers } = this.core
    const { bytes: proposal, lines } = this.proposal
    const conclude = (): void => {
      if (this.isDecided) return
      const certified = (): Sheet => sheets.readProof(certify(this.proposal, this.votes, [...this.seals]), true)
      const certificate = this.agreed.size === lines.length ? unlessMalformed(certified) : undefined
      if (certificate) return this.commit(certificate)
      this.decided('unknown')
      this.ended()
    }
    const hear = (_: Lines, outcome: Served | Failure): void =>
      typeof outcome === 'string' ? undefined : this.hear(outcome)
    keepers.ledger.groups.errands.askEach(
      lines,
      () => ({ kind: 'prepare', proposal, births }),
      deadline,
      hear,
      conclude
    )
  }

  commit(certificate: Sheet): void {
    const { now, keepers } = this.core
    const { lines, id } = this.proposal
    const receipts: Array<Asked<'forget'>['receipts'][number]> = []
    let [isEverywhere, steps] = [true, 2]
    const step = (isDone: boolean): void => {
      isEverywhere &&= isDone
      if (--steps > 0) return
      if (isEverywhere) this.tell(lines, { kind: 'forget', id, receipts })
      this.ended()
    }
    const hear = (_: Lines, outcome: Served | Failure): void => {
      if (typeof outcome === 'string') return void (isEverywhere = false)
      const { response, charter, leader } = outcome
      if (response.kind === 'applied')
        receipts.push({ member: leader, low: charter.low, high: charter.high, signature: response.signature })
    }
    this.isDecided = true
    this.decided('committed', certificate)
    const request = { kind: 'commit', certificate: certificate.bytes } as const
    keepers.ledger.groups.errands.askEach(
      lines,
      () => request,
      { endsAt: now + CALL_TIMEOUT_MS },
      hear,
      () => step(true)
    )
    keepers.publishing.publish(certificate, step)
  }

  private hear({ response, charter }: Served): void {
    const { sheets } = this.core
    if (response.kind === 'vote') return response.vote.isYes ? this.agree(response) : this.refuse(response, charter.id)
    if (response.kind !== 'committed' || this.isDecided) return
    const certificate = unlessMalformed(() => response.certificate && sheets.readProof(response.certificate))
    if (certificate?.votes && certificate.proposal!.hash === this.proposal.hash) this.commit(certificate)
  }

  private agree({ vote, seals }: Voted): void {
    const { sheets, founder } = this.core
    const decided = linesDecidedBy(this.proposal, vote, seals, sheets.verify, sheets.provenance)
    if (decided.every(line => this.agreed.has(line))) return
    this.votes.push(vote)
    for (const seal of sealsFor(vote, decided, seals, founder)) this.seals.add(seal)
    for (const line of decided) this.agreed.add(line)
    // An abort must not overtake the lock that it is to lift.
    if (this.refusal) this.abort(decided, this.refusal)
  }

  /** A no counts from the group that was asked, even if that has long forgotten the charter that was read from. */
  private refuse(voted: Voted, asked: string): void {
    const { charter, term, signatures } = voted.vote
    const statement = voteStatement(this.proposal.id, charter, term, false)
    if (
      this.isDecided ||
      charter.id !== asked ||
      !isByMajority(this.core.sheets.verify, charter, statement, signatures)
    )
      return
    this.isDecided = true
    this.abort([...this.agreed], (this.refusal = voted))
    this.decided(voted.reason)
    this.ended()
  }

  private abort(lines: Lines, { vote, seals }: Voted): void {
    this.tell(lines, { kind: 'abort', id: this.proposal.id, vote, seals })
  }

  private tell(lines: Lines, request: Request): void {
    const { now, keepers } = this.core
    const ignore = (): void => {}
    keepers.ledger.groups.errands.askEach(lines, () => request, { endsAt: now + COURTESY_MS }, ignore, ignore)
  }
}
