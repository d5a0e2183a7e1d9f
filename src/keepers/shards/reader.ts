// Reads items from their keepers, across as many shards and pages as it takes.
import { MAX_BATCH, type Hashes } from '../../messaging/shard-messages.js'
import { CALL_TIMEOUT_MS } from '../../model/limits.js'
import type { Configuration } from '../../wire/configurations.js'
import { covers, positionOf, type Range } from '../../wire/ring.js'
import { unlessMalformed } from '../../wire/schema.js'
import type { Items } from '../disk/items.js'
import type { Deadline, ShardClient } from './client.js'
import type { Needs } from './needs.js'
import { ALL_ZONES, type Zones } from './zones.js'

export interface Wait {
  /** For each page. Default `CALL_TIMEOUT_MS`. */
  patienceMs?: number
  isImpatient?: boolean
  /** Any number, the same in a `list` and its `fetch`es: each shard of the ledger then answers them as of one moment. */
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

export type Fetched = ReturnType<Items['unpack']>[number]

/** False: some of the keepers did not answer. */
export type Finished = (isWhole: boolean) => void

export class ShardReader {
  /** `items` has the proofs that need not be checked again. */
  constructor(
    private readonly parts: Needs,
    private readonly shardClient: Pick<ShardClient, 'askFor'>,
    private readonly items: Items
  ) {}

  /** The next page is asked for when `page` calls back with true. */
  list(query: Query, page: (page: Page, next: Finished) => void, done: Finished, afterKey = ''): void {
    const { low, high, prefix = '', tiles = 0, zones = ALL_ZONES, view } = query
    const request = { kind: 'list', high, afterKey, prefix, view, tiles, zones } as const
    this.shardClient.askFor('listed', low, request, this.deadlineOf(query), served => {
      if (!served) return done(false)
      const { response, config } = served
      const last = response.isEnd ? undefined : response.hashes.at(-1)?.key
      const next = last === undefined ? config.high : positionOf(last)
      if (last !== undefined && !(next > low || (next === low && last > afterKey))) return done(false)
      page({ ...response, config }, isWhole =>
        isWhole && next < high ? this.list({ ...query, low: next }, page, done, last) : done(isWhole)
      )
    })
  }

  /** Fetches the keys that `wanted` picks from each page. */
  copy(query: Query, wanted: (listed: Hashes) => string[], take: (items: Fetched[]) => void, done: Finished): void {
    this.list(query, ({ hashes }, next) => this.fetch(wanted(hashes), take, next, query), done)
  }

  /** `take` gets parents before their parts, and nothing for a key that does not exist. */
  fetch(
    keys: readonly string[],
    take: (items: Fetched[], from: Configuration) => void,
    done: Finished = () => {},
    wait: Wait = {}
  ): void {
    if (keys.length === 0) return done(true)
    const request = { kind: 'fetch', keys: keys.slice(0, MAX_BATCH), view: wait.view } as const
    this.shardClient.askFor('fetched', positionOf(keys[0]), request, this.deadlineOf(wait), served => {
      const fetched = served && unlessMalformed(() => this.items.unpack(served.response.bundle))
      if (!fetched || served.response.count === 0) return done(false)
      const isCovered = (key: string): boolean => covers(served.config, positionOf(key))
      const covered = fetched.filter(({ key }) => isCovered(key))
      take(covered, served.config)
      const count = Math.min(request.keys.length, served.response.count)
      const left = keys.filter((key, index) => index >= count || !isCovered(key))
      this.fetch(left, take, done, wait)
    })
  }

  private deadlineOf({ patienceMs = CALL_TIMEOUT_MS, isImpatient }: Wait): Deadline {
    return { endsAt: this.parts.now + patienceMs, isImpatient }
  }
}
