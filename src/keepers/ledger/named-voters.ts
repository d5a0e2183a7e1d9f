// Where keepers are named, the leader makes voters of them, and gives copies to a few visitors.
import type { Carried, LedgerState } from '../../messaging/shard-messages.js'
import { peerOf, personIn, type Member } from '../../wire/configurations.js'
import { descentOf, MAX_DESCENT } from '../../wire/descent.js'
import type { Leader } from '../raft/leader.js'
import { majorityOf } from '../raft/types.js'
import { DISK_RANK } from '../shards/candidacy.js'
import { dropLostLearners, isChange, oddVoters } from '../shards/membership.js'
import type { Needs } from './needs.js'
import type { LedgerReplica } from './replica.js'

/** Of silence, before a voter makes way for a keeper who was named since. */
const ABSENT_MS = 5000
/** Visitors with a disk that follow as learners, so that a recovery finds the ledger whole. */
const COPIES = 2

type Roster = LedgerState['roster']

export class NamedVoters {
  constructor(
    private readonly parts: Needs<'decrees' | 'member' | 'patience'>,
    private readonly replica: LedgerReplica,
    private readonly leader: Leader<Carried>
  ) {}

  tick(): void {
    const { replica, leader } = this
    const { members } = replica.config
    dropLostLearners(replica, this.parts)
    const roster = this.revised(replica.state.roster)
    if (roster !== replica.state.roster) leader.propose({ kind: 'state', state: { ...replica.state, roster } })
    const named = roster.filter(({ isKeeper }) => isKeeper)
    this.recruit(named.map(({ person }) => person))
    const chosen = this.choose(named)
    const isViable = chosen.filter(member => this.isUp(member)).length >= majorityOf({ members: chosen })
    if (isChange(members, chosen) && isViable && this.mayChange()) replica.reconfigure([{ members: chosen }])
  }

  /** With what the founder, or a majority of the voters, has decreed since; the same array if nothing is new. */
  private revised(roster: Roster): Roster {
    const { members } = this.replica.config
    const { founder, decrees } = this.parts
    const voters = members.map(personIn)
    const entries = new Map(roster.map(entry => [entry.person, entry]))
    for (const [person, namings] of decrees.namings) {
      const { heeded = [] } = entries.get(person) ?? {}
      const fresh = namings.filter(({ by, sequence }) => sequence > (heeded.find(one => one.by === by)?.sequence ?? 0))
      const votesFor = (isKeeper: boolean): number =>
        fresh.filter(({ by, isInForce }) => isInForce === isKeeper && voters.includes(by)).length
      const isKeeper =
        fresh.find(({ by }) => by === founder)?.isInForce ??
        [true, false].find(word => votesFor(word) >= majorityOf({ members }))
      if (isKeeper === undefined) continue
      // A decision uses up all the votes so far, for it or against.
      const unseen = heeded.filter(one => !fresh.some(({ by }) => by === one.by))
      entries.set(person, { person, isKeeper, isDue: isKeeper, heeded: [...unseen, ...fresh] })
    }
    for (const member of members) {
      const entry = entries.get(personIn(member))
      if (entry?.isDue && this.isUp(member)) entries.set(entry.person, { ...entry, isDue: false })
    }
    const revised = [...entries.values()]
    return revised.every((entry, index) => entry === roster[index]) ? roster : revised
  }

  private recruit(named: readonly string[]): void {
    const { member: self } = this.parts
    const { recruits } = this.replica.shards
    const { replica, leader } = this
    const { learners } = leader
    const present = new Set([self, ...learners, ...replica.config.members.filter(one => this.isUp(one))].map(peerOf))
    // A person's first peer has the person's id. A second tab has another, and may never be opened again.
    const wanted = named.filter(person => !present.has(person)).flatMap(person => recruits.seek(person) ?? [])
    if (learners.filter(member => !named.includes(peerOf(member))).length < COPIES) {
      const visitor = recruits.available().find(({ member, rank }) => rank >= DISK_RANK && !present.has(peerOf(member)))
      if (visitor) wanted.push(visitor)
      else recruits.call(replica, false)
    }
    for (const volunteer of wanted) {
      recruits.engage(volunteer)
      if (volunteer.rank >= DISK_RANK && !leader.followers.has(volunteer.member)) leader.addLearner(volunteer.member)
    }
  }

  /** An absent voter makes way only for someone who was named since, so flapping changes nothing. */
  private choose(named: Roster): Member[] {
    const { founder } = this.parts
    const { members } = this.replica.config
    const entryOf = (member: Member): Roster[number] | undefined =>
      named.find(({ person }) => person === peerOf(member))
    const isNamed = (member: Member): boolean => named.some(({ person }) => person === personIn(member))
    const ready = this.leader.learners.filter(one => entryOf(one) && this.isUp(one))
    const order = (member: Member): number => (personIn(member) === founder ? 0 : member === this.parts.member ? 1 : 2)
    const staying = members.filter(isNamed).sort((a, b) => order(a) - order(b))
    const pool = [
      ...staying.filter(member => !this.isAbsent(member)),
      ...ready.filter(member => entryOf(member)!.isDue),
      ...staying,
      ...ready
    ].filter((member, index, all) => all.findIndex(other => personIn(other) === personIn(member)) === index)
    // The first leads, and must be there to do so.
    return oddVoters(pool).sort((a, b) => Number(this.isUp(b)) - Number(this.isUp(a)) || order(a) - order(b))
  }

  /** A change that the founder signs shortens the proof of descent again. */
  private mayChange(): boolean {
    const { founder } = this.parts
    const { config, reconfigurations } = this.replica
    const length = descentOf(config, reconfigurations, founder)?.length ?? 0
    const hasFounder = config.members.some(member => personIn(member) === founder && this.isUp(member))
    return length < MAX_DESCENT * (hasFounder ? 2 : 1)
  }

  /** It answers, and has caught up. */
  private isUp(member: Member): boolean {
    const { now } = this.parts
    const follower = this.leader.followers.get(member)
    return follower
      ? follower.acked !== undefined && now - follower.ackedAt < ABSENT_MS / 2
      : member === this.parts.member
  }

  private isAbsent(member: Member): boolean {
    const { now } = this.parts
    return now - (this.leader.followers.get(member)?.heardAt ?? now) >= ABSENT_MS * this.parts.patience
  }
}
