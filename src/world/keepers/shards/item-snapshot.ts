// A set's items for a follower: those in the buckets whose sums differ, and those that change meanwhile.
import { MAX_ITEM_BYTES } from '../../limits.js'
import { bucketOf, inOrder, isObjectKey, type Item } from '../items.js'
import { BUCKETS, type Carried, type Chunk, type Command } from '../messages.js'
import type { Snapshot } from '../raft/types.js'
import type { Seat } from './seat.js'

const MAX_QUEUED = 1024

export function sumsOf(items: readonly Item[]): number[] {
  const sums = new Array<number>(BUCKETS).fill(0)
  for (const item of items) sums[bucketOf(item)] = (sums[bucketOf(item)] + item.hash) | 0
  return sums
}

export class ItemSnapshot implements Snapshot<Carried> {
  private readonly buckets: number[]
  /** Keys still to send. */
  private readonly queue: Set<string>
  /** The proofs that each object had when it was last sent. */
  private readonly given = new Map<string, Item['proofs']>()

  constructor(
    private readonly seat: Seat,
    theirSums: readonly number[]
  ) {
    const items = seat.items.within(seat.charter)
    this.buckets = sumsOf(items).flatMap((sum, bucket) => (sum === theirSums[bucket] ? [] : [bucket]))
    const differing = items.filter(item => this.buckets.includes(bucketOf(item))).sort(inOrder)
    this.queue = new Set(differing.map(({ key }) => key))
  }

  noteApplied(command: Command): void {
    for (const { key } of this.seat.changedBy(command)) this.queue.add(key)
  }

  next(bytes: number): { chunk: Chunk; isLast: boolean } {
    const { seat, queue, given, buckets } = this
    const queued: Item[] = []
    for (const key of queue) {
      const item = seat.items.get(key)
      if (!item) queue.delete(key)
      else if (queued.push(item) === MAX_QUEUED) break
    }
    // An object that keeps changing hands would otherwise be sent whole each time, and the follower never catch up.
    const isGiven = ({ key }: Item, mark: number): boolean => given.get(key)?.some(one => one.mark === mark) ?? false
    const bundle = seat.packForFollower(queued, isGiven, bytes)
    for (const { key } of bundle.items) {
      queue.delete(key)
      if (isObjectKey(key)) given.set(key, seat.items.get(key)!.proofs)
    }
    // The rest of the state takes up to half of a message.
    const isLast = queue.size === 0 && bundle.proofs.reduce((sum, { length }) => sum + length, 0) < MAX_ITEM_BYTES / 2
    const rest = isLast ? { buckets, seals: seat.seals, ledger: seat.ledgerPart() } : undefined
    return { chunk: { bundle, rest }, isLast }
  }
}
