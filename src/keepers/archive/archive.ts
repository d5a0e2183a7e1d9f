// Objects on disk. A keeper merges and checks them by the very rules that a viewer does.
import { equalBytes } from '../../../overlay/index.js'
import type { ObjectState } from '../../crdt/object-state.js'
import type { TileIndex } from '../../crdt/tiles.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import { zoneOf } from '../../wire/ids.js'
import type { Definition, Proof, Title } from '../../wire/records.js'
import { homeRange, pointRange, positionOf } from '../../wire/ring.js'
import { bytesOf, type Item } from '../disk/items.js'
import { homeRegionOf, homeTileOf, isOnTiles, regionOf, restTileOf } from '../disk/object-keys.js'
import { keyOfObject, objectKey, parseKey, rootKey, type ObjectKey } from '../disk/object-keys.js'
import { isAmong, type Zones } from '../shards/zones.js'
import { Assembly, isBare, isBuried, lineageOf, tombstoneOf } from './assembly.js'
import type { Needs } from './needs.js'

/** Before a leader forwards an object to the region where it rests. The other members check on that later. */
const LEADER_MS = 300

type Parts = Needs<'items' | 'archiveShards' | 'intake' | 'uploader' | 'tombstones' | 'compaction' | 'strays' | 'live'>

export class Archive {
  private readonly assembly: Assembly

  constructor(private readonly parts: Parts) {
    this.assembly = new Assembly(parts.live, key => parts.items.proofsAt(objectKey(key)))
  }

  /** Of two chains of owners, the first given stands; `isFinal` puts these proofs first. */
  merge(key: string, proofs: readonly Proof[], isFinal: boolean): Item | undefined {
    const { items, live, tileMetres, tombstones } = this.parts
    const [parsed, former] = [parseKey(key), items.get(key)]
    const stored = items.proofsOf(former)
    const isHeld = (proof: Proof): boolean =>
      stored.some(one => one === proof || (one.fingerprint === proof.fingerprint && equalBytes(one.bytes, proof.bytes)))
    if (!parsed || proofs.every(isHeld)) return former
    const dispute = (title: Title): void => (isFinal ? undefined : live.dispute(title, key))
    const object = this.assembly.objectOf(parsed, isFinal ? [...proofs, ...stored] : [...stored, ...proofs], dispute)
    if (!object || object.hash === 0 || !object.isLasting || lineageOf(object.parent).some(isBuried)) return former
    if (!isBare(object) && keyOfObject(tileMetres, object, parsed.region) !== key) return former
    const ending = tombstones.ending(object, key)
    if (ending) {
      tombstones.erase(new Map([[key, ending]]))
      return undefined
    }
    if (object.hash === former?.hash || bytesOf(object.proofs) > MAX_ITEM_BYTES) return former
    const rest = restTileOf(tileMetres, object)
    const formerRest = former && this.tilesOf(former).at(0)
    const item = this.put(key, object)
    if (!isBare(object) && parsed.region === homeRegionOf(tileMetres, object))
      this.spread(item, parsed, [rest, formerRest ?? rest])
    return item
  }

  /** After a revision, which can change where an object lies and not its hash. For one that this key still fits. */
  restate(item: Item, object: ObjectState): void {
    const { isSaved, hash } = item
    this.parts.items.mark(this.put(item.key, object), { isSaved: isSaved && hash === object.hash })
  }

  /** For an item that was on the disk at the start. */
  review(item: Item): void {
    const { items, compaction, strays } = this.parts
    const object = item.isRemoved && parseKey(item.key) ? this.objectOf(item) : undefined
    const { isSaved } = item
    if (object && isBuried(object) && !isBare(object)) return items.mark(this.put(item.key, object), { isSaved })
    compaction.notice(item)
    strays.notice(item)
  }

  /** A part lies wherever its root does. */
  tilesOf(item: Item): readonly TileIndex[] {
    const { region, root } = parseKey(item.key) ?? {}
    const above = item.tiles.length > 0 && region ? this.parts.items.get(rootKey(region, root!)) : undefined
    return (above ?? item).tiles
  }

  zoneOf({ key, zone }: Item): number {
    if (zone !== undefined) return zone
    const { region, root } = parseKey(key)!
    const { items, live } = this.parts
    // A root that is not stored is the scene's, and untouched.
    return items.get(rootKey(region, root))?.zone ?? live.sceneZone(root) ?? 0
  }

