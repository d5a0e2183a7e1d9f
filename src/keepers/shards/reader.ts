// Reads items from their keepers, across as many sets and pages as it takes.
import { MAX_BATCH, type Hashes } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Configuration } from '../../wire/configurations.js'
import type { Proof } from '../../wire/records.js'
import { covers, positionOf, type Range } from '../../wire/ring.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Items } from '../disk/items.js'
import type { ShardClient } from './client.js'
import type { Needs } from './needs.js'
import { ALL_ZONES, type Zones } from './zones.js'

export interface Wait {
  /** For each page. Default `CALL_TIMEOUT_MS`. */
  patienceMs?: number
  isImpatient?: boolean
  /** Any number, the same in a `list` and its `fetch`es: each group of the ledger then answers them as of one moment. */
  view?: number
}

export interface Query extends Range, Wait {
  prefix?: string
  tiles?: number
  zones?: Zones
}

export interface Page {
  readonly hashes: Hashes
  readonly config: Configuration
  readonly isSettling: boolean
  readonly isGathering: boolean
}

export interface Fetched {
  readonly key: string
  readonly hash: number
  readonly proofs: Proof[]
}

/** False: some of the keepers did not answer. */
export type Finished = (isWhole: boolean) => void

export class ShardReader {
  /** `items` has the proofs that need not be checked again. */
  constructor(
    private readonly parts: Needs,
    private readonly shardClient: Pick<ShardClient, 'ask'>,
    private readonly items: Items
  ) {}

  /** The next page is asked for when `page` calls back with true. */
  list(query: Query, page: (page: Page, next: Finished) => void, done: Finished, afterKey = ''): void {
    const { now } = this.parts
    const {
      low,
      high,
      prefix = '',
      tiles = 0,
      zones = ALL_ZONES,
      patienceMs = CALL_TIMEOUT_MS,
      isImpatient,
      view
    } = query
    this.shardClient.ask(
      low,
      { kind: 'list', high, afterKey, prefix, view, tiles, zones },
      { endsAt: now + patienceMs, isImpatient },
      outcome => {
        if (typeof outcome === 'string' || outcome.response.kind !== 'listed') return done(false)
        const { response, config } = outcome
        const last = response.isEnd ? undefined : response.hashes.at(-1)?.key
        const next = last === undefined ? config.high : positionOf(last)
        if (last !== undefined && !(next > low || (next === low && last > afterKey))) return done(false)
        page({ ...response, config }, isWhole =>
          isWhole && next < high ? this.list({ ...query, low: next }, page, done, last) : done(isWhole)
        )
      }
    )
  }

  /** Fetches the keys that `wanted` picks from each page. */
  copy(query: Query, wanted: (listed: Hashes) => string[], take: (items: Fetched[]) => void, done: Finished): void {
    this.list(query, ({ hashes }, next) => this.fetch(wanted(hashes), take, next, query), done)
  }

  /** `take` gets parents before their parts, and nothing for a key that does not exist. */
  fetch(
    keys: readonly string[],
    take: (items: Fetched[], from: Configuration) => void,
    done: Finished,
    wait: Wait = {}
  ): void {
    const { patienceMs = CALL_TIMEOUT_MS, isImpatient, view } = wait
    const { now } = this.parts
    if (keys.length === 0) return done(true)
    const asked = keys.slice(0, MAX_BATCH)
    this.shardClient.ask(
      positionOf(keys[0]),
      { kind: 'fetch', keys: asked, view },
      { endsAt: now + patienceMs, isImpatient },
      outcome => {
        if (typeof outcome === 'string' || outcome.response.kind !== 'fetched') return done(false)
        const { response, config } = outcome
        const fetched = unlessMalformed(() => this.items.unpack(response.bundle))
        if (!fetched || response.count === 0) return done(false)
        take(
          fetched.filter(({ key }) => covers(config, positionOf(key))),
          config
        )
        const count = Math.min(asked.length, response.count)
        const left = keys.filter((key, index) => index >= count || !covers(config, positionOf(key)))
        this.fetch(left, take, done, wait)
      }
    )
  }
}
