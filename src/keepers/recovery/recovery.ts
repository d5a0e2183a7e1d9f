// The founder begins a new epoch from what the disks hold: by `recover`, or by itself for a world that had no epochs yet,
// once nothing can be lost by that.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import type { Said } from '../../messaging/messages.js'
import type { Answer, RecoveryReport } from '../../model/keeping.js'
import { diskRefusal, Refusal } from '../../model/refusal.js'
import { certify, voteStatement } from '../../wire/certificates.js'
import { drawEra, firstConfig, peerOf, type Configuration, type Member } from '../../wire/configurations.js'
import { idFrom } from '../../wire/ids.js'
import type { Certificate, Proof } from '../../wire/records.js'
import { RING } from '../../wire/ring.js'
import type { Parts } from '../ledger/needs.js'
import { isQuorateThroughout, replicasOf } from './census.js'
import { censusOf, findingsOf, type Findings, type Past } from './findings.js'
import type { Commit } from './salvage.js'
import { Survey, type Holdings } from './survey.js'

/** For a peer that has just entered to meet its neighbours. */
const MEETING_MS = 3000
const PING_MS = 6000
const HANDOVER_RETRY_MS = 1000
/** After one that found contradictions, which only a person can settle, or another disk. */
const CONTRADICTED_RETRY_MS = 60_000

type Conclude = (outcome: RecoveryReport | Refusal) => void
type Next = (holdings: readonly Holdings[]) => void

export class Recovery {
  /** A majority of each old shard has answered, so calls had better wait for the rest. */
  isAboutToHandOver = false
  private running?: { survey: Survey; next: Next; isHandover: boolean }
  private isAsked = false
  private handOverAt = -Infinity

  constructor(private readonly parts: Parts) {}

  survey(done: Answer<RecoveryReport>): void {
    this.begin(done, (summaries, isRunning, answer) =>
      this.gather(summaries, holdings => answer({ ...findingsOf(holdings, this.pastIn(holdings)).report, isRunning }))
    )
  }

  recover(wallClockMs: number, done: Answer<RecoveryReport>): void {
    const { random, ledger, member, journal } = this.parts
    const { epochs } = ledger
    this.begin(done, (summaries, isRunning, answer) => {
      const past = this.pastIn(summaries)
      const first = firstConfig(drawEra(random), member)
      const after = Math.max(epochs.current?.number ?? 1, Math.floor(wallClockMs / 1000))
      epochs.begin({ number: after + 1, first, formerEra: past.era })
      this.gather(summaries, holdings => {
        if (epochs.current?.first !== first)
          return answer(new Refusal('conflict', 'Another recovery has overtaken this one.'))
        const findings = findingsOf(holdings, past)
        this.open(findings, first)
        journal.afterSync(failure => answer(failure ? diskRefusal(failure) : { ...findings.report, isRunning }))
      })
    })
  }

  onAnswer(from: Member, said: Said<'surveyed'>): void {
    const { running } = this
    if (!running) return
    running.survey.onAnswer(from, said)
    if (running.isHandover && said.index === 0) this.isAboutToHandOver ||= this.isQuorate(running.survey.holdings)
    this.conclude()
  }

  tick(): void {
    const { now, overlay, ledger } = this.parts
    this.running?.survey.tick()
    this.conclude()
    const isDue = ledger.awaitsHandover && now >= this.handOverAt && overlay.isPlaced
    if (isDue && this.isFounders && !this.running && !this.isAsked) this.handOver()
  }

  private get isFounders(): boolean {
    const { peerId, founder, options } = this.parts
    return peerId === founder && options.disk.isLasting
  }

  /** A first round of summaries brings word of the latest epoch, and of all who can be reached. */
  private begin(
    done: Answer<RecoveryReport>,
    next: (summaries: readonly Holdings[], isRunning: boolean, answer: Conclude) => void
  ): void {
    if (!this.isFounders) throw new Refusal('forbidden', 'Only the founder recovers a ledger, with a data folder.')
    if (this.isAsked) throw new Refusal('conflict', 'A recovery is under way.')
    this.isAsked = true
    const answer: Conclude = outcome => {
      this.isAsked = false
      done(outcome instanceof Refusal ? { refusal: outcome } : { value: outcome })
    }
    this.summarise(MEETING_MS, summaries => this.pingFrom(0, isRunning => next(summaries, isRunning, answer)))
  }

