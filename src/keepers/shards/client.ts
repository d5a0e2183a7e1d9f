// Brings a request to whoever leads the shard for a position, however often that changes meanwhile.
import type { Request, Response, ShardSaid } from '../../messaging/shard-messages.js'
import { backOffMs } from '../../model/back-off.js'
import type { PauseReason } from '../../model/objects.js'
import type { Configuration, Member } from '../../wire/configurations.js'
import { covers, type Range } from '../../wire/ring.js'
import { majorityOf } from '../raft/types.js'
import { hasEndedAmong, type KnownShard } from './directory.js'
import type { Needs } from './needs.js'
import type { Shards } from './shards.js'

/** Enough for a dial and a round trip, or for a round trip and the shard's own round of signatures. */
const PATIENCE_MS = 1500
const MAX_PATIENCE_MS = 3000
/** Redirections that are followed at once. An election takes longer than they do. */
const QUICK_TRIES = 4
/** Members of a shard that has ended know what followed it. */
const SUPERSEDED_TRIES = 3
/** An impatient request asks all members this often, and fails when no majority of them has replied for this long. */
const ROLL_CALL_MS = 1000
const NO_QUORUM_MS = 2600

export interface Served<R = Response> {
  readonly response: R
  readonly config: Configuration
  readonly leader: Member
}

export type Failure = Exclude<PauseReason, 'handover'>

/** A request that `isImpatient` does not wait until `endsAt` for a shard that has no quorum. */
export interface Deadline {
  readonly endsAt: number
  readonly isImpatient?: boolean
}

class Call {
  target?: KnownShard
  /** The leader that it was last sent to. */
  sentTo?: Member
  sentAt = 0
  /** Its shard has failed, and another request is finding out whether that is over. */
  isParked = false
  retryAt = 0
  misses = 0
  quickTries = 0
  readonly tried = new Set<KnownShard>()

  constructor(
    readonly position: number,
    readonly request: Request,
    readonly deadline: Deadline,
    readonly answer: (outcome: Served | Failure) => void,
    /** Its start, later by the time for which this peer itself has stalled. */
    public waitsFrom: number
  ) {}
}

export class ShardClient {
  private readonly open = new Map<number, Call>()
  /** A reply to an earlier start of this peer must not fit. */
  private serial?: number

  constructor(
    private readonly parts: Needs<'patience'>,
    private readonly shards: Shards
  ) {}

  get count(): number {
    return this.open.size
  }

  /** `answer` is called once, and never before this returns. */
  ask(position: number, request: Request, deadline: Deadline, answer: Call['answer']): void {
    const call = new Call(position, request, deadline, answer, this.parts.now)
    this.serial = ((this.serial ?? Math.floor(this.parts.random() * 2 ** 20)) + 1) % 2 ** 28
    this.open.set(this.serial, call)
    this.send(this.serial, call)
  }

  /** For a request that one kind of response satisfies. `answer` gets undefined for any other outcome. */
  askFor<Kind extends Response['kind']>(
    kind: Kind,
    position: number,
    request: Request,
    deadline: Deadline,
    answer: (served?: Served<Extract<Response, { kind: Kind }>>) => void
  ): void {
    this.ask(position, request, deadline, outcome =>
      answer(typeof outcome !== 'string' && outcome.response.kind === kind ? (outcome as never) : undefined)
    )
  }

