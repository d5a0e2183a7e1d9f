// Which of the replicas that a survey has found are to be believed, and for which ranges a majority has answered.
import type { ReplicaReport } from '../../messaging/shard-messages.js'
import { isCertified, personIn, type Configuration, type Member, type Verifier } from '../../wire/configurations.js'
import type { Proof } from '../../wire/records.js'
import { overlaps, shareCoveredBy } from '../../wire/ring.js'
import { BLANK, majorityOf } from '../raft/types.js'
import type { Holdings } from './survey.js'

export interface FoundReplica extends ReplicaReport {
  readonly holder: Member
  readonly isVoters: boolean
  /** Of its holder's store, which may reach beyond its range. */
  readonly proofs: ReadonlyMap<string, Proof>
}

export interface Census {
  /** The most trusted and most advanced first. */
  readonly credible: readonly FoundReplica[]
  readonly others: readonly FoundReplica[]
  /** The best replica of each last shard of which a majority has answered: it holds all that the shard committed. */
  readonly quorate: readonly FoundReplica[]
  readonly absentVoters: string[]
}

export function replicasOf(holdings: readonly Holdings[]): FoundReplica[] {
  return holdings.flatMap(({ member, summary, stores }) => {
    const held = (reports: readonly ReplicaReport[], proofs: FoundReplica['proofs']): FoundReplica[] =>
      reports.map(report => ({ ...report, proofs, holder: member, isVoters: report.config.members.includes(member) }))
    const all = [...held(summary.replicas, stores.table), ...held(summary.formerReplicas, stores.former)]
    return all.filter(({ stateTerm }) => stateTerm !== BLANK)
  })
}

/** `known` are the shards that the founder has heard of, whether or not any replica of them was found. */
export function takeCensus(
  holdings: readonly Holdings[],
  isCredible: (one: FoundReplica) => boolean,
  known: readonly Configuration[]
): Census {
  const all = replicasOf(holdings)
  const found = all.filter(isCredible)
  // A shard's last state is its successors' first.
  const start = { stateTerm: 0, sequence: 0, successors: undefined }
  const heirs = found.flatMap(
    one => (one.isVoters ? one.successors : undefined)?.map(config => ({ ...one, config, ...start })) ?? []
  )
  const ranked = [...found, ...heirs].sort(
    (a, b) =>
      Number(b.isVoters) - Number(a.isVoters) ||
      a.config.repairs - b.config.repairs ||
      b.config.number - a.config.number ||
      b.stateTerm - a.stateTerm ||
      b.sequence - a.sequence
  )
  const configs = [...new Map([...known, ...ranked.map(one => one.config)].map(one => [one.id, one])).values()]
  const last = configs.filter(
    one => !configs.some(other => other.era === one.era && other.number > one.number && overlaps(one, other))
  )
  // A member with no replica has acknowledged nothing, unless it has given one up.
  const hasAnswered = ({ id }: Configuration, member: Member): boolean =>
    holdings.some(
      ({ member: holder, summary: { retired, replicas, formerReplicas } }) =>
        holder === member &&
        (!retired.includes(id) || [...replicas, ...formerReplicas].some(one => one.config.id === id))
    )
  const quorate = ranked.filter(({ config, isVoters, successors }, index) => {
    const isBest = ranked.findIndex(other => other.config.id === config.id) === index
    const answers = config.members.filter(member => hasAnswered(config, member)).length
    return isBest && isVoters && !successors && last.some(({ id }) => id === config.id) && answers >= majorityOf(config)
  })
  const matters = (config: Configuration): boolean =>
    quorate.some(one => one.config.id === config.id) || !quorate.some(one => overlaps(one.config, config))
  const absent = last
    .filter(matters)
    .flatMap(({ members }) => members.filter(one => !holdings.some(({ member }) => member === one)))
  return {
    credible: [...new Set([...quorate, ...ranked])],
    others: all.filter(one => !found.includes(one)),
    quorate,
    absentVoters: [...new Set(absent.map(personIn))]
  }
}

export function isQuorateThroughout({ quorate }: Census): boolean {
  return shareCoveredBy(quorate.map(({ config }) => config)) === 1
}

/**
 * Shards from before there were epochs prove nothing of themselves. Believed are those that the founder knew, their certified
 * successors, and repairs with one of their members. A stranger's shard of one began with nothing.
 */
export function credibleOldShards(
  replicas: readonly FoundReplica[],
  known: readonly Configuration[],
  verify: Verifier
): Set<string> {
  const roots = known.filter(({ repairs, members }) => repairs === 0 || members.length > 1)
  const believed = new Map(roots.map(config => [config.id, config]))
  const links = replicas.flatMap(({ config, reconfigurations }) =>
    [config, ...reconfigurations.map(step => step.config)].map(one => ({
      config: one,
      step: reconfigurations.find(step => step.successors.includes(one.id))
    }))
  )
  const follows = ({ config, step }: (typeof links)[number]): boolean =>
    step?.config.id === config.parent && believed.has(config.parent) && isCertified(verify, step)
  const hasSurvivor = (config: Configuration): boolean =>
    [...believed.values()].some(
      lost =>
        lost.repairs < config.repairs &&
        overlaps(lost, config) &&
        lost.members.some(one => survivors(config).includes(one))
    )
  // Anyone can list a survivor as a member, so the survivor must say so itself.
  const survivors = ({ id }: Configuration): Member[] =>
    replicas.flatMap(one => (one.isVoters && one.config.id === id ? one.holder : []))
  for (let size = -1; size < believed.size;) {
    size = believed.size
    for (const link of links)
      if (!believed.has(link.config.id) && (follows(link) || hasSurvivor(link.config)))
        believed.set(link.config.id, link.config)
  }
  return new Set(believed.keys())
}
