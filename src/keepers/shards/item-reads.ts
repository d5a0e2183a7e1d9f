// A leader's answers about stored items: which it has, and the items themselves.
import { MAX_BATCH, type Asked, type Bundle, type Response } from '../../messaging/shard-messages.js'
import { covers, positionOf, type Range } from '../../wire/ring.js'
import { isObjectKey } from '../disk/item-keys.js'
import { inOrder, type Item, type Items } from '../disk/items.js'
import type { Replica } from './replica.js'

export function listing(
  { items, config }: Replica,
  low: number,
  { high, afterKey, prefix }: Asked<'list'>,
  isListed: (item: Item) => boolean = () => true
): { hashes: Item[]; isEnd: boolean } {
  const isAsked = ({ key, position }: Item): boolean => key.startsWith(prefix) && (position > low || key > afterKey)
  const within = high > low ? items.within({ low, high: Math.min(high, config.high) }) : []
  const found = within.filter(item => isAsked(item) && isListed(item))
  return { hashes: found.sort(inOrder).slice(0, MAX_BATCH), isEnd: found.length <= MAX_BATCH }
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