  /** Asks each shard that holds some of the things. `each` hears once of every thing, and `done` follows the last. */
  askEach<T extends { readonly position: number }>(
    things: readonly T[],
    requestFor: (some: T[]) => Request,
    deadline: Deadline,
    each: (some: T[], outcome: Served | Failure) => void,
    done: () => void
  ): void {
    let left = things.length
    const dispatch = (rest: readonly T[]): void => {
      for (const some of this.shards.directory.group(rest)) {
        this.ask(some[0].position, requestFor(some), deadline, outcome => {
          const isAnswered = ({ position }: T): boolean =>
            typeof outcome === 'string' || covers(outcome.config, position)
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

  /** Asks every shard of a range once, for as long as `each` returns true. Each answer halves what is left. */
  askAll(
    range: Range,
    request: Request,
    deadline: Deadline,
    each: (outcome: Served | Failure) => boolean,
    done: () => void
  ): void {
    let open = 0
    const ask = ({ low, high }: Range): void => {
      if (low >= high) return
      open++
      this.ask(Math.floor((low + high) / 2), request, deadline, outcome => {
        if (each(outcome) && typeof outcome !== 'string') {
          ask({ low, high: outcome.config.low })
          ask({ low: outcome.config.high, high })
        }
        if (--open === 0) done()
      })
    }
    ask(range)
  }

  onReply(from: Member, { serial, listing, config: id, response }: ShardSaid<'reply'>): void {
    const { now } = this.parts
    const { directory, rules } = this.shards
    const call = this.open.get(serial)
    if (!call) return
    const { target, position } = call
    if (response.kind === 'elsewhere' || response.kind === 'held')
      for (const known of call.tried) if (known.config.members.includes(from)) known.repliedAt.set(from, now)
    if (response.kind === 'held') return
    if (response.kind === 'elsewhere') {
      if (!target?.config.members.includes(from)) return
      if (target.leader === from) target.leader = undefined
      for (const one of response.listings) directory.learn(one)
      // A member that names no leader of this shard has left it, or is waiting for an election.
      if (response.listings.some(({ config, leader }) => config.id === target.config.id && leader)) target.ledAt = now
      else target.failedAt ??= now
      return this.redirect(serial, call)
    }
    const known = listing ? directory.learn(listing) : directory.get(id ?? '')
    if (!known?.config.members.includes(from) || !covers(known.config, position)) return
    // One member cannot put a shard of its own in the place of the one that was asked.
    if (!call.tried.has(known) && directory.best(position) !== known) {
      Object.assign(known, { leader: from, failedAt: undefined })
      return this.redirect(serial, call)
    }
    rules.answered?.(known.config)
    known.answeredAt = now
    const hadFailed = known.failedAt !== undefined
    directory.served(known, from)
    this.open.delete(serial)
    if (hadFailed) this.resume()
    if (response.kind === 'stopped') rules.failed?.(position, response.why)
    else rules.served?.(known.config)
    call.answer(response.kind === 'stopped' ? response.why : { response, config: known.config, leader: from })
  }

  /** The directory has news. */
  reconsider(): void {
    for (const [serial, call] of this.open) this.redirect(serial, call)
  }

  /** `stalledMs`: by how much this tick is late. */
  tick(stalledMs: number): void {
    const { now } = this.parts
    this.resume()
    // The one that has waited longest is the next to try a failed shard.
    for (const [serial, call] of [...this.open].sort(([, a], [, b]) => a.sentAt - b.sentAt)) {
      if (!this.open.has(serial)) continue
      call.waitsFrom = Math.min(now, call.waitsFrom + stalledMs)
      const { endsAt, isImpatient } = call.deadline
      if (now >= endsAt || (isImpatient && this.lacksQuorum(call))) {
        this.open.delete(serial)
        if (isImpatient) this.shards.rules.failed?.(call.position, 'no-quorum')
        call.answer('no-quorum')
      } else if (now >= call.retryAt) {
        const { target } = call
        // A leader may hold a request for a while, and then its members speak for it.
        const isSilent = target && now - target.servedAt > PATIENCE_MS && now - target.ledAt > MAX_PATIENCE_MS
        if (target && ++call.misses > 1 && isSilent) target.failedAt ??= now
        this.shards.rules.unanswered?.(call.position)
        call.quickTries = 0
        this.send(serial, call, true)
      }
    }
  }

  /** Those that are open now. */
  failAll(): void {
    const open = [...this.open.values()]
    this.open.clear()
    for (const { answer } of open) answer('no-quorum')
  }

  /** An answer may start another request, which must end too. */
  abandon(): void {
    while (this.open.size > 0) this.failAll()
  }

  /** A majority that replies, though it names no leader, is about to elect one, unless a later shard has taken its place. */
  private lacksQuorum(call: Call): boolean {
    const since = this.parts.now - NO_QUORUM_MS
    if (call.waitsFrom > since || this.shards.rules.isComing?.()) return false
    const candidates = this.shards.directory.covering(call.position)
    const isElecting = ({ config, repliedAt }: KnownShard): boolean =>
      [...repliedAt.values()].filter(at => at > since).length >= majorityOf(config) &&
      !candidates.some(({ config: { era, number } }) => era === config.era && number > config.number)
    return !candidates.some(known => known.answeredAt > since || isElecting(known))
  }

  private resume(): void {
    for (const [serial, call] of this.open)
      if (call.isParked && isSound(this.shards.directory.best(call.position))) this.send(serial, call)
  }

  private redirect(serial: number, call: Call): void {
    const best = this.shards.directory.best(call.position)
    if (!best) return this.shards.directory.lookUp(call.position)
    if (best.failedAt !== undefined || call.quickTries >= QUICK_TRIES) return
    if (best === call.target && (!best.leader || best.leader === call.sentTo)) return
    call.quickTries++
    this.send(serial, call)
  }

  private send(serial: number, call: Call, isRepeat = false): void {
    const { now } = this.parts
    const { position, request } = call
    const { isImpatient } = call.deadline
    const candidates = this.shards.directory.covering(call.position)
    const hasEnded = hasEndedAmong(candidates)
    // Among shards that have all failed, each gets its turn: short-lived ones rank above the one that they stood in for.
    const target = isSound(candidates[0])
      ? candidates[0]
      : candidates
          .filter((known, rank) => rank < (isImpatient ? 1 : SUPERSEDED_TRIES) || !hasEnded(known))
          .sort((a, b) => Math.max(a.triedAt, -1) - Math.max(b.triedAt, -1))
          .at(0)
    if (target !== call.target) call.misses = 0
    call.target = target
    const patienceMs = isImpatient ? ROLL_CALL_MS : this.parts.patience * PATIENCE_MS
    // Repeats of every request would keep a shard that is merely overloaded from ever catching up.
    call.isParked = isRepeat && !!target && !isSound(target) && now - target.probedAt < patienceMs
    if (call.isParked) return void (call.retryAt = target!.probedAt + patienceMs)
    call.sentTo = target?.leader
    call.sentAt = now
    call.retryAt =
      now + backOffMs({ firstMs: patienceMs, maxMs: 2 * patienceMs, factor: 1.25 }, isImpatient ? 0 : call.misses)
    if (isRepeat || !isSound(target)) this.shards.directory.lookUp(position, target !== undefined)
    if (!target) return
    target.triedAt = now
    if (isRepeat) target.probedAt = now
    call.tried.add(target)
    const { config, leader } = target
    const isLed = (!isRepeat && target.failedAt === undefined) || now - target.answeredAt < patienceMs
    for (const member of leader && isLed ? [leader] : config.members)
      this.shards.send(member, { kind: 'ask', serial, position, known: config.id, isRepeat, request })
  }
}

function isSound(known: KnownShard | undefined): boolean {
  return !!known && !known.isSuperseded && known.failedAt === undefined
}
