// Merges each shard's top holders of a counter. Shards answer at different moments, so one may have half of a payment
// that another lacks. Where that could change the list, their logs since those moments give the missing halves.
import {
  MAX_RANKED_WRITES,
  type Asked,
  type Holder,
  type Request,
  type Response
} from '../../messaging/shard-messages.js'
import { backOffMs } from '../../model/back-off.js'
import type { Answer } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_TOP_HOLDERS, MAX_TRANSACTION_KEYS } from '../../model/limits.js'
import type { TopHolder } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import { positionOf, WHOLE_RING } from '../../wire/ring.js'
import type { Deadline, Failure, Served } from '../shards/client.js'
import { checkedCounter } from './arguments.js'
import type { Needs } from './needs.js'
import { byRank, holderOf, isCountOf } from './rankings.js'
import type { Reading } from './records.js'

/** No round begins later than this before the deadline. */
const LAST_ROUND_MS = 5000
const BACK_OFF = { firstMs: 100, maxMs: 800 }
const BUSY = 'Other transactions kept changing the counts faster than they could be read.'

type Ranked = Extract<Response, { kind: 'ranked' }>
/** A count of which this peer has a copy. */
type Seen = Holder & { key: string; position: number; own: Reading }

export class TopHolders {
  private readonly counter: string
  private readonly limit: number
  private readonly endsAt: number
  private view = 0
  private marks?: number[]
  private restarts = 0
  private isOver = false

  constructor(
    private readonly parts: Needs<'ledger' | 'clock'>,
    counter: unknown,
    limit: unknown,
    private readonly done: Answer<TopHolder[]>
  ) {
    if (typeof limit !== 'number' || !Number.isInteger(limit) || limit < 1 || limit > MAX_TOP_HOLDERS)
      throw new Refusal('bad-option', `The limit must be a whole number from 1 to ${MAX_TOP_HOLDERS}.`)
    this.counter = checkedCounter(counter, parts.founder)
    this.limit = limit
    this.endsAt = parts.now + CALL_TIMEOUT_MS - 1000
  }

  read(): void {
    const { random, ledger } = this.parts
    const keys = ledger.copies.records.keys.filter(key => isCountOf(this.counter, key))
    const seen = keys.flatMap(key => {
      const own = ledger.copies.latest(key)
      return own ? { ...holderOf(key, own), key, position: positionOf(key), own } : []
    })
    this.view = Math.floor(random() * 2 ** 28)
    this.marks = undefined
    this.collect(top => {
      const disagrees = ({ person, count, version }: Holder): boolean => {
        const listed = top.find(one => one.person === person)
        return listed ? listed.version < version : count >= this.leastOf(top)
      }
      const value = top.map(({ person, count }) => ({ person, count }))
      this.compare(seen.filter(disagrees).sort(byRank), () => this.answer({ value }))
    })
  }

  abandon(refusal: Refusal): void {
    this.answer({ refusal })
  }

  private get deadline(): Deadline {
    return { endsAt: this.endsAt, isImpatient: true }
  }

  private collect(then: (top: Holder[]) => void): void {
    const { limit } = this
    this.round({ limit }, first => {
      const top = this.topOf(first, [])
      if (first.length === 1) return then(top)
      this.round({}, second => {
        if (second.every(({ peak }) => peak < this.leastOf(top))) return then(top)
        this.round({ withLog: true }, third => {
          const log = third.flatMap(one => one.log)
          const persons = [...new Set(log.flat().map(({ person }) => person))]
          if (persons.length > MAX_RANKED_WRITES) this.restart()
          else this.round({ limit, persons }, last => then(this.topOf(last, log)))
        })
      })
    })
  }

  /** A transaction counts whole if any count is at or beyond the version that it wrote. */
  private topOf(answers: readonly Ranked[], log: Ranked['log']): Holder[] {
    const held = new Map(answers.flatMap(({ holders }) => holders).map(holder => [holder.person, holder]))
    const isCounted = ({ person, version }: Holder): boolean => version <= (held.get(person)?.version ?? 0)
    const nextTorn = (): Ranked['log'][number] | undefined =>
      log.find(writes => writes.some(isCounted) && !writes.every(isCounted))
    for (let torn = nextTorn(); torn; torn = nextTorn())
      for (const write of torn) if (!isCounted(write)) held.set(write.person, write)
    const holders = [...held.values()].filter(({ count }) => count > 0)
    return holders.sort(byRank).slice(0, this.limit)
  }

  /** The lowest count that could get onto the list. */
  private leastOf(top: readonly Holder[]): number {
    return top.length < this.limit ? 1 : top[top.length - 1].count
  }

  /** Begins anew if a shard no longer knows its first answer, as after an election. */
  private round(asked: Partial<Asked<'rank'>>, then: (answers: Ranked[]) => void): void {
    const { counter, view } = this
    const answers: Ranked[] = []
    const take = (outcome: Served | Failure): boolean => {
      if (typeof outcome !== 'string' && outcome.response.kind === 'ranked') answers.push(outcome.response)
      else this.fail(outcome)
      return !this.isOver
    }
    const request = { kind: 'rank', counter, view, limit: 0, withLog: false, persons: [], ...asked } as const
    this.parts.ledger.shards.shardClient.askAll(WHOLE_RING, request, this.deadline, take, () => {
      const marks = (this.marks ??= answers.map(({ mark }) => mark))
      if (!answers.every(({ mark }) => marks.includes(mark))) this.restart()
      else if (!this.isOver) then(answers)
    })
  }

  /** A shard that was put back from a backup may lack commits that this peer has seen. It is shown them. */
  private compare(seen: readonly Seen[], then: () => void): void {
    const { shards, copies } = this.parts.ledger
    const ahead: Seen[] = []
    const take = (some: Seen[], outcome: Served | Failure): void => {
      if (typeof outcome === 'string' || outcome.response.kind !== 'values') return this.fail(outcome)
      const { records } = outcome.response
      ahead.push(...some.filter(own => records.some(({ key, version }) => key === own.key && version < own.version)))
    }
    const show = (): void => {
      const next = ahead.pop()
      if (next) copies.show(next.key, next.own.certificate!, show, this.deadline)
      else this.restart()
    }
    const request = (some: Seen[]): Request => ({ kind: 'read', keys: some.map(({ key }) => key), isStrict: true })
    const done = (): void => (ahead.length > 0 ? show() : then())
    shards.shardClient.askEach(seen.slice(0, MAX_TRANSACTION_KEYS), request, this.deadline, take, done)
  }

  private restart(): void {
    const { now, random, clock } = this.parts
    const delayMs = random() * backOffMs(BACK_OFF, this.restarts++)
    if (now + delayMs > this.endsAt - LAST_ROUND_MS) this.abandon(new Refusal('conflict', BUSY))
    else if (!this.isOver) clock.later(delayMs, () => this.read())
  }

  private fail(outcome: Served | Failure): void {
    this.abandon(this.parts.ledger.status.refusal(typeof outcome === 'string' ? outcome : 'no-quorum'))
  }

  private answer(outcome: Parameters<Answer<TopHolder[]>>[0]): void {
    if (this.isOver) return
    this.isOver = true
    this.done(outcome)
  }
}
