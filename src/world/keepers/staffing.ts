// A leader keeps its set at full strength, spreads the load, and splits the set when it has grown.
import type { Core } from '../core.js'
import { KEEPERS } from '../limits.js'
import { charterOf, type Member, type Terms } from './charters.js'
import { inOrder } from './items.js'
import type { Follower, Leader } from './leader.js'
import type { Volunteer } from './volunteering.js'

const DEAD_MS = 3500
/** A learner that has answered is busy with what it is sent, and to begin again with another would cost as much. */
const LEARNER_MS = 20_000
/** Before a set shrinks: its members may be back, and a smaller set loses its majority sooner. */
const SHRINK_MS = 15_000
/** For more learners to catch up, so that one succession takes them all. */
const GATHER_MS = 2500
/** A set splits at this weight, doubled for each split before: so the sets grow in number as they do in size. */
const FIRST_SPLIT_BYTES = 32_000
const MAX_SET_BYTES = 8_000_000
const BUSY_PER_SECOND = 200
const RATE_MS = 4000
/** Fewer newcomers would leave most members with both halves. */
const SPLIT_RECRUITS = 3
/** Of a set's weight: a volunteer that stores more would be no better off than its members. */
const SPARE_SHARE = 0.45
/** For a set that dissolves to finish its transactions. It may not manage, once everyone turns to its rival. */
const DRAIN_MS = 20_000
const SETTLE_MS = 2000
/** Two sets that share a member must not both replace it with the same volunteer, again and again. */
const MAX_RELIEF_MS = 20_000
/** A change of members holds up the requests under way, so a set in use spreads its load only this seldom. */
const IN_USE_PER_SECOND = 20
const IN_USE_RELIEF_MS = 300_000

export class Staffing {
  private requests = 0
  private countedAt: number
  /** Undefined until they have been counted once. */
  private perSecond: number | undefined = undefined
  private readyAt: number | undefined = undefined
  private noSplitUntil = -Infinity
  private partableUntil = -Infinity
  private dissolveAt: number | undefined = undefined
  private readonly relieveAt: number

  constructor(
    private readonly core: Core,
    private readonly leader: Leader
  ) {
    this.countedAt = core.now
    this.relieveAt = core.now + SETTLE_MS + core.random() * MAX_RELIEF_MS
  }

  get takesNewCases(): boolean {
    return this.dissolveAt === undefined
  }

  /** A new set counts as in use until its requests have been counted. */
  get isInUse(): boolean {
    return (this.perSecond ?? Infinity) > IN_USE_PER_SECOND
  }

  noteRequest(): void {
    this.requests++
  }

  dissolve(): void {
    this.dissolveAt ??= this.core.now + DRAIN_MS
  }

  tick(): void {
    const { now, keepers } = this.core
    const { seat, followers } = this.leader
    const { members, splits } = seat.charter
    if (now - this.countedAt >= RATE_MS) {
      this.perSecond = (1000 * this.requests) / (now - this.countedAt)
      ;[this.requests, this.countedAt] = [0, now]
    }
    if (!this.leader.hasLease) return
    const isDrained = !seat.isOpen || seat.docket.cases.size === 0
    if (this.dissolveAt !== undefined && (isDrained || now >= this.dissolveAt)) return this.succeed([])
    for (const [member, follower] of followers) {
      const isLearning = follower.hasAnswered && follower.rank > 0 && now - follower.heardAt < LEARNER_MS
      if (!members.includes(member) && !this.isFit(follower) && !isLearning) followers.delete(member)
    }

    const weight = keepers.volunteering.weightOf(seat)
    const fit = members.filter(member => this.isFit(this.stateOf(member)))
    const learners = [...followers.keys()].filter(member => !members.includes(member))
    const isShort = fit.length < KEEPERS
    const isSettled = now - this.leader.since >= SETTLE_MS
    const isBusy = (this.perSecond ?? 0) > BUSY_PER_SECOND
    const isHeavy = isBusy || weight > Math.min(MAX_SET_BYTES, FIRST_SPLIT_BYTES * 2 ** splits)
    const maySplit = !isShort && isSettled && isHeavy && now >= this.noSplitUntil
    // Each recruit is sent all that the set holds, which would be in vain.
    const wantsSplit = maySplit && (learners.length > 0 || this.mayPart())
    const isSpare = ({ load }: Pick<Volunteer, 'load'>): boolean => load < SPARE_SHARE * weight
    const worst = isShort || now < this.relieveAt ? undefined : this.worstOf(fit, weight)

    const lively = learners.filter(member => this.isFit(followers.get(member)!))
    if (isShort)
      this.recruit(Math.min(KEEPERS - fit.length - lively.length, KEEPERS - learners.length), 1, () => true, true)
    else if (wantsSplit) this.recruit(KEEPERS - learners.length, SPLIT_RECRUITS - learners.length, isSpare, false)
    if (worst && followers.size < KEEPERS) this.recruit(1, 1, worst.isBetter, false)

    const ready = lively.filter(member => followers.get(member)!.acked !== undefined)
    this.readyAt = ready.length > 0 ? (this.readyAt ?? now) : undefined
    if (ready.length < learners.length && now - (this.readyAt ?? now) < GATHER_MS) return
    if (isShort) return this.refill(fit, ready)
    // A new or stalled leader takes the dead for fit, and a half that is given them has no majority.
    if (!this.leader.isWhole) return
    // Other sets may have taken the same volunteers since they answered.
    const spare = ready.filter(member => isSpare({ load: followers.get(member)!.load - weight }))
    if (wantsSplit && spare.length >= SPLIT_RECRUITS) return this.split(this.leaderFirst(fit), spare)
    if (ready.length < learners.length) return
    const reliever = ready.find(member => {
      const { load, rank } = followers.get(member)!
      return worst?.isBetter({ load: load - weight, rank })
    })
    if (reliever)
      return this.succeed([{ members: this.leaderFirst([...fit.filter(one => one !== worst!.member), reliever]) }])
    if (wantsSplit && spare.length === ready.length && now - (this.readyAt ?? now) < LEARNER_MS) return
    for (const member of learners) followers.delete(member)
  }

