// A leader's answers about a counter: its holders as they stood when it was first asked, and its transactions since.
import { KeyedBuckets } from '../../../overlay/index.js'
import { MAX_RANKED_WRITES, type Asked, type Holder, type Response } from '../../messaging/shard-messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { Configuration, Member } from '../../wire/configurations.js'
import { countKey, holderIn, valueOf } from '../../wire/ledger-values.js'
import { covers, RING } from '../../wire/ring.js'
import type { LockTable } from './lock-table.js'
import type { Needs } from './needs.js'
import type { Records } from './records.js'

const MAX_RANKINGS = 256
const LIFE_MS = 10_000
/** For one asker, since a scan goes over the whole shard. Further ones wait. */
const SCANS = { burst: 50, perSecond: 10 }

interface Ranking {
  readonly counter: string
  readonly at: number
  /** Tells it from another that was begun for the same view. */
  readonly mark: number
  /** These had locked a count when it was begun, and may have been committed by then. So they count as earlier. */
  readonly earlier: ReadonlySet<string>
  /** What each later transaction wrote to the counter, in any shard. */
  readonly log: Holder[][]
  writes: number
  /** By key, the counts that those have overwritten here. */
  readonly former: Map<string, Holder>
  /** The highest count that they have written or overwritten here. */
  peak: number
}

export function byRank(a: Holder, b: Holder): number {
  return b.count - a.count || (a.person < b.person ? -1 : 1)
}

export function holderOf(key: string, { version, value }: { version: number; value: string }): Holder {
  return { person: holderIn(key), count: valueOf('count', value) ?? 0, version }
}

export function isCountOf(counter: string, key: string): boolean {
  return key.endsWith(counter) && key === countKey(holderIn(key), counter)
}

/** For one term of one leader. */
export class Rankings {
  private readonly open = new BoundedMap<string, Ranking>(MAX_RANKINGS)
  private readonly scans = new KeyedBuckets<Member>(SCANS)
  /** The transactions that held locks when a request came. Later ones are not waited for. */
  private readonly awaited = new WeakMap<Asked<'rank'>, string[]>()

  constructor(
    private readonly parts: Needs,
    private readonly config: Configuration,
    private readonly records: Records,
    private readonly lockTable: LockTable
  ) {}

  /** Undefined if the request must wait. */
  answer(from: Member, request: Asked<'rank'>): Response | undefined {
    const { config, lockTable } = this
    const { counter, limit, view, withLog } = request
    const name = `${from} ${view}`
    if (!this.open.has(name)) this.awaited.delete(request)
    const awaited = this.awaited.get(request) ?? this.lockersOf(counter)
    const ranking = this.open.ensure(name, () => this.begin(counter, awaited))
    this.awaited.set(request, awaited)
    const locked = awaited.flatMap(id => lockTable.open.get(id) ?? []).filter(({ record }) => record.state === 'locked')
    if (locked.some(({ isStuck }) => isStuck)) return { kind: 'stopped', why: 'no-quorum' }
    if (locked.length > 0 || (limit > 0 && !this.scans.take(this.parts.now, from))) return undefined
    // The only shard is not asked again.
    if (config.high - config.low === RING) this.open.delete(name)
    const { mark, peak, log } = ranking
    return {
      kind: 'ranked',
      mark,
      peak,
      holders: limit > 0 ? this.scan(ranking, request) : [],
      log: withLog ? [...log] : []
    }
  }

  sweep(): void {
    this.open.evictWhile(({ at }) => this.parts.now - at > LIFE_MS)
  }

  /** After a transaction has been applied. */
  committed(id: string): void {
    const lines = this.lockTable.open.get(id)?.proposal.lines ?? []
    for (const [name, ranking] of this.open) {
      const writes = lines.filter(({ key, after }) => after !== undefined && isCountOf(ranking.counter, key))
      if (writes.length === 0 || ranking.earlier.has(id)) continue
      const written = writes.map(({ key, version, after }) => holderOf(key, { version: version + 1, value: after! }))
      ranking.log.push(written)
      for (const [index, { key, position, version, before }] of writes.entries()) {
        if (!covers(this.config, position)) continue
        const former = holderOf(key, { version, value: before })
        if (!ranking.former.has(key)) ranking.former.set(key, former)
        ranking.peak = Math.max(ranking.peak, former.count, written[index].count)
      }
      if ((ranking.writes += writes.length) > MAX_RANKED_WRITES) this.open.delete(name)
    }
  }

  private lockersOf(counter: string): string[] {
    return [...this.lockTable.locks].flatMap(([key, id]) => (isCountOf(counter, key) ? id : []))
  }

  private begin(counter: string, earlier: readonly string[]): Ranking {
    const { now, random } = this.parts
    const mark = Math.floor(random() * 2 ** 48)
    return { counter, at: now, mark, earlier: new Set(earlier), log: [], writes: 0, former: new Map(), peak: 0 }
  }

  /** The persons that are asked for, and the top of the rest. */
  private scan({ counter, former }: Ranking, { persons, limit }: Asked<'rank'>): Holder[] {
    const { records, config } = this
    const named = new Set(persons)
    const keys = records.items.within(config).flatMap(({ key }) => (isCountOf(counter, key) ? key : []))
    const all = keys.map(key => former.get(key) ?? holderOf(key, records.read(key)))
    const rest = all.filter(({ person, count }) => count > 0 && !named.has(person))
    return [...all.filter(({ person }) => named.has(person)), ...rest.sort(byRank).slice(0, limit)]
  }
}
