// Copies of an object outside its home region. No removal reaches one that the object has left, so that one is deleted.
import type { Item } from '../disk/items.js'
import { homeRegionOf, parseKey, regionOf, rootKey, tombstoneKey } from '../disk/object-keys.js'
import type { Fetched } from '../shards/reader.js'
import { isBare } from './assembly.js'
import type { Needs } from './needs.js'

/** Long enough for the whole shard to hear that the object has left, and for its home's keepers to check on that. */
const LINGER_MS = 20_000

type Parts = Needs<'items' | 'archiveShards' | 'shardReader' | 'archive' | 'uploader' | 'tombstones'>

export class Strays {
  /** Roots, the earliest first. */
  private readonly due = new Map<Item, number>()

  constructor(private readonly parts: Parts) {}

  /** For any item that has come to this disk, or changed. */
  notice(item: Item): void {
    this.due.delete(item)
    if (parseKey(item.key)?.depth === 0 && this.hasLeft(item)) this.due.set(item, this.parts.now + LINGER_MS)
  }

  hasLeft({ key }: Item): boolean {
    const { region, root } = parseKey(key) ?? {}
    const item = region && this.parts.items.get(rootKey(region, root!))
    return !!item && !item.tiles.some(tileIndex => regionOf(tileIndex) === region) && this.homeOf(item) !== undefined
  }

  /** For items that their keepers lack, perhaps because the object has left. Its home knows. */
  consult(lacked: readonly Item[]): void {
    const { archive, shardReader, uploader, tombstones } = this.parts
    for (const item of lacked) {
      const { region, root, depth } = parseKey(item.key) ?? {}
      const home = depth === 0 ? this.homeOf(item) : undefined
      if (home === undefined) continue
      const definition = archive.definitionIn(item)!
      const take = (fetched: readonly Fetched[]): void => {
        for (const { key, proofs } of fetched) {
          const copy = parseKey(key) && archive.merge(item.key, proofs, true)
          if (copy) uploader.noteWritten(copy)
          else tombstones.take([{ key: tombstoneKey(region!, definition), proofs }])
        }
      }
      shardReader.fetch([rootKey(home, root!), tombstoneKey(home, definition)], take)
    }
  }

  tick(): void {
    const { now, archive, items, uploader, archiveShards } = this.parts
    for (const [item, at] of this.due) {
      if (at > now) return
      this.due.delete(item)
      if (items.get(item.key) !== item) continue
      const { region, root } = parseKey(item.key)!
      const isUndelivered = !item.isSaved && !archiveShards.replicas.holds(item.position)
      if (isUndelivered) this.due.set(item, now + LINGER_MS)
      else for (const one of archive.familyOf(region, root)) uploader.discard(one)
    }
  }

  /** Undefined if the item lies in its home region. */
  private homeOf(root: Item): string | undefined {
    const { archive, tileMetres } = this.parts
    const object = archive.objectOf(root)
    const home = object && !isBare(object) ? homeRegionOf(tileMetres, object) : undefined
    return home === parseKey(root.key)!.region ? undefined : home
  }
}
