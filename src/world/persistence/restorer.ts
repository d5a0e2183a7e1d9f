// Brings archived objects back into the live world.
import type { Core } from '../core.js'
import { isObjectKey, type Item } from '../../keepers/disk/items.js'
import { pointRange, positionOf } from '../../wire/ring.js'
import type { Sheet } from '../../wire/records.js'
import { squareTo } from '../objects/interest.js'
import type { Entry } from '../objects/live-object.js'
import type { Fetched, Finished, Page, Wait } from '../../keepers/shards/reader.js'
import { centreOf, keyOfEntry, parseKey, rootKey, tombstoneKey, type Tile } from '../../keepers/disk/object-keys.js'

/** For the home of an object that rests elsewhere. Then it is shown as it was found. */
const HOME_MS = 3000
/** By then a follower has had its shelf's snapshot. */
const SETTLED_MS = 10_000

export class Restoring {
  constructor(private readonly core: Core) {}

  /** Its keepers have confirmed or corrected an item, and the live world may be behind. */
  refresh(item: Item): void {
    const { store, plans, keepers, tileMetres } = this.core
    if (!isObjectKey(item.key)) return
    const known = store.entries.get(parseKey(item.key)!.id)
    const isNear = (tile: Tile): boolean => squareTo(plans.self, centreOf(tile, tileMetres)) <= plans.followMetres ** 2
    if (known ? known.hash === item.hash : item.isRunning || !keepers.archive.tilesOf(item).some(isNear)) return
    if (!known && keepers.visiting.hiddenZones().includes(keepers.archive.zoneOf(item))) return
    for (const { entry, key } of this.adoptItems(keepers.intake.withAncestors([item]))) {
      // A region that the object has left hears no more of it, not even of its removal.
      if (key === keyOfEntry(store, entry)) store.list(entry)
      else keepers.vetting.add(entry)
    }
  }

  /** For a neighbour's copy of an object that is new here. It may be older than what the disk or the keepers have. */
  complete(entry: Entry, isExpected: boolean): void {
    const { store, surroundings, keepers, now } = this.core
    if (!entry.isLasting) return
    const key = keyOfEntry(store, entry)
    const [item, ending] = [keepers.items.get(key), keepers.tombstones.ending(entry, key)]
    if (ending) this.adopt(key, [ending])
    else if (item && item.hash !== entry.hash) this.adoptItems([item])
    // This peer would have heard of an object that was made here, or that came here.
    if (!isExpected && !entry.isDead && entry.isFree && surroundings.hasFollowed(entry.shelf, now - SETTLED_MS))
      keepers.vetting.add(entry)
  }

  /** Brings an object and its parts up to date here, wherever they are. A new set's lack of it proves nothing. */
  recall(id: string, region: string, wait: Wait, done: Finished): void {
    const { store, keepers } = this.core
    const { archive, borrowing } = keepers
    const prefix = `o/${region}/${id}/`
    const compare = ({ hashes, isGathering }: Page, next: Finished): void => {
      if (isGathering && hashes.length === 0 && !store.entries.has(id)) return next(false)
      const differing = hashes.filter(({ key, hash }) => store.entries.get(parseKey(key)?.id ?? '')?.hash !== hash)
      const keys = differing.map(({ key }) => key)
      const unlisted = hashes.length === 0 ? store.entries.get(id) : undefined
      if (unlisted?.isCreatorsAlone) keys.push(tombstoneKey(region, unlisted.definition))
      const adopt = (fetched: readonly Fetched[]): void => {
        for (const { key, sheets } of fetched) this.adopt(isObjectKey(key) ? key : rootKey(region, id), sheets)
      }
      borrowing.fetch(keys, adopt, next, wait)
    }
    this.adoptItems(archive.familyOf(region, id))
    this.retain(id)
    borrowing.list({ ...pointRange(positionOf(prefix)), prefix, ...wait }, compare, done)
  }

  retain(id: string): void {
    const entry = this.core.store.entries.get(id)
    if (entry) entry.soughtAt = this.core.now
  }

  /** Fetches what a region's keepers have listed, and shows it. */
  bringBack(keys: readonly string[], done: Finished): void {
    const { keepers, store } = this.core
    const visitors: Entry[] = []
    const take = (fetched: Fetched[]): void => {
      for (const { key, hash, sheets } of fetched) {
        const entry = this.adopt(key, sheets)
        if (!entry) continue
        entry.archivedHash = hash
        if (keyOfEntry(store, entry) === key) store.list(entry)
        else visitors.push(entry)
      }
    }
    // One that was made elsewhere may have moved on, and only its home is sure to know.
    keepers.borrowing.fetch(keys, take, isWhole => {
      const unknown = new Set(visitors)
      const confirm = (fetched: readonly Fetched[]): void => {
        for (const { key, sheets } of fetched) unknown.delete(this.adopt(key, sheets)!)
      }
      const show = (isAnswered: boolean): void => {
        for (const entry of visitors) {
          if (isAnswered && unknown.has(entry)) keepers.vetting.add(entry)
          else if (store.entries.get(entry.id) === entry) store.list(entry)
        }
        done(isWhole)
      }
      const homeKeys = visitors.map(entry => keyOfEntry(store, entry))
      keepers.borrowing.fetch(homeKeys, confirm, show, { patienceMs: HOME_MS })
    })
  }

  /** Returns the objects that are new here, which are not shown yet. */
  adoptItems(some: readonly Item[]): Array<{ entry: Entry; key: string }> {
    const { store, keepers } = this.core
    return some.flatMap(item => {
      const isNew = !store.entries.has(parseKey(item.key)!.id)
      const entry = this.adopt(item.key, keepers.items.sheetsOf(item))
      return entry && isNew ? { entry, key: item.key } : []
    })
  }

  private adopt(key: string, sheets: readonly Sheet[]): Entry | undefined {
    const { store, now } = this.core
    const { id = '' } = parseKey(key) ?? {}
    const wasSaved = store.entries.get(id)?.archivedHash === store.entries.get(id)?.hash
    const { entry, isChanged } = store.absorb(id, sheets, () => now)
    if (entry && isChanged && wasSaved) entry.archivedHash = entry.hash
    return entry
  }
}
