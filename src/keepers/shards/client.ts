// Brings a request to whoever leads the set for a position, however often that changes meanwhile.
import type { Core } from '../../world/core.js'
import { groupBy } from '../../model/lists.js'
import type { Charter, Member } from '../../wire/configurations.js'
import type { PauseReason } from '../../model/objects.js'
import { majorityOf } from '../raft/types.js'
import type { Shards } from './shards.js'
import { hasEndedAmong, spokeOf, type KnownSet } from './directory.js'
import type { Request, Response, Said } from '../../messaging/keeper-messages.js'
import { covers } from '../../wire/ring.js'

/** A dial and a round trip, or a set's own round of signatures behind one. */
const PATIENCE_MS = 1500
const MAX_PATIENCE_MS = 3000
/** Redirections that are followed at once. An election takes longer than they do. */
const QUICK_TRIES = 4
/** Members of a set that has ended know what followed it. */
const SUPERSEDED_TRIES = 3
/** An impatient errand asks all members this often, and fails when no majority of them has replied for this long. */
const ROLL_CALL_MS = 1000
const NO_QUORUM_MS = 2600

export interface Served {
  readonly response: Response
  readonly charter: Charter
  readonly leader: Member
}

export type Failure = Exclude<PauseReason, 'handover'>

/** An errand that `isImpatient` does not wait until `endsAt` for a set that has no quorum. */
export interface Deadline {
  readonly endsAt: number
  readonly isImpatient?: boolean
}

interface Errand extends Deadline {
  readonly position: number
  readonly request: Request
  readonly answer: (outcome: Served | Failure) => void
  /** Its start, later by the time for which this peer itself has stalled. */
  waitsFrom: number
  target: KnownSet | undefined
  /** The leader that it was last sent to. */
  sentTo: Member | undefined
  sentAt: number
  /** Its set has failed, and another errand is finding out whether that is over. */
  isParked: boolean
  retryAt: number
  misses: number
  quickTries: number
  /** Sets that it was sent to. */
  readonly tried: Set<KnownSet>
}

export class Errands {
  private readonly open = new Map<number, Errand>()
  /** A reply to an earlier start of this peer must not fit. */
  private serial: number | undefined = undefined

  constructor(
    private readonly core: Core,
    private readonly shards: Shards
  ) {}

  get count(): number {
    return this.open.size
  }

  /** `answer` is called once, and never before this returns. */
  ask(position: number, request: Request, deadline: Deadline, answer: Errand['answer']): void {
    const errand: Errand = {
      position,
      request,
      ...deadline,
      answer,
      waitsFrom: this.core.now,
      target: undefined,
      sentTo: undefined,
      sentAt: 0,
      isParked: false,
      retryAt: 0,
      misses: 0,
      quickTries: 0,
      tried: new Set()
    }
    this.serial = ((this.serial ?? Math.floor(this.core.random() * 2 ** 20)) + 1) % 2 ** 28
    this.open.set(this.serial, errand)
    this.send(this.serial, errand)
  }

  /** Asks each set that holds some of the things. `each` hears once of every thing, and `done` follows the last. */
  askEach<T extends { readonly position: number }>(
    things: readonly T[],
    requestFor: (some: T[]) => Request,
    deadline: Deadline,
    each: (some: T[], outcome: Served | Failure) => void,
    done: () => void
  ): void {
    const { directory } = this.shards
    let left = things.length
    const dispatch = (rest: readonly T[]): void => {
      const byPosition = [...groupBy(rest, ({ position }) => position)]
      for (const group of groupBy(byPosition, ([at]) => directory.covering(at).at(0) ?? spokeOf(at)).values()) {
        const some = group.flatMap(([, same]) => same)
        this.ask(some[0].position, requestFor(some), deadline, outcome => {
          const isAnswered = ({ position }: T): boolean =>
            typeof outcome === 'string' || covers(outcome.charter, position)
          const answered = some.filter(isAnswered)
          each(answered, outcome)
          dispatch(some.filter(thing => !isAnswered(thing)))
          if ((left -= answered.length) === 0) done()
        })
      }
    }
    if (left === 0) done()
    else dispatch(things)
  }

  onReply(from: Member, { serial, listing, charter: id, response }: Said<'reply'>): void {
    const { now } = this.core
    const { directory, rules } = this.shards
    const errand = this.open.get(serial)
    if (!errand) return
    const { target, position } = errand
    if (response.kind === 'elsewhere' || response.kind === 'held')
      for (const known of errand.tried) if (known.charter.members.includes(from)) known.repliedAt.set(from, now)
    if (response.kind === 'held') return
    if (response.kind === 'elsewhere') {
      if (!target?.charter.members.includes(from)) return
      if (target.leader === from) target.leader = undefined
      for (const one of response.listings) directory.learn(one)
      // A member that names no leader of this set has left it, or is waiting for an election.
      if (response.listings.some(({ charter, leader }) => charter.id === target.charter.id && leader))
        target.ledAt = now
      else target.failedAt ??= now
      return this.redirect(serial, errand)
    }
    const known = listing ? directory.learn(listing) : directory.get(id ?? '')
    if (!known?.charter.members.includes(from) || !covers(known.charter, position)) return
    // One member cannot put a set of its own in the place of the one that was asked.
    if (!errand.tried.has(known) && this.candidates(errand)[0] !== known) {
      Object.assign(known, { leader: from, failedAt: undefined })
      return this.redirect(serial, errand)
    }
    rules.answered?.(known.charter)
    known.answeredAt = now
    const hadFailed = known.failedAt !== undefined
    directory.served(known, from)
    this.open.delete(serial)
    if (hadFailed) this.resume()
    if (response.kind === 'stopped') rules.failed?.(position, response.why)
    else rules.served?.(known.charter)
    errand.answer(response.kind === 'stopped' ? response.why : { response, charter: known.charter, leader: from })
  }

