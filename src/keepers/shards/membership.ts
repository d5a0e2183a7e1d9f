// A leader keeps its shard at full strength, spreads the load, and splits the shard when it has grown.
import type { Carried } from '../../messaging/shard-messages.js'
import { KEEPERS } from '../../model/limits.js'
import type { Member } from '../../wire/configurations.js'
import { inOrder } from '../disk/item-order.js'
import type { Leader } from '../raft/leader.js'
import type { Needs } from './needs.js'
import type { Volunteer } from './recruits.js'
import type { Replica } from './replica.js'

const DEAD_MS = 3500
/** A learner that has answered is busy with what it is sent, and to begin again with another would cost as much. */
const LEARNER_MS = 20_000
/** Before a shard shrinks: its members may be back, and a smaller shard loses its majority sooner. */
const SHRINK_MS = 15_000
/** For more learners to catch up, so that one succession takes them all. */
const GATHER_MS = 2500
/** A shard splits at this weight, doubled for each split before: so the shards grow in number as they do in size. */
const FIRST_SPLIT_BYTES = 32_000
const MAX_SET_BYTES = 8_000_000
const SPLITTABLE_MS = 4000
/** Fewer newcomers would leave most members with both halves. */
const SPLIT_RECRUITS = 3
/** Of a shard's weight: a volunteer that stores more would be no better off than its members. */
const SPARE_SHARE = 0.45
const SETTLE_MS = 2000
/** Two shards that share a member must not both replace it with the same volunteer, again and again. */
const MAX_RELIEF_MS = 20_000
/** A change of members holds up the requests under way, so a shard in use spreads its load only this seldom. */
const IN_USE_RELIEF_MS = 300_000

type Status = Carried['status']
type Worst = { member: Member; isBetter: (one: Status) => boolean }

/** How a kind of shard chooses among its volunteers. */
export interface Preferences {
  /** The requests at which it splits. */
  readonly busyPerSecond: number
  /** In place of a volunteer's own, from 0 to 5. */
  rankOf(rank: number): number
  /** Those who may vote together, of a pool in which the leader comes first. */
  votersAmong(pool: readonly Member[], rankOf: (member: Member) => number, isBusy: boolean): Member[]
}

const ANY: Preferences = { busyPerSecond: 200, rankOf: rank => rank, votersAmong: pool => [...pool] }

/** Those that decline, or have fallen silent and are not just busy with a snapshot. */
export function dropLostLearners({ raft }: Replica, { now, patience }: Needs<'patience'>): void {
  const { followers, learners } = raft.lead!
  for (const member of learners) {
    const { hasAnswered, heardAt, status } = followers.get(member)!
    if (status?.rank === 0 || now - heardAt >= (hasAnswered ? LEARNER_MS : DEAD_MS * patience)) followers.delete(member)
  }
}

/** An even number would survive no more failures than one fewer does, so the odd one out stays a learner. */
export function oddVoters(pool: readonly Member[]): Member[] {
  return pool.slice(0, Math.min(KEEPERS, pool.length - 1 + (pool.length % 2)))
}

export function isChange(members: readonly Member[], chosen: readonly Member[]): boolean {
  return chosen.length !== members.length || chosen.some(member => !members.includes(member))
}

export class Membership {
  private readyAt?: number
  private noSplitUntil = -Infinity
  private splittableUntil = -Infinity
  private readonly relieveAt: number

  constructor(
    private readonly parts: Needs<'member' | 'patience' | 'candidacy'>,
    private readonly replica: Replica,
    private readonly leader: Leader<Carried>,
    private readonly preferences = ANY
  ) {
    this.relieveAt = parts.now + SETTLE_MS + parts.random() * MAX_RELIEF_MS
  }