  private stateOf(member: Member): Pick<Follower, 'heardAt' | 'load' | 'rank'> {
    const { now, keepers } = this.core
    const { load, rank } = keepers.volunteering
    return this.leader.followers.get(member) ?? { heardAt: now, load, rank }
  }

  private isFit({ heardAt, rank }: Pick<Follower, 'heardAt' | 'rank'>): boolean {
    return rank > 0 && this.core.now - heardAt < DEAD_MS * this.core.keepers.patience
  }

  /** A member that lacks a disk or an address, or that sits in other sets too, makes way for a better one. */
  private worstOf(
    fit: readonly Member[],
    weight: number
  ): { member: Member; isBetter: (one: Pick<Volunteer, 'load' | 'rank'>) => boolean } | undefined {
    const [{ member, load, rank }] = fit
      .map(one => ({ member: one, ...this.stateOf(one) }))
      .sort((a, b) => a.rank - b.rank || b.load - a.load)
    const relief = this.isInUse && this.core.now < this.relieveAt + IN_USE_RELIEF_MS ? 0 : load - 1.4 * weight
    const isPoor = fit.some(one => this.stateOf(one).rank > rank) || rank < 3
    if (relief <= 0 && !isPoor) return undefined
    return { member, isBetter: one => one.rank > rank || (one.rank === rank && one.load < relief) }
  }

  private recruit(most: number, least: number, suits: (one: Volunteer) => boolean, isUrgent: boolean): void {
    const { volunteering } = this.core.keepers
    const { followers, stocking, seat } = this.leader
    if (most <= 0) return
    const isFree = ({ member, isServing }: Volunteer): boolean => !followers.has(member) && (isUrgent || !isServing)
    const suitable = volunteering.available().filter(one => isFree(one) && suits(one))
    if (suitable.length < most) volunteering.call(seat, isUrgent)
    for (const volunteer of suitable.length < least ? [] : suitable.slice(0, most)) {
      volunteering.engage(volunteer)
      this.leader.enlist(volunteer.member)
      stocking.invite(volunteer.member)
    }
  }

  /** An even number would survive no more failures than one fewer does, so the odd one out stays a learner. */
  private refill(fit: readonly Member[], ready: readonly Member[]): void {
    const { now, keepers } = this.core
    const { members } = this.leader.seat.charter
    const pool = [...this.leaderFirst(fit), ...ready].slice(0, KEEPERS)
    const chosen = pool.slice(0, pool.length - 1 + (pool.length % 2))
    const isSame = chosen.length === members.length && chosen.every(member => members.includes(member))
    const mayReturn = (member: Member): boolean => {
      const { heardAt, rank } = this.stateOf(member)
      return !fit.includes(member) && rank > 0 && now - heardAt < SHRINK_MS
    }
    const isEarly = chosen.length < members.length && members.some(mayReturn) && !keepers.volunteering.isRetiring
    if (chosen.length > 0 && !isSame && !isEarly) this.succeed([{ members: chosen }])
  }

  private mayPart(): boolean {
    if (this.core.now >= this.partableUntil && this.middle() !== undefined) this.partableUntil = this.core.now + RATE_MS
    return this.core.now < this.partableUntil
  }

  /** Where to split. Undefined, and then no split is tried for a while, if one person or asset outweighs the rest. */
  private middle(): number | undefined {
    const { now, keepers } = this.core
    const { low, high } = this.leader.seat.charter
    const items = keepers.items.within({ low, high }).sort(inOrder)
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
    const [{ splits }, middle] = [this.leader.seat.charter, this.middle()]
    if (middle === undefined) return
    const [a, b, c, d = old[0], e = old[1]] = recruits
    this.succeed([
      { high: middle, splits: splits + 1, members: [first, old[0], old[1], a, b] },
      { low: middle, splits: splits + 1, members: [old[2], old[3], c, d, e] }
    ])
  }

  private leaderFirst(members: readonly Member[]): Member[] {
    const { member: self } = this.core.keepers
    const order = (member: Member): number => (member === self ? -9 : -this.stateOf(member).rank)
    return members.toSorted((a, b) => order(a) - order(b))
  }

  private succeed(changes: ReadonlyArray<Partial<Terms>>): void {
    const { charter } = this.leader.seat
    const successors = changes.map(change =>
      charterOf({ ...charter, parent: charter.id, number: charter.number + 1, ...change })
    )
    this.leader.propose({ kind: 'succeed', successors })
  }
}