  /** The directory has news. */
  reconsider(): void {
    for (const [serial, errand] of this.open) this.redirect(serial, errand)
  }

  /** `stalledMs`: by how much this tick is late. */
  tick(stalledMs: number): void {
    const { now } = this.core
    this.resume()
    // The one that has waited longest is the next to try a failed set.
    for (const [serial, errand] of [...this.open].sort(([, a], [, b]) => a.sentAt - b.sentAt)) {
      if (!this.open.has(serial)) continue
      errand.waitsFrom = Math.min(now, errand.waitsFrom + stalledMs)
      if (now >= errand.endsAt || (errand.isImpatient && this.lacksQuorum(errand))) {
        this.open.delete(serial)
        if (errand.isImpatient) this.shards.rules.failed?.(errand.position, 'no-quorum')
        errand.answer('no-quorum')
      } else if (now >= errand.retryAt) {
        const { target } = errand
        // A leader may hold a request for a while, and then its members speak for it.
        const isSilent = target && now - target.servedAt > PATIENCE_MS && now - target.ledAt > MAX_PATIENCE_MS
        if (target && ++errand.misses > 1 && isSilent) target.failedAt ??= now
        this.shards.rules.unanswered?.(errand.position)
        errand.quickTries = 0
        this.send(serial, errand, true)
      }
    }
  }

  /** Those that are open now. */
  failAll(): void {
    const open = [...this.open.values()]
    this.open.clear()
    for (const { answer } of open) answer('no-quorum')
  }

  /** An answer may start another errand, which must end too. */
  abandon(): void {
    while (this.open.size > 0) this.failAll()
  }

  /** A majority that replies, though it names no leader, is about to elect one, unless a later set has taken its place. */
  private lacksQuorum(errand: Errand): boolean {
    const since = this.core.now - NO_QUORUM_MS
    if (errand.waitsFrom > since || this.shards.rules.isComing?.()) return false
    const candidates = this.candidates(errand)
    const isElecting = ({ charter, repliedAt }: KnownSet): boolean =>
      [...repliedAt.values()].filter(at => at > since).length >= majorityOf(charter) &&
      !candidates.some(({ charter: { era, number } }) => era === charter.era && number > charter.number)
    return !candidates.some(known => known.answeredAt > since || isElecting(known))
  }

  private resume(): void {
    for (const [serial, errand] of this.open)
      if (errand.isParked && isSound(this.candidates(errand).at(0))) this.send(serial, errand)
  }

  private redirect(serial: number, errand: Errand): void {
    const best = this.candidates(errand).at(0)
    if (!best) return this.shards.directory.lookUp(errand.position)
    if (best.failedAt !== undefined || errand.quickTries >= QUICK_TRIES) return
    if (best === errand.target && (!best.leader || best.leader === errand.sentTo)) return
    errand.quickTries++
    this.send(serial, errand)
  }

  private candidates({ position }: Errand): KnownSet[] {
    return this.shards.directory.covering(position)
  }

  private send(serial: number, errand: Errand, isRepeat = false): void {
    const { now, keepers } = this.core
    const { position, request } = errand
    const candidates = this.candidates(errand)
    const hasEnded = hasEndedAmong(candidates)
    // Among sets that have all failed, each gets its turn: short-lived ones rank above the one that they stood in for.
    const target = isSound(candidates[0])
      ? candidates[0]
      : candidates
          .filter((known, rank) => rank < (errand.isImpatient ? 1 : SUPERSEDED_TRIES) || !hasEnded(known))
          .sort((a, b) => Math.max(a.triedAt, -1) - Math.max(b.triedAt, -1))
          .at(0)
    if (target !== errand.target) errand.misses = 0
    errand.target = target
    const patienceMs = errand.isImpatient ? ROLL_CALL_MS : keepers.patience * PATIENCE_MS
    // Repeats of every request would keep a set that is merely overloaded from ever catching up.
    errand.isParked = isRepeat && !!target && !isSound(target) && now - target.probedAt < patienceMs
    if (errand.isParked) return void (errand.retryAt = target!.probedAt + patienceMs)
    errand.sentTo = target?.leader
    errand.sentAt = now
    errand.retryAt = now + patienceMs * (errand.isImpatient ? 1 : Math.min(2, 1.25 ** errand.misses))
    if (isRepeat || !isSound(target)) this.shards.directory.lookUp(position, target !== undefined)
    if (!target) return
    target.triedAt = now
    if (isRepeat) target.probedAt = now
    errand.tried.add(target)
    const { charter, leader } = target
    const isLed = (!isRepeat && target.failedAt === undefined) || now - target.answeredAt < patienceMs
    for (const member of leader && isLed ? [leader] : charter.members)
      this.shards.send(member, { kind: 'ask', serial, position, known: charter.id, isRepeat, request })
  }
}

function isSound(known: KnownSet | undefined): boolean {
  return !!known && !known.isSuperseded && known.failedAt === undefined
}