  tick(): void {
    const { now, candidacy } = this.parts
    const { replica } = this
    const { followers } = this.leader
    const { members, splits } = replica.config
    dropLostLearners(replica, this.parts)

    const weight = candidacy.weightOf(replica)
    const fit = members.filter(member => this.isFit(member))
    const { learners } = this.leader
    const isShort = this.votersAmong(fit).length < KEEPERS
    const isSettled = now - this.leader.since >= SETTLE_MS
    const isHeavy = this.isBusy || weight > Math.min(MAX_SET_BYTES, FIRST_SPLIT_BYTES * 2 ** splits)
    const maySplit = !isShort && isSettled && isHeavy && now >= this.noSplitUntil
    // Each recruit is sent all that the shard holds, which would be in vain.
    const wantsSplit = maySplit && (learners.length > 0 || this.canSplit())
    const isSpare = ({ load }: Pick<Volunteer, 'load'>): boolean => load < SPARE_SHARE * weight
    const worst = isShort || now < this.relieveAt ? undefined : this.worstOf(fit, weight)

    const lively = learners.filter(member => this.isFit(member))
    if (isShort) this.fillUp(fit, lively, learners.length)
    else if (wantsSplit) this.recruit(KEEPERS - learners.length, SPLIT_RECRUITS - learners.length, isSpare, false)
    if (worst && followers.size < KEEPERS) this.recruit(1, 1, worst.isBetter, false)

    const ready = lively.filter(member => followers.get(member)?.acked !== undefined)
    this.readyAt = ready.length > 0 ? (this.readyAt ?? now) : undefined
    if (ready.length < learners.length && now - (this.readyAt ?? now) < GATHER_MS) return
    if (isShort) return this.refill(fit, ready)
    // A new or stalled leader has not noticed which members are down, and a shard that got them would have no quorum.
    if (!this.leader.isWhole) return
    // Other shards may have taken the same volunteers since they answered.
    const spare = ready.filter(member => isSpare({ load: this.stateOf(member).load - weight }))
    if (wantsSplit && spare.length >= SPLIT_RECRUITS) return this.split(this.leaderFirst(fit), spare)
    if (ready.length < learners.length) return
    const reliever = ready.find(member => {
      const { load, rank } = this.stateOf(member)
      return worst?.isBetter({ load: load - weight, rank })
    })
    const staying = fit.filter(one => one !== worst?.member)
    if (reliever) return replica.reconfigure([{ members: this.leaderFirst([...staying, reliever]) }])
    if (wantsSplit && spare.length === ready.length && now - (this.readyAt ?? now) < LEARNER_MS) return
    for (const member of learners) followers.delete(member)
  }

  private get isBusy(): boolean {
    return (this.replica.requestsPerSecond ?? 0) > this.preferences.busyPerSecond
  }

  private stateOf(member: Member): Status & { heardAt: number } {
    const { now, candidacy } = this.parts
    const follower = this.leader.followers.get(member)
    const { load, rank } = follower ? (follower.status ?? { load: 0, rank: 1 }) : candidacy
    return { heardAt: follower?.heardAt ?? now, load, rank: this.preferences.rankOf(rank) }
  }

  private isFit(member: Member): boolean {
    const { heardAt, rank } = this.stateOf(member)
    return rank > 0 && this.parts.now - heardAt < DEAD_MS * this.parts.patience
  }

  /** Members come before learners. */
  private votersAmong(pool: readonly Member[]): Member[] {
    const { members } = this.replica.config
    const ordered = this.leaderFirst(pool).sort((a, b) => Number(members.includes(b)) - Number(members.includes(a)))
    return this.preferences.votersAmong(ordered, member => this.stateOf(member).rank, this.isBusy)
  }

  /** A member that lacks a disk or an address, or that serves other shards too, makes way for a better one. */
  private worstOf(fit: readonly Member[], weight: number): Worst | undefined {
    const [{ member, load, rank }] = fit
      .map(one => ({ member: one, ...this.stateOf(one) }))
      .sort((a, b) => a.rank - b.rank || b.load - a.load)
    const relief = this.replica.isInUse && this.parts.now < this.relieveAt + IN_USE_RELIEF_MS ? 0 : load - 1.4 * weight
    const isPoor = fit.some(one => this.stateOf(one).rank > rank) || rank < 3
    if (relief <= 0 && !isPoor) return undefined
    return { member, isBetter: one => one.rank > rank || (one.rank === rank && one.load < relief) }
  }

