// From the answers to a survey to the records that a new epoch begins with, and the report on them.
import type { RecoveryReport } from '../../model/keeping.js'
import { provesDescent } from '../../wire/certificates.js'
import type { Configuration, Verifier } from '../../wire/configurations.js'
import { descentOf, isFounders } from '../../wire/descent.js'
import type { Certificate, Proof, SignedProposal } from '../../wire/records.js'
import { covers, WHOLE_RING } from '../../wire/ring.js'
import { unlessMalformed } from '../../wire/schema.js'
import { isSavedKey } from '../disk/item-keys.js'
import { eraOf } from '../ledger/records.js'
import type { Census, FoundReplica } from './census.js'
import { credibleOldShards, isQuorateThroughout, replicasOf, takeCensus } from './census.js'
import { salvage, type Base, type Commit } from './salvage.js'
import type { Holdings } from './survey.js'

/** The ledger that is being recovered, as the founder knows it. */
export interface Past {
  /** Undefined for one from before there were epochs. */
  readonly era: number | undefined
  /** Of later epochs that left no replica. Their certificates count too. */
  readonly laterEra: number | undefined
  readonly known: readonly Configuration[]
  readonly founder: string
  readonly isNamed: boolean
  readonly verify: Verifier
  /** Throws `Malformed`. */
  readonly readProof: (bytes: Uint8Array) => Proof
}

export interface Findings {
  readonly records: ReadonlyMap<string, Commit>
  readonly savedValues: ReadonlyArray<[key: string, proof: Proof]>
  /** Transactions that were under way, and whose objects' viewers may not have heard of them. */
  readonly unannounced: ReadonlySet<string>
  readonly report: Omit<RecoveryReport, 'isRunning'>
}

export function censusOf(holdings: readonly Holdings[], { era, known, founder, isNamed, verify }: Past): Census {
  const oldShards = era === undefined ? credibleOldShards(replicasOf(holdings), known, verify) : undefined
  const isCredible = ({ config, reconfigurations, isVoters }: FoundReplica): boolean => {
    // Nothing tells an old shard's certificates from forged ones, so only its members are believed.
    if (oldShards) return isVoters && oldShards.has(config.id)
    if (config.era !== era) return false
    if (!isNamed) return true
    return config.number === 0 ? isFounders(config, founder) : !!descentOf(config, reconfigurations, founder, verify)
  }
  const believed = known.filter(config => oldShards?.has(config.id) ?? config.era === era)
  return takeCensus(holdings, isCredible, believed)
}

export function findingsOf(holdings: readonly Holdings[], past: Past): Findings {
  const { era, laterEra, founder, isNamed, readProof } = past
  const census = censusOf(holdings, past)
  const wholeCopies = holdings.filter(({ summary }) => era !== undefined && summary.wholeCopyOf === era)
  // Where a majority has answered, it holds all that was committed.
  const isQuorate = isQuorateThroughout(census)
  const bases: Base[] = [
    ...census.credible.map(({ config, proofs, isVoters }) => ({ range: config, era: config.era, proofs, isVoters })),
    ...wholeCopies.map(({ stores }) => ({ range: WHOLE_RING, era: era!, proofs: stores.copies, isVoters: false }))
  ]
  const stored = holdings.flatMap(({ stores }) => Object.values(stores).flatMap(store => [...store]))
  const cases = [...census.credible, ...census.others]
    .flatMap(replica => replica.cases.flatMap(({ proof }) => unlessMalformed(() => readProof(proof)) ?? []))
    .filter(proof => proof.kind === 'proposal' || proof.kind === 'certificate')

  const bestAt = (position: number): FoundReplica | undefined =>
    census.credible.find(({ config }) => covers(config, position))
  const locked = new Map<string, [SignedProposal, boolean]>()
  for (const proof of cases.filter(one => one.kind === 'proposal')) {
    const { id, lines } = proof.proposal
    const holds = lines.map(({ position }) => bestAt(position)?.cases.some(record => record.id === id))
    if (holds.some(Boolean)) locked.set(id, [proof, holds.every(Boolean)])
  }
  const isGenuine = (certificate: Certificate): boolean =>
    era === undefined ||
    ([era, laterEra].includes(eraOf(certificate)) && (!isNamed || provesDescent(certificate, founder, past.verify)))
  // What an earlier recovery has left out stays out, and is no loss of this one.
  const isCandidate = (proof: Proof): proof is Certificate =>
    proof.kind === 'certificate' && (isGenuine(proof) || proof.proposal.lines.some(({ position }) => !bestAt(position)))
  const proofs = new Set([...stored.map(([, proof]) => proof), ...holdings.flatMap(({ titles }) => titles), ...cases])
  const { records, ...losses } = salvage({
    bases: bases.filter(({ isVoters }) => isVoters || !isQuorate),
    loose: [...proofs].filter(isCandidate),
    isGenuine,
    locked: new Map(locked.values())
  })
  return {
    records,
    savedValues: stored.filter(([key]) => isSavedKey(key)),
    unannounced: new Set(cases.map(({ proposal }) => proposal.id)),
    report: {
      ...losses,
      peers: holdings.length,
      absentVoters: census.absentVoters,
      isComplete: isQuorate && losses.leftOut === 0,
      records: records.size
    }
  }
}