  /** A scene's object also counts as in the open and where it first stood: all who show it there must hear of a change. */
  liesOn(item: Item, tiles: number, zones: Zones): boolean {
    if (!this.tilesOf(item).some(tileIndex => isOnTiles(item.key, tiles, tileIndex))) return false
    const sceneZone = this.parts.live.sceneZone(parseKey(item.key)?.id ?? '')
    return [this.zoneOf(item), ...(sceneZone === undefined ? [] : [0, sceneZone])].some(zone => isAmong(zones, zone))
  }

  parentOf(key: string): string | undefined {
    return this.assembly.definitionOf(parseKey(key)!.id, this.parts.items.proofsAt(key))?.blueprint.parent
  }

  definitionIn(item: Item): Definition | undefined {
    return this.assembly.definitionOf(parseKey(item.key)!.id, this.parts.items.proofsOf(item))
  }

  objectOf(item: Item): ObjectState | undefined {
    return this.assembly.objectOf(parseKey(item.key)!)
  }

  /** All but the roots of the families that these are in. */
  partsOf(some: readonly Item[]): Item[] {
    const roots = new Set(some.map(({ key }) => parseKey(key)!.root))
    const homes = new Set(some.map(({ position }) => homeRange(position).low))
    const ranges = some.length === 1 ? [pointRange(some[0].position)] : [...homes].map(homeRange)
    return ranges
      .flatMap(range => this.parts.items.within(range))
      .filter(({ key }) => {
        const parsed = parseKey(key)
        return parsed && parsed.depth > 0 && roots.has(parsed.root)
      })
  }

  /** An object with its parts, parents first. */
  familyOf(region: string, root: string): Item[] {
    const prefix = `o/${region}/${root}/`
    const found = this.parts.items.within(pointRange(positionOf(prefix))).filter(item => item.key.startsWith(prefix))
    return found.sort((a, b) => (a.key < b.key ? -1 : 1))
  }

  /** The parts of these objects, at any depth. */
  below(some: readonly Item[]): Item[] {
    const above = new Set(some)
    const { intake } = this.parts
    return this.partsOf(some).filter(part => intake.withAncestors([part]).some(one => one !== part && above.has(one)))
  }

  private put(key: string, object: ObjectState): Item {
    const { items, uploader, compaction, strays, tileMetres } = this.parts
    // The scene shows its own objects at home, unless a visitor is told otherwise.
    const tiles = [
      ...(object.isDead ? [] : [restTileOf(tileMetres, object)]),
      ...(object.isOfScene ? [homeTileOf(tileMetres, object)] : [])
    ]
    const { hash, removal, isFree } = object
    const summary = { hash, isRemoved: !!removal, isRunning: !isFree, tiles, zone: ownZoneOf(object) }
    const item = items.putRecords(key, summary, isBuried(object) ? tombstoneOf(object) : object.records)
    if (isBuried(object)) for (const part of this.below([item])) uploader.discard(part)
    compaction.notice(item)
    strays.notice(item)
    return item
  }

  /** Its home's keepers tell the region in which it rests, and the one that it has left. */
  private spread(item: Item, { region: home, root, depth }: ObjectKey, tiles: readonly TileIndex[]): void {
    const { items, archiveShards, uploader, intake } = this.parts
    const regions = new Set(tiles.map(regionOf))
    regions.delete(home)
    const replicas = regions.size > 0 ? archiveShards.replicas.covering(item.position) : []
    for (const region of replicas.length > 0 ? regions : []) {
      for (const one of depth === 0 ? this.familyOf(home, root) : intake.withAncestors([item])) {
        const copy = this.merge(objectKey({ ...parseKey(one.key)!, region }), items.proofsOf(one), true)
        if (!copy || copy.isSaved) continue
        if (replicas.some(({ raft }) => raft.lead)) uploader.noteWritten(copy, LEADER_MS)
        else uploader.note(copy, false)
      }
    }
  }
}

function ownZoneOf(object: ObjectState): number | undefined {
  for (let above = object.parent; above; above = above.parent) if (above.blueprint.container) return zoneOf(above.id)
  return object.leads ? object.zone : undefined
}
