// Takes one transaction from its votes to its end. It is committed exactly if every shard votes yes, so its author and
// any leader that holds it can each do this, and all come to the same result.
import type { Asked, Request, Response } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Proposal, Vote } from '../../wire/certificates.js'
import { certify, linesDecidedBy, reconfigurationsFor, voteStatement } from '../../wire/certificates.js'
import { isByMajority, type Reconfiguration } from '../../wire/configurations.js'
import type { Certificate } from '../../wire/records.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Deadline, Failure, Served } from '../shards/client.js'
import type { Needs } from './needs.js'

/** For `abort` and `forget`. A shard that misses one finds out by itself. */
const COURTESY_MS = 3000

type Lines = Proposal['lines']
type Voted = Extract<Response, { kind: 'vote' }>
export type Outcome = 'committed' | 'unknown' | Voted['reason']

export class TwoPhaseCommit {
  private readonly votes: Vote[] = []
  private readonly reconfigurations = new Set<Reconfiguration>()
  private readonly agreed = new Set<Lines[number]>()
  private refusal?: Voted
  private isDecided = false

  constructor(
    private readonly parts: Needs<'live' | 'ledger' | 'proofs'>,
    private readonly proposal: Proposal,
    private readonly ended: () => void = () => {},
    private readonly decided: (outcome: Outcome, certificate?: Certificate) => void = () => {}
  ) {}

  decide(births: readonly Uint8Array[], deadline: Deadline): void {
    const { proofs, ledger } = this.parts
    const { bytes: proposal, lines } = this.proposal
    const conclude = (): void => {
      if (this.isDecided) return
      const certified = (): Certificate =>
        proofs.readAs('certificate', certify(this.proposal, this.votes, [...this.reconfigurations]), true)
      const certificate = this.agreed.size === lines.length ? unlessMalformed(certified) : undefined
      if (certificate) return this.commit(certificate)
      this.decided('unknown')
      this.ended()
    }
    const hear = (_: Lines, outcome: Served | Failure): void =>
      typeof outcome === 'string' ? undefined : this.hear(outcome)
    ledger.shards.shardClient.askEach(lines, () => ({ kind: 'prepare', proposal, births }), deadline, hear, conclude)
  }

  commit(certificate: Certificate): void {
    const { now, ledger, live } = this.parts
    const { lines, id } = this.proposal
    const receipts: Array<Asked<'forget'>['receipts'][number]> = []
    let [isEverywhere, steps] = [true, 2]
    const step = (isDone: boolean): void => {
      isEverywhere &&= isDone
      if (--steps > 0) return
      // A shard that was alone in it has forgotten it already, unless an archive had to hear of it.
      if (isEverywhere && receipts.length + certificate.records.length > 0)
        this.tell(lines, { kind: 'forget', id, receipts })
      this.ended()
    }
    const hear = (_: Lines, outcome: Served | Failure): void => {
      if (typeof outcome === 'string') return void (isEverywhere = false)
      const { response, config, leader } = outcome
      if (response.kind === 'applied' && response.signature)
        receipts.push({ member: leader, low: config.low, high: config.high, signature: response.signature })
    }
    this.isDecided = true
    this.decided('committed', certificate)
    const request = { kind: 'commit', certificate: certificate.bytes } as const
    const applied = (): void => step(true)
    ledger.shards.shardClient.askEach(lines, () => request, { endsAt: now + CALL_TIMEOUT_MS }, hear, applied)
    live.publish(certificate, step)
  }

  private hear({ response, config }: Served): void {
    const { proofs } = this.parts
    if (response.kind === 'vote') return response.vote.isYes ? this.agree(response) : this.refuse(response, config.id)
    if (response.kind !== 'committed' || !response.certificate || this.isDecided) return
    const certificate = unlessMalformed(() => proofs.readAs('certificate', response.certificate!))
    if (certificate?.proposal.hash === this.proposal.hash) this.commit(certificate)
  }

  private agree({ vote, reconfigurations }: Voted): void {
    const { proofs, founder } = this.parts
    const decided = linesDecidedBy(this.proposal, vote, reconfigurations, proofs.votes.verify, proofs.provenance)
    if (decided.every(line => this.agreed.has(line))) return
    this.votes.push(vote)
    for (const step of reconfigurationsFor(vote, decided, reconfigurations, founder)) this.reconfigurations.add(step)
    for (const line of decided) this.agreed.add(line)
    // An abort must not overtake the lock that it is to lift.
    if (this.refusal) this.abort(decided, this.refusal)
  }

  /** A no counts from the shard that was asked, even if that has long forgotten the configuration that was read from. */
  private refuse(voted: Voted, asked: string): void {
    const { config, term, signatures } = voted.vote
    const statement = voteStatement(this.proposal.id, config, term, false)
    if (this.isDecided || config.id !== asked || !isByMajority(this.parts.proofs.verify, config, statement, signatures))
      return
    this.isDecided = true
    this.abort([...this.agreed], (this.refusal = voted))
    this.decided(voted.reason)
    this.ended()
  }

  private abort(lines: Lines, { vote, reconfigurations }: Voted): void {
    this.tell(lines, { kind: 'abort', id: this.proposal.id, vote, reconfigurations })
  }

  private tell(lines: Lines, request: Request): void {
    const { now, ledger } = this.parts
    const ignore = (): void => {}
    ledger.shards.shardClient.askEach(lines, () => request, { endsAt: now + COURTESY_MS }, ignore, ignore)
  }
}
