// Makes one state of what a survey has found. It begins with whole replicas, and adds a transaction only if all that it
// read is there: a payment without the one that funded it would make coins.
import type { Proposal } from '../../wire/certificates.js'
import { NOTHING } from '../../wire/ledger-values.js'
import type { Certificate, Proof, SignedProposal } from '../../wire/records.js'
import { covers, positionOf, shareCoveredBy, type Range } from '../../wire/ring.js'
import { isRecordKey } from '../disk/item-keys.js'
import { readingIn } from '../ledger/records.js'

/** A certificate; or a proposal that all its shards had locked, which its author may have been told is committed. */
export type Commit = Certificate | SignedProposal

/** The records of a range at one moment. */
export interface Base {
  readonly range: Range
  readonly era: number
  /** Otherwise it is a visitor's, who could have left something out. */
  readonly isVoters: boolean
  readonly proofs: ReadonlyMap<string, Proof>
}

export interface Finds {
  /** The most trusted first. */
  readonly bases: readonly Base[]
  readonly loose: Iterable<Certificate>
  /** Whether a certificate may be added to a base. */
  readonly isGenuine: (certificate: Certificate) => boolean
  /** Proposals that hold locks in the best replicas, and whether they do so in all their shards. */
  readonly locked: ReadonlyMap<SignedProposal, boolean>
}

export interface Salvaged {
  readonly records: ReadonlyMap<string, Commit>
  readonly uncovered: number
  readonly hearsay: number
  readonly leftOut: number
  readonly dropped: number
}

type Line = Proposal['lines'][number]

export function salvage({ bases, loose, isGenuine, locked }: Finds): Salvaged {
  const state = new State()
  const pending = new Set(loose)
  const contradicted = new Set<string>()
  for (const base of bases) {
    const records = [...base.proofs].filter(
      (entry): entry is [string, Certificate] =>
        isRecordKey(entry[0]) && covers(base.range, positionOf(entry[0])) && readingIn(entry[1], entry[0]).version > 0
    )
    if (state.agreesWith(base, records, isGenuine)) state.merge(base, records)
    else
      for (const [key, proof] of records) {
        pending.add(proof)
        if (state.isTied(key, proof)) contradicted.add(proof.proposal.id)
      }
  }
  const torn = state.completeAcrossRanges()
  const certain = [...locked].flatMap(([proposal, isEverywhere]) => (isEverywhere ? [proposal] : []))
  // Versions rise along any chain, so few rounds are needed.
  let left: Commit[] = [...pending].filter(one => state.lacks(one)).sort((a, b) => depthOf(a) - depthOf(b))
  left.push(...certain)
  for (let count = Infinity; left.length < count;) {
    count = left.length
    left = left.filter(
      commit => state.lacks(commit) && !state.extend(commit, commit.kind === 'proposal' || isGenuine(commit))
    )
  }
  for (const { kind, proposal } of left) if (kind === 'certificate') contradicted.add(proposal.id)
  const dropped = [...locked.keys()].filter(proposal => state.lacks(proposal)).length
  const { records, covered, hearsay } = state
  return { records, uncovered: 1 - covered, hearsay, leftOut: contradicted.size + torn, dropped }
}

class State {
  readonly records = new Map<string, Commit>()
  /** Records that only a visitor's base had. */
  hearsay = 0
  private readonly bases: Base[] = []

  get covered(): number {
    return shareCoveredBy(this.bases.map(({ range }) => range))
  }

  isTied(key: string, commit: Commit): boolean {
    const own = this.records.get(key)
    return !!own && versionIn(own, key) === versionIn(commit, key) && own.proposal.id !== commit.proposal.id
  }

  lacks({ proposal }: Commit): boolean {
    return proposal.lines.some(line => line.after !== undefined && this.version(line.key) <= line.version)
  }

  /** Two moments of one history add up to the later. Rival shards that have each gone on do not. */
  agreesWith(base: Base, records: ReadonlyArray<[string, Certificate]>, isGenuine: Finds['isGenuine']): boolean {
    if (records.some(([key, proof]) => this.isTied(key, proof))) return false
    if (!base.isVoters && !isClosed(base, records)) return false
    const news = records.filter(
      ([key, proof]) => this.isBased(positionOf(key)) && versionIn(proof, key) > this.version(key)
    )
    if (news.length === 0) return true
    const isBehind = (key: string): boolean =>
      covers(base.range, positionOf(key)) && this.version(key) > versionIn(base.proofs.get(key), key)
    const isRival = this.bases.some(({ era }) => era !== base.era) && [...this.records.keys()].some(isBehind)
    return !isRival && news.every(([, proof]) => isGenuine(proof))
  }

  merge(base: Base, records: ReadonlyArray<[string, Certificate]>): void {
    const news = records.filter(([key, proof]) => versionIn(proof, key) > this.version(key))
    for (const [key, proof] of news) this.records.set(key, proof)
    if (!base.isVoters) this.hearsay += news.length
    this.bases.push(base)
  }

  /** One range's replica may be older than another's. Returns how many transactions leap over versions there. */
  completeAcrossRanges(): number {
    const isApart = (a: number, b: number): boolean =>
      !this.bases.some(({ range }) => covers(range, a) && covers(range, b))
    const torn = new Set<string>()
    for (const [key, commit] of [...this.records].sort(([, a], [, b]) => depthOf(a) - depthOf(b))) {
      for (const line of commit.proposal.lines) {
        if (line.after === undefined || this.version(line.key) > line.version) continue
        if (!isApart(positionOf(key), line.position)) continue
        if (this.isBased(line.position) && this.version(line.key) < line.version) torn.add(commit.proposal.id)
        this.records.set(line.key, commit)
      }
    }
    return torn.size
  }

  /** Says whether it fits. Where there is no base, the latest version that any disk shows must do. */
  extend(commit: Commit, isGenuine: boolean): boolean {
    const { lines } = commit.proposal
    const isAsRead = ({ key, version, before, after }: Line): boolean =>
      this.version(key) === version ? this.value(key) === before : after === undefined && this.version(key) > version
    if (!lines.every(line => !this.isBased(line.position) || (isGenuine && isAsRead(line)))) return false
    for (const { key, version, after } of lines)
      if (after !== undefined && this.version(key) <= version) this.records.set(key, commit)
    return true
  }

  private isBased(position: number): boolean {
    return this.bases.some(({ range }) => covers(range, position))
  }

  private version(key: string): number {
    return versionIn(this.records.get(key), key)
  }

  private value(key: string): string {
    return lineIn(this.records.get(key), key)?.after ?? NOTHING
  }
}

/** Whether it has each of its transactions whole, with all that those read. */
function isClosed({ range, proofs }: Base, records: ReadonlyArray<[string, Certificate]>): boolean {
  const isThere = ({ key, position, version, after }: Line): boolean =>
    !covers(range, position) || versionIn(proofs.get(key), key) >= version + Number(after !== undefined)
  return records.every(([, { proposal }]) => proposal.lines.every(isThere))
}

function lineIn(proof: Proof | undefined, key: string): Line | undefined {
  const lines = proof && 'proposal' in proof ? proof.proposal.lines : []
  return lines.find(line => line.key === key && line.after !== undefined)
}

function versionIn(commit: Proof | undefined, key: string): number {
  return (lineIn(commit, key)?.version ?? -1) + 1
}

function depthOf({ proposal }: Commit): number {
  return Math.max(...proposal.lines.map(({ version }) => version))
}
