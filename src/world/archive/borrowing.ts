// Reads items from their keepers, across as many sets and pages as it takes.
import type { Core } from '../core.js'
import type { Charter } from '../keepers/charters.js'
import { MAX_BATCH, type Hashes } from '../keepers/messages.js'
import { covers, positionOf, type Range } from '../keepers/ring.js'
import { CALL_TIMEOUT_MS } from '../limits.js'
import type { Sheet } from '../records/records.js'
import { unlessMalformed } from '../records/shapes.js'
import { ALL_ZONES, type Zones } from './zones.js'

export interface Query extends Range {
  prefix?: string
  tiles?: number
  zones?: Zones
  /** For each page. Default `CALL_TIMEOUT_MS`. */
  patienceMs?: number
}

export interface Page {
  readonly hashes: Hashes
  readonly charter: Charter
  readonly isSettling: boolean
}

export interface Fetched {
  readonly key: string
  readonly hash: number
  readonly sheets: Sheet[]
}

/** False: some of the keepers did not answer. */
export type Finished = (isWhole: boolean) => void

export class Borrowing {
  constructor(private readonly core: Core) {}

  /** The next page is asked for when `page` calls back with true. */
  list(query: Query, page: (page: Page, next: Finished) => void, done: Finished, afterKey = ''): void {
    const { now, keepers } = this.core
    const { low, high, prefix = '', tiles = 0, zones = ALL_ZONES, patienceMs = CALL_TIMEOUT_MS } = query
    keepers.errands.ask(low, { kind: 'list', high, afterKey, prefix, tiles, zones }, now + patienceMs, outcome => {
      if (typeof outcome === 'string' || outcome.response.kind !== 'listed') return done(false)
      const { response, charter } = outcome
      const last = response.isEnd ? undefined : response.hashes.at(-1)?.key
      const next = last === undefined ? charter.high : positionOf(last)
      if (last !== undefined && !(next > low || (next === low && last > afterKey))) return done(false)
      page({ ...response, charter }, isWhole =>
        isWhole && next < high ? this.list({ ...query, low: next }, page, done, last) : done(isWhole)
      )
    })
  }

  /** `take` gets parents before their parts, and nothing for a key that does not exist. */
  fetch(
    keys: readonly string[],
    take: (items: Fetched[], from: Charter) => void,
    done: Finished,
    patienceMs = CALL_TIMEOUT_MS
  ): void {
    const { now, keepers } = this.core
    if (keys.length === 0) return done(true)
    const asked = keys.slice(0, MAX_BATCH)
    keepers.errands.ask(positionOf(keys[0]), { kind: 'fetch', keys: asked }, now + patienceMs, outcome => {
      if (typeof outcome === 'string' || outcome.response.kind !== 'fetched') return done(false)
      const { response, charter } = outcome
      const fetched = unlessMalformed(() => keepers.items.unpack(response.bundle))
      if (!fetched || response.count === 0) return done(false)
      take(
        fetched.filter(({ key }) => covers(charter, positionOf(key))),
        charter
      )
      const count = Math.min(asked.length, response.count)
      const left = keys.filter((key, index) => index >= count || !covers(charter, positionOf(key)))
      this.fetch(left, take, done, patienceMs)
    })
  }

  /** Makes this peer's own copy of a range as whole as its keepers', and offers them what they lack. */
  copy(query: Query, done: Finished): void {
    const { items, intake, saving, restoring, seats } = this.core.keepers
    const listed = new Set<string>()
    const take = (fetched: Fetched[]): void => {
      for (const { key, hash, sheets } of fetched) {
        const item = items.isFull && !items.get(key) ? undefined : intake.merge(key, sheets, true)
        if (!item) continue
        items.mark(item, { isOwn: true })
        // A member learns that from its leader alone.
        saving.note(item, item.isSaved || (item.hash === hash && seats.covering(item.position).length === 0))
        restoring.refresh(item)
      }
    }
    const compare = ({ hashes }: Page, next: Finished): void => {
      const differing = hashes.filter(({ key, hash }) => {
        const item = items.get(key)
        listed.add(key)
        if (item) items.mark(item, { isOwn: true })
        return item ? item.hash !== hash : !items.isFull
      })
      const keys = differing.map(({ key }) => key)
      this.fetch(keys, take, next, query.patienceMs)
    }
    this.list(query, compare, isWhole => {
      for (const item of isWhole ? items.within(query) : [])
        if (item.isOwn && !listed.has(item.key)) saving.note(item, false, 0)
      done(isWhole)
    })
  }
}
