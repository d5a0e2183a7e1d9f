// Merges what arrives into the archive's items, by the rules of each kind of item.
import type { Bundle } from '../../messaging/shard-messages.js'
import { isBlockKey } from '../../wire/blocks.js'
import type { Proof } from '../../wire/records.js'
import { isObjectKey, isTombstoneKey } from '../disk/item-keys.js'
import type { Item, Omission } from '../disk/items.js'
import { ancestorKeysOf } from '../disk/object-keys.js'
import { storeSaved } from '../disk/saved-items.js'
import type { Needs } from './needs.js'

export class Intake {
  constructor(private readonly parts: Needs<'items' | 'archive' | 'tombstones' | 'blockStore'>) {}

  /** Throws `Malformed`. For a bundle from the item's shard, which settles any dispute. `hash` is the sender's. */
  take(bundle: Bundle, isWanted: (key: string) => boolean): Array<{ item: Item; hash: number }> {
    return this.parts.items.unpack(bundle, isWanted).flatMap(({ key, hash, proofs }) => {
      // Asked again, since those before it may have used up the room.
      const item = isWanted(key) && this.merge(key, proofs, true)
      return item ? [{ item, hash }] : []
    })
  }

  merge(key: string, proofs: readonly Proof[], isFromKeepers: boolean): Item | undefined {
    const { archive, tombstones, blockStore, items } = this.parts
    if (isObjectKey(key)) return archive.merge(key, proofs, isFromKeepers)
    if (isTombstoneKey(key)) return tombstones.merge(key, proofs)
    if (proofs.length !== 1) return items.get(key)
    return isBlockKey(key) ? blockStore.store(key, proofs[0]) : storeSaved(items, key, proofs[0])
  }

  /** A part proves nothing without the objects above it. */
  pack(some: readonly Item[], isOmitted?: Omission, fullBytes?: number): Bundle {
    return this.parts.items.pack(some, isOmitted, item => this.ancestorsOf(item), fullBytes)
  }

  withAncestors(some: readonly Item[]): Item[] {
    return [...new Set(some.flatMap(item => [...this.ancestorsOf(item), item]))]
  }

  private ancestorsOf({ key }: Item): Item[] {
    const { items, archive } = this.parts
    const keys = isObjectKey(key) ? ancestorKeysOf(key, one => archive.parentOf(one)) : []
    return keys.flatMap(one => items.get(one) ?? [])
  }
}
