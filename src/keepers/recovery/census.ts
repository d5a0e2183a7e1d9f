// Which of the replicas that a survey has found are to be believed, and for which ranges a majority has answered.
import { isSealed, personIn, type Charter, type Member, type Verifier } from '../../wire/configurations.js'
import type { ReplicaReport } from '../../messaging/keeper-messages.js'
import { BLANK, majorityOf } from '../raft/types.js'
import { overlaps, shareCoveredBy } from '../../wire/ring.js'
import type { Sheet } from '../../wire/records.js'
import type { Holdings } from './survey.js'

export interface Replica extends ReplicaReport {
  readonly holder: Member
  readonly isVoters: boolean
  /** Of its holder's store, which may reach beyond its range. */
  readonly proofs: ReadonlyMap<string, Sheet>
}

export interface Census {
  /** The most trusted and most advanced first. */
  readonly credible: readonly Replica[]
  readonly others: readonly Replica[]
  /** The best replica of each last group of which a majority has answered: it holds all that the group committed. */
  readonly quorate: readonly Replica[]
  readonly absentVoters: string[]
}

export function replicasOf(holdings: readonly Holdings[]): Replica[] {
  return holdings.flatMap(({ member, summary, stores }) => {
    const held = (reports: readonly ReplicaReport[], proofs: Replica['proofs']): Replica[] =>
      reports.map(report => ({ ...report, proofs, holder: member, isVoters: report.charter.members.includes(member) }))
    const all = [...held(summary.replicas, stores.table), ...held(summary.formerReplicas, stores.former)]
    return all.filter(({ stateTerm }) => stateTerm !== BLANK)
  })
}

/** `known` are the groups that the founder has heard of, whether or not any replica of them was found. */
export function takeCensus(
  holdings: readonly Holdings[],
  isCredible: (replica: Replica) => boolean,
  known: readonly Charter[]
): Census {
  const all = replicasOf(holdings)
  const found = all.filter(isCredible)
  // A group's last state is its successors' first.
  const heirs = found.flatMap(replica =>
    (replica.isVoters ? (replica.successors ?? []) : []).map(charter => ({
      ...replica,
      charter,
      stateTerm: 0,
      sequence: 0,
      successors: undefined
    }))
  )
  const ranked = [...found, ...heirs].sort(
    (a, b) =>
      Number(b.isVoters) - Number(a.isVoters) ||
      a.charter.reseats - b.charter.reseats ||
      b.charter.number - a.charter.number ||
      b.stateTerm - a.stateTerm ||
      b.sequence - a.sequence
  )
  const charters = [...new Map([...known, ...ranked.map(one => one.charter)].map(one => [one.id, one])).values()]
  const last = charters.filter(
    one => !charters.some(other => other.era === one.era && other.number > one.number && overlaps(one, other))
  )
  // A member with no replica has acknowledged nothing, unless it has given one up.
  const hasAnswered = ({ id }: Charter, member: Member): boolean =>
    holdings.some(
      ({ member: holder, summary: { retired, replicas, formerReplicas } }) =>
        holder === member &&
        (!retired.includes(id) || [...replicas, ...formerReplicas].some(one => one.charter.id === id))
    )
  const quorate = ranked.filter(({ charter, isVoters, successors }, index) => {
    const isBest = ranked.findIndex(other => other.charter.id === charter.id) === index
    const answers = charter.members.filter(member => hasAnswered(charter, member)).length
    return (
      isBest && isVoters && !successors && last.some(({ id }) => id === charter.id) && answers >= majorityOf(charter)
    )
  })
  const matters = (charter: Charter): boolean =>
    quorate.some(one => one.charter.id === charter.id) || !quorate.some(one => overlaps(one.charter, charter))
  const absent = last
    .filter(matters)
    .flatMap(({ members }) => members.filter(one => !holdings.some(({ member }) => member === one)))
  return {
    credible: [...new Set([...quorate, ...ranked])],
    others: all.filter(replica => !found.includes(replica)),
    quorate,
    absentVoters: [...new Set(absent.map(personIn))]
  }
}

export function isQuorateThroughout({ quorate }: Census): boolean {
  return shareCoveredBy(quorate.map(({ charter }) => charter)) === 1
}

/**
 * Sets from before there were epochs prove nothing of themselves. Believed are those that the founder knew, their sealed
 * successors, and those that were seated anew with one of their members. A stranger's set of one began with nothing.
 */
export function credibleOldSets(
  replicas: readonly Replica[],
  known: readonly Charter[],
  verify: Verifier
): Set<string> {
  const roots = known.filter(({ reseats, members }) => reseats === 0 || members.length > 1)
  const believed = new Map(roots.map(charter => [charter.id, charter]))
  const links = replicas.flatMap(({ charter, seals }) =>
    [charter, ...seals.map(seal => seal.charter)].map(one => ({
      charter: one,
      seal: seals.find(seal => seal.successors.includes(one.id))
    }))
  )
  const follows = ({ charter, seal }: (typeof links)[number]): boolean =>
    seal !== undefined && believed.has(seal.charter.id) && seal.charter.id === charter.parent && isSealed(verify, seal)
  const hasSurvivor = (charter: Charter): boolean =>
    [...believed.values()].some(
      lost =>
        lost.reseats < charter.reseats &&
        overlaps(lost, charter) &&
        lost.members.some(one => survivors(charter).includes(one))
    )
  // Anyone can list a survivor as a member, so the survivor must say so itself.
  const survivors = ({ id }: Charter): Member[] =>
    replicas.flatMap(one => (one.isVoters && one.charter.id === id ? one.holder : []))
  for (let size = -1; size < believed.size;) {
    size = believed.size
    for (const link of links)
      if (!believed.has(link.charter.id) && (follows(link) || hasSurvivor(link.charter)))
        believed.set(link.charter.id, link.charter)
  }
  return new Set(believed.keys())
}