  private handOver(): void {
    const { ledger, member, options } = this.parts
    const retry = (afterMs: number): void => {
      this.isAboutToHandOver = false
      this.handOverAt = this.parts.now + afterMs
    }
    const take = (holdings: readonly Holdings[]): void => {
      const findings = ledger.awaitsHandover ? findingsOf(holdings, this.pastIn(holdings)) : undefined
      retry(findings?.report.leftOut ? CONTRADICTED_RETRY_MS : HANDOVER_RETRY_MS)
      if (!findings?.report.isComplete) return
      // If the founder's old folder is put back and hands over again, that is the same epoch, and fences nobody.
      const first = firstConfig(Number.parseInt(idFrom(utf8ToBytes(options.worldId + member)).slice(0, 12), 16), member)
      ledger.epochs.begin({ number: 1, first })
      this.open(findings, first)
    }
    const counted = (summaries: readonly Holdings[]): void => {
      if (ledger.awaitsHandover && this.isQuorate(summaries)) this.gather(summaries, take, true)
      else retry(HANDOVER_RETRY_MS)
    }
    this.summarise(0, counted, true)
  }

  private isQuorate(holdings: readonly Holdings[]): boolean {
    return isQuorateThroughout(censusOf(holdings, this.pastIn(holdings)))
  }

  /** Gets a summary from all who can be reached. It takes the place of any survey that is under way. */
  private summarise(leastMs: number, next: Next, isHandover = false): void {
    const survey = new Survey(this.parts, { withPages: false, peers: () => this.acquaintances(), leastMs })
    this.isAboutToHandOver = false
    this.running = { survey, next, isHandover }
  }

  /** Gets the records of all who have given a summary. */
  private gather(summaries: readonly Holdings[], next: Next, isHandover = false): void {
    const peers = summaries.map(({ member }) => peerOf(member))
    const survey = new Survey(this.parts, { withPages: true, peers: () => peers, leastMs: 0 })
    this.running = { survey, next, isHandover }
  }

  private conclude(): void {
    const { running } = this
    if (!running?.survey.isOver) return
    this.running = undefined
    running.next(running.survey.holdings)
  }

  private acquaintances(): string[] {
    const { ledger, neighbours } = this.parts
    const { shards, former } = ledger
    const living = [...shards.directory.all].flatMap(known => (known.isSuperseded ? [] : known.config))
    const voters = [...living, ...former.meta.known, ...former.meta.replicas.map(({ config }) => config)]
    return [
      ...voters.flatMap(({ members }) => members.map(peerOf)),
      ...neighbours.others.flatMap(({ peerRecord }) => peerRecord?.id ?? [])
    ]
  }

  private pingFrom(position: number, next: (isRunning: boolean) => void): void {
    const { now, ledger } = this.parts
    if (position >= RING) return next(true)
    ledger.shards.shardClient.ask(position, { kind: 'ping' }, { endsAt: now + PING_MS, isImpatient: true }, outcome =>
      typeof outcome === 'string' ? next(false) : this.pingFrom(outcome.config.high, next)
    )
  }

  private pastIn(holdings: readonly Holdings[]): Past {
    const { founder, proofs, ledger, options } = this.parts
    const { epochs, shards, former } = ledger
    const { era, current } = epochs
    const hasTraces =
      replicasOf(holdings).some(({ config }) => config.era === era) ||
      holdings.some(({ summary }) => summary.wholeCopyOf === era)
    return {
      era: hasTraces || current?.number === 1 ? era : current?.formerEra,
      laterEra: era,
      known: [...former.configs, ...[...shards.directory.all].map(({ config }) => config)],
      founder,
      isNamed: options.keepers === 'named',
      verify: proofs.verify,
      readProof: bytes => proofs.readProof(bytes)
    }
  }

  private open({ records, savedValues, unannounced }: Findings, first: Configuration): void {
    const { proofs, host, ledger } = this.parts
    const certified = ({ proposal }: Commit): Certificate => {
      const signatures = [{ index: 0, signature: host.sign(voteStatement(proposal.hash, first, 0, true)) }]
      const vote = { config: first, term: 0, isYes: true, path: [], signatures }
      return proofs.readAs('certificate', certify(proposal, [vote], []), true)
    }
    const commits = [...new Set(records.values())]
    const certificates = new Map(commits.map(one => [one, one.kind === 'certificate' ? one : certified(one)]))
    const certifiedRecords = [...records].map(([key, commit]): [string, Proof] => [key, certificates.get(commit)!])
    ledger.open([...certifiedRecords, ...savedValues])
    for (const certificate of certificates.values())
      if (unannounced.has(certificate.proposal.id)) this.parts.live.publish(certificate, () => {})
  }
}
