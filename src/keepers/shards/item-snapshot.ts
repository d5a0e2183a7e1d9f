// A shard's items for a follower: those in the buckets whose sums differ, and those that change meanwhile.
import { mix } from '../../../overlay/index.js'
import { BUCKETS, type Carried, type Chunk, type Command } from '../../messaging/shard-messages.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import { bucketSums } from '../../sync/reconciler.js'
import { isObjectKey, isTombstoneKey } from '../disk/item-keys.js'
import { bucketOf, inPackingOrder } from '../disk/item-order.js'
import type { Item } from '../disk/items.js'
import type { Snapshot } from '../raft/types.js'
import type { Replica } from './replica.js'

const MAX_QUEUED = 1024

/** The salt is drawn for each digest, so that no author can make two states that add up alike. */
export function digestOf(items: readonly Item[], salt: number): Carried['digest'] {
  const sums = bucketSums(items, BUCKETS, item => {
    // An object's hash is of its state, which different proofs may show.
    const fingerprint = isObjectKey(item.key) || isTombstoneKey(item.key) ? 0 : item.proofs[0].fingerprint | 0
    return [bucketOf(item), mix(mix(item.hash ^ salt) + fingerprint)]
  })
  return { salt, sums }
}

export class ItemSnapshot implements Snapshot<Carried> {
  private readonly buckets: number[]
  /** Keys still to send. */
  private readonly queue: Set<string>
  /** The proofs that each object had when it was last sent. */
  private readonly given = new Map<string, Item['proofs']>()

  constructor(
    private readonly replica: Replica,
    theirs: Carried['digest']
  ) {
    const items = replica.items.within(replica.config)
    const { sums } = digestOf(items, theirs.salt)
    this.buckets = [...sums.keys()].filter(bucket => sums[bucket] !== theirs.sums[bucket])
    const differing = inPackingOrder(items.filter(item => this.buckets.includes(bucketOf(item))))
    this.queue = new Set(differing.map(({ key }) => key))
  }

  noteApplied(command: Command): void {
    for (const { key } of this.replica.changedBy(command)) this.queue.add(key)
  }

  next(bytes: number): { chunk: Chunk; isLast: boolean } {
    const { replica, queue, given, buckets } = this
    const queued: Item[] = []
    for (const key of queue) {
      const item = replica.items.get(key)
      if (!item) queue.delete(key)
      else if (queued.push(item) === MAX_QUEUED) break
    }
    // An object that keeps changing hands would otherwise be sent whole each time, and the follower never catch up.
    const isGiven = ({ key }: Item, fingerprint: number): boolean =>
      given.get(key)?.some(one => one.fingerprint === fingerprint) ?? false
    const bundle = replica.packForFollower(queued, isGiven, bytes)
    for (const { key } of bundle.items) {
      queue.delete(key)
      if (isObjectKey(key)) given.set(key, replica.items.get(key)!.proofs)
    }
    // The rest of the state takes up to half of a message.
    const isLast = queue.size === 0 && bundle.proofs.reduce((sum, { length }) => sum + length, 0) < MAX_ITEM_BYTES / 2
    const { reconfigurations } = replica
    const rest = isLast ? { buckets, reconfigurations, ledger: replica.ledgerPart() } : undefined
    return { chunk: { bundle, rest }, isLast }
  }
}
