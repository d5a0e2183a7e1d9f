// Listing a ledger takes many requests, and a copy that mixed two moments could hold a credit without its debit.
import { MAX_BATCH, type Asked, type Hashes } from '../../messaging/shard-messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { Member } from '../../wire/configurations.js'
import type { Range } from '../../wire/ring.js'
import { inOrder } from '../disk/item-order.js'
import type { Item, Items } from '../disk/items.js'

const MAX_VIEWS = 8
const IDLE_MS = 30_000

/** The items of a range as they were at one moment. */
export class View {
  usedAt = 0
  private readonly sorted: Item[]
  private readonly indices: Map<string, number>

  constructor(items: readonly Item[]) {
    this.sorted = items.map(item => ({ ...item })).sort(inOrder)
    this.indices = new Map(this.sorted.map(({ key }, index) => [key, index]))
  }

  get(key: string): Item | undefined {
    return this.sorted[this.indices.get(key) ?? -1]
  }

  page({ afterKey }: Asked<'list'>): { hashes: Hashes; isEnd: boolean } {
    const start = (this.indices.get(afterKey) ?? -1) + 1
    return { hashes: this.sorted.slice(start, start + MAX_BATCH), isEnd: start + MAX_BATCH >= this.sorted.length }
  }
}

/** By asker and number. */
export class Snapshots {
  private readonly snapshots = new BoundedMap<string, View>(MAX_VIEWS)

  constructor(private readonly items: Items) {}

  find(now: number, asker: Member, id: number): View | undefined {
    const view = this.snapshots.get(`${asker} ${id}`)
    return view && this.use(now, asker, id, view)
  }

  open(now: number, asker: Member, id: number, range: Range): View {
    return this.use(now, asker, id, new View(this.items.within(range)))
  }

  sweep(now: number): void {
    this.snapshots.evictWhile(({ usedAt }) => now - usedAt > IDLE_MS)
  }

  private use(now: number, asker: Member, id: number, view: View): View {
    this.snapshots.set(`${asker} ${id}`, view)
    return Object.assign(view, { usedAt: now })
  }
}
