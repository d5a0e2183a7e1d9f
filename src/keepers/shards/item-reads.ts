// A leader's answers about stored items: which it has, and the items themselves.
import { MAX_BATCH, type Asked, type Bundle, type Response } from '../../messaging/shard-messages.js'
import { covers, positionOf, type Range } from '../../wire/ring.js'
import { isObjectKey } from '../disk/item-keys.js'
import type { Item, Items } from '../disk/items.js'
import type { Replica } from './replica.js'

export function listing(
  { items, config }: Replica,
  low: number,
  { high, afterKey, prefix }: Asked<'list'>,
  isListed: (item: Item) => boolean = () => true
): { hashes: Item[]; isEnd: boolean } {
  const isAsked = ({ key, position }: Item): boolean => key.startsWith(prefix) && (position > low || key > afterKey)
  const hashes: Item[] = []
  for (const item of items.inOrder({ low, high: Math.min(high, config.high) })) {
    if (!isAsked(item) || !isListed(item)) continue
    if (hashes.length === MAX_BATCH) return { hashes, isEnd: false }
    hashes.push(item)
  }
  return { hashes, isEnd: true }
}

export function keyHolding(items: Iterable<Item>, id: string): string | undefined {
  for (const { key } of items) if (key.endsWith(id) && isObjectKey(key)) return key
  return undefined
}

export function fetched(
  items: Pick<Items, 'get'>,
  config: Range,
  { keys }: Asked<'fetch'>,
  pack: (items: Item[]) => Bundle
): Response {
  const found = keys.map(key => (covers(config, positionOf(key)) ? items.get(key) : undefined))
  const bundle = pack(found.filter(item => item !== undefined))
  const packed = new Set(bundle.items.map(({ key }) => key))
  const firstLeft = found.findIndex(item => item && !packed.has(item.key))
  return { kind: 'fetched', bundle, count: firstLeft < 0 ? keys.length : firstLeft }
}