  private recruit(most: number, least: number, suits: (one: Volunteer) => boolean, isUrgent: boolean): void {
    const { recruits } = this.replica.shards
    const { followers } = this.leader
    if (most <= 0) return
    const isFree = ({ member, isServing }: Volunteer): boolean => !followers.has(member) && (isUrgent || !isServing)
    const suitable = recruits
      .available()
      .filter(one => isFree(one) && suits({ ...one, rank: this.preferences.rankOf(one.rank) }))
    if (suitable.length < most) recruits.call(this.replica, isUrgent)
    for (const volunteer of suitable.length < least ? [] : suitable.slice(0, most)) {
      recruits.engage(volunteer)
      this.leader.addLearner(volunteer.member)
    }
  }

  /** Where there are peers enough, but too few of them may vote, a better one takes the worst learner's place. */
  private fillUp(fit: readonly Member[], lively: readonly Member[], learners: number): void {
    const lack = KEEPERS - fit.length - lively.length
    if (lack > 0) return this.recruit(Math.min(lack, KEEPERS - learners), 1, () => true, true)
    const [worst] = lively.toSorted((a, b) => this.stateOf(a).rank - this.stateOf(b).rank)
    const isReady = (member: Member): boolean => this.leader.followers.get(member)!.acked !== undefined
    if (!lively.every(isReady) || this.votersAmong([...fit, ...lively]).length >= KEEPERS) return
    const best = Math.max(...[...fit, ...lively].map(member => this.stateOf(member).rank))
    if (lack < 0) this.leader.followers.delete(worst)
    else this.recruit(1, 1, ({ rank }) => rank >= best, false)
  }

  private refill(fit: readonly Member[], ready: readonly Member[]): void {
    const { now, candidacy } = this.parts
    const { members } = this.replica.config
    const pool = this.votersAmong([...fit, ...ready])
    const chosen = oddVoters(pool)
    const mayReturn = (member: Member): boolean => {
      const { heardAt, rank } = this.stateOf(member)
      return !fit.includes(member) && rank > 0 && now - heardAt < SHRINK_MS
    }
    const isEarly = chosen.length < members.length && members.some(mayReturn) && !candidacy.isRetiring
    if (chosen.length > 0 && isChange(members, chosen) && !isEarly) this.replica.reconfigure([{ members: chosen }])
  }

  private canSplit(): boolean {
    if (this.parts.now >= this.splittableUntil && this.middle() !== undefined)
      this.splittableUntil = this.parts.now + SPLITTABLE_MS
    return this.parts.now < this.splittableUntil
  }

  /** Where to split. Undefined, and then no split is tried for a while, if one person or asset outweighs the rest. */
  private middle(): number | undefined {
    const { now } = this.parts
    const { low, high } = this.replica.config
    const items = this.replica.items.within({ low, high }).sort(inOrder)
    const total = items.reduce((sum, { weight }) => sum + weight, 0)
    let [middle, offBy, below] = [Math.floor((low + high) / 2), items.length === 0 ? 0 : Infinity, 0]
    for (const [index, { position, weight }] of items.entries()) {
      const isBorder = index > 0 && position > items[index - 1].position
      if (isBorder && Math.abs(below - total / 2) < offBy) [middle, offBy] = [position, Math.abs(below - total / 2)]
      below += weight
    }
    if (offBy <= 0.4 * total && middle > low) return middle
    this.noSplitUntil = now + 60_000
    return undefined
  }

  private split([first, ...old]: readonly Member[], recruits: readonly Member[]): void {
    const middle = this.middle()
    const splits = this.replica.config.splits + 1
    if (middle === undefined) return
    const [a, b, c, d = old[0], e = old[1]] = recruits
    this.replica.reconfigure([
      { high: middle, splits, members: [first, old[0], old[1], a, b] },
      { low: middle, splits, members: [old[2], old[3], c, d, e] }
    ])
  }

  private leaderFirst(members: readonly Member[]): Member[] {
    const { member: self } = this.parts
    const order = (member: Member): number => (member === self ? -9 : -this.stateOf(member).rank)
    return members.toSorted((a, b) => order(a) - order(b))
  }
}
