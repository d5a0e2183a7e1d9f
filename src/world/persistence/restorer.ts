// Brings archived objects back into the live world.
import { centreOf, type TileIndex } from '../../crdt/tiles.js'
import { isObjectKey } from '../../keepers/disk/item-keys.js'
import type { Item } from '../../keepers/disk/items.js'
import { homeRegionOf, keyOfObject, parseKey, rootKey, rootOf, tombstoneKey } from '../../keepers/disk/object-keys.js'
import type { Fetched, Finished, Page, Wait } from '../../keepers/shards/reader.js'
import { squareTo } from '../../model/maths.js'
import { differing } from '../../sync/reconciler.js'
import type { Proof } from '../../wire/records.js'
import { pointRange, positionOf } from '../../wire/ring.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

/** For the home of an object that rests elsewhere. Then it is shown as it was found. */
const HOME_MS = 3000
/** By then a follower has had its tile's snapshot. */
const SETTLED_MS = 10_000

type Parts = Needs<
  | 'neighbours'
  | 'store'
  | 'interest'
  | 'surroundings'
  | 'keepers'
  | 'archiver'
  | 'regionLoader'
  | 'resurrectionGuard'
  | 'handoff'
>

export class Restorer {
  constructor(private readonly parts: Parts) {}

  /** Its keepers have confirmed or corrected an item, and the live world may be behind. */
  refresh(item: Item): void {
    const { store, interest, keepers, tileMetres, neighbours, regionLoader, resurrectionGuard } = this.parts
    if (!isObjectKey(item.key)) return
    const known = store.objects.get(parseKey(item.key)!.id)
    const isNear = (tileIndex: TileIndex): boolean =>
      squareTo(neighbours.self, centreOf(tileIndex, tileMetres)) <= interest.followMetres ** 2
    if (known ? known.hash === item.hash : item.isRunning || !keepers.archive.tilesOf(item).some(isNear)) return
    if (!known && regionLoader.hiddenZones().includes(keepers.archive.zoneOf(item))) return
    for (const { object, key } of this.adoptItems(keepers.intake.withAncestors([item]))) {
      // A region that the object has left hears no more of it, not even of its removal.
      if (key === keyOfObject(tileMetres, object)) store.list(object)
      else resurrectionGuard.add(object)
    }
  }

  /** Says whether a neighbour's copy may be shown yet. */
  admit(object: LiveObject, isNew: boolean, isExpected: boolean): boolean {
    if (isNew) this.complete(object, isExpected)
    return !this.parts.resurrectionGuard.has(object)
  }

  reread(object: LiveObject, patienceMs: number, done: () => void): void {
    const region = homeRegionOf(this.parts.tileMetres, object)
    this.recall(rootOf(object).id, region, { patienceMs, isImpatient: true }, done)
  }

  /** For a neighbour's copy of an object that is new here. It may be older than what the disk or the keepers have. */
  private complete(object: LiveObject, isExpected: boolean): void {
    const { surroundings, keepers, now, tileMetres, resurrectionGuard } = this.parts
    if (!object.isLasting) return
    const key = keyOfObject(tileMetres, object)
    const [item, ending] = [keepers.items.get(key), keepers.tombstones.ending(object, key)]
    if (ending) this.adopt(key, [ending])
    else if (item && item.hash !== object.hash) this.adoptItems([item])
    // This peer would have heard of an object that was made here, or that came here.
    if (!isExpected && !object.isDead && object.isFree && surroundings.hasFollowed(object.tile, now - SETTLED_MS))
      resurrectionGuard.add(object)
  }

  /** Brings an object and its parts up to date here, wherever they are. A new shard's lack of it proves nothing. */
  recall(id: string, region: string, wait: Wait, done: Finished): void {
    const { store, keepers, handoff } = this.parts
    const { archive, shardReader } = keepers
    const prefix = `o/${region}/${id}/`
    const compare = ({ hashes, isGathering }: Page, next: Finished): void => {
      if (isGathering && hashes.length === 0 && !store.objects.has(id)) return next(false)
      const keys = differing(hashes, key => store.objects.get(parseKey(key)?.id ?? '')?.hash)
      const unlisted = hashes.length === 0 ? store.objects.get(id) : undefined
      if (unlisted?.isCreatorsAlone) keys.push(tombstoneKey(region, unlisted.definition))
      const adopt = (fetched: readonly Fetched[]): void => {
        for (const { key, proofs } of fetched) this.adopt(isObjectKey(key) ? key : rootKey(region, id), proofs)
      }
      shardReader.fetch(keys, adopt, next, wait)
    }
    this.adoptItems(archive.familyOf(region, id))
    handoff.retain(id)
    shardReader.list({ ...pointRange(positionOf(prefix)), prefix, ...wait }, compare, done)
  }

  /** Fetches what a region's keepers have listed, and shows it. */
  bringBack(keys: readonly string[], done: Finished): void {
    const { keepers, store, archiver, tileMetres, resurrectionGuard } = this.parts
    const visitors: LiveObject[] = []
    const take = (fetched: Fetched[]): void => {
      for (const { key, hash, proofs } of fetched) {
        const object = this.adopt(key, proofs)
        if (!object) continue
        archiver.noteArchived(object, hash)
        if (keyOfObject(tileMetres, object) === key) store.list(object)
        else visitors.push(object)
      }
    }
    // One that was made elsewhere may have moved on, and only its home is sure to know.
    keepers.shardReader.fetch(keys, take, isWhole => {
      const unknown = new Set(visitors)
      const confirm = (fetched: readonly Fetched[]): void => {
        for (const { key, proofs } of fetched) unknown.delete(this.adopt(key, proofs)!)
      }
      const show = (isAnswered: boolean): void => {
        for (const object of visitors) {
          if (isAnswered && unknown.has(object)) resurrectionGuard.add(object)
          else if (store.objects.get(object.id) === object) store.list(object)
        }
        done(isWhole)
      }
      const homeKeys = visitors.map(object => keyOfObject(tileMetres, object))
      keepers.shardReader.fetch(homeKeys, confirm, show, { patienceMs: HOME_MS })
    })
  }

  /** Returns the objects that are new here, which are not shown yet. */
  adoptItems(some: readonly Item[]): Array<{ object: LiveObject; key: string }> {
    const { store, keepers } = this.parts
    return some.flatMap(item => {
      const isNew = !store.objects.has(parseKey(item.key)!.id)
      const object = this.adopt(item.key, keepers.items.proofsOf(item))
      return object && isNew ? { object, key: item.key } : []
    })
  }

  private adopt(key: string, proofs: readonly Proof[]): LiveObject | undefined {
    const { store, now, archiver } = this.parts
    const { id = '' } = parseKey(key) ?? {}
    const known = store.objects.get(id)
    const wasSaved = !known || archiver.isArchived(known)
    const { object, isChanged } = store.absorb(id, proofs, () => now)
    if (object && isChanged && wasSaved) archiver.noteArchived(object)
    return object
  }
}
