// Whether a later checkpoint lacks objects of an earlier one that nobody has removed.
import type { Bundle } from '../../messaging/shard-messages.js'
import { groupBy } from '../../model/lists.js'
import { names } from '../../wire/range-tombstone.js'
import { isObjectKey, isTombstoneKey } from '../disk/item-keys.js'
import type { Items } from '../disk/items.js'
import { parseKey, tombstoneKey } from '../disk/object-keys.js'
import type { Fetched } from '../shards/reader.js'

function isTombstone({ key, proofs }: Pick<Fetched, 'key' | 'proofs'>): boolean {
  return proofs.some(({ records }) => records.some(({ kind, id }) => kind === 'removal' && key.endsWith(id)))
}

/** Throws `Malformed`. */
export function countLost(reader: Pick<Items, 'unpack'>, earlier: Bundle[], later: Bundle[]): number {
  const unpack = (bundles: Bundle[], isWanted: (key: string) => boolean): Fetched[] =>
    bundles.flatMap(bundle => reader.unpack(bundle, isWanted))
  const keys = new Set(later.flatMap(({ items }) => items.map(({ key }) => key)))
  const present = new Set([...keys].map(key => parseKey(key)?.id))
  const ranges = unpack(later, isTombstoneKey).flatMap(({ proofs }) => proofs)
  const tombstones = groupBy(ranges, proof => proof.kind === 'rangeTombstone' && tombstoneKey('', proof))
  const [missing, removed] = [new Set<string>(), new Set<string | undefined>()]
  for (const item of unpack(later, isObjectKey)) if (isTombstone(item)) removed.add(parseKey(item.key)?.id)
  const absent = unpack(earlier, key => isObjectKey(key) && !keys.has(key))
  for (const { key, proofs } of absent.sort((a, b) => parseKey(a.key)!.depth - parseKey(b.key)!.depth)) {
    const { id } = parseKey(key)!
    const definition = proofs.flatMap(({ records }) => records).find(one => one.kind === 'definition' && one.id === id)
    // A copy in another region will do.
    if (!present.has(id) && !isTombstone({ key, proofs })) missing.add(id)
    if (definition?.kind !== 'definition') continue
    const isNamed = tombstones.get(tombstoneKey('', definition))?.some(proof => names(proof, definition))
    if (isNamed || removed.has(definition.blueprint.parent)) removed.add(id)
  }
  return [...missing].filter(id => !removed.has(id)).length
}
