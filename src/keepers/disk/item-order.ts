// How items are sorted and grouped.
import { mix } from '../../../overlay/index.js'
import { BUCKETS } from '../../messaging/shard-messages.js'
import { groupBy } from '../../model/lists.js'
import { HOME_SPAN } from '../../wire/ring.js'

interface Placed {
  readonly key: string
  readonly position: number
  readonly proofs: ReadonlyArray<{ fingerprint: number }>
}

export function bucketOf({ key, position }: Placed): number {
  let hash = Math.floor(position / HOME_SPAN)
  for (let i = Math.max(0, key.length - 32); i < key.length; i++) hash = mix(hash + key.charCodeAt(i))
  return (hash >>> 0) % BUCKETS
}

/** In the order of the ring, and an object before its parts. */
export function inOrder(a: Placed, b: Placed): number {
  return a.position - b.position || (a.key < b.key ? -1 : 1)
}

/** An object before its parts, and those of one batch together: each bundle that has one of them carries the batch. */
export function inPackingOrder<T extends Placed>(items: readonly T[]): T[] {
  const families = groupBy(items.toSorted(inOrder), ({ position }) => position).values()
  return [...groupBy(families, ([first]) => first.proofs.at(0)?.fingerprint).values()].flat(2)
}
