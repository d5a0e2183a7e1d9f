// Objects on disk. A keeper merges and checks them by the very rules that a viewer does.
import { equalBytes } from '../../../overlay/index.js'
import type { Core } from '../../world/core.js'
import { bytesOf, type Item } from '../disk/items.js'
import { homeRange, pointRange, positionOf } from '../../wire/ring.js'
import { MAX_ITEM_BYTES } from '../../model/limits.js'
import { zoneOf } from '../../wire/ids.js'
import type { Definition, Sheet, Title } from '../../wire/records.js'
import type { Entry } from '../../world/objects/live-object.js'
import { Assembly, isBare, isBuried, lineageOf, tombstoneOf } from './assembly.js'
import {
  homeTileOf,
  isOnTiles,
  keyOfEntry,
  objectKey,
  parseKey,
  regionOf,
  restTileOf,
  rootKey,
  type ObjectKey,
  type Tile
} from '../disk/object-keys.js'
import { isAmong, type Zones } from '../shards/zones.js'

/** The leader sends an object on to where it rests. The other members only make sure of that. */
const LEADER_MS = 300

export class Archive {
  private readonly assembly: Assembly

  constructor(private readonly core: Core) {
    this.assembly = new Assembly(core.store, key => core.keepers.items.sheetsOf(core.keepers.items.get(objectKey(key))))
  }

  /** Of two chains of owners, the first given stands; `isFinal` puts these sheets first. */
  merge(key: string, sheets: readonly Sheet[], isFinal: boolean): Item | undefined {
    const { store, keepers } = this.core
    const { items } = keepers
    const [parsed, former] = [parseKey(key), items.get(key)]
    const stored = items.sheetsOf(former)
    const isHeld = (sheet: Sheet): boolean =>
      stored.some(one => one === sheet || (one.mark === sheet.mark && equalBytes(one.bytes, sheet.bytes)))
    if (!parsed || sheets.every(isHeld)) return former
    const dispute = (title: Title): void => (isFinal ? undefined : keepers.disputes.raise(title, key))
    const entry = this.assembly.entryOf(parsed, isFinal ? [...sheets, ...stored] : [...stored, ...sheets], dispute)
    if (!entry || entry.hash === 0 || !entry.isLasting || lineageOf(entry.parent).some(isBuried)) return former
    if (!isBare(entry) && keyOfEntry(store, entry, parsed.region) !== key) return former
    const ending = keepers.tombstones.ending(entry, key)
    if (ending) {
      keepers.tombstones.erase(new Map([[key, ending]]))
      return undefined
    }
    if (entry.hash === former?.hash || bytesOf(entry.sheets) > MAX_ITEM_BYTES) return former
    const rest = restTileOf(store, entry)
    const formerRest = former && this.tilesOf(former).at(0)
    const item = this.put(key, entry)
    if (!isBare(entry) && parsed.region === regionOf(homeTileOf(store, entry)))
      this.spread(item, parsed, [rest, formerRest ?? rest])
    return item
  }

  /** For an item that was on the disk at the start. */
  review(item: Item): void {
    const { items, compaction, strays } = this.core.keepers
    const entry = item.isRemoved && parseKey(item.key) ? this.entryOf(item) : undefined
    const { isSaved } = item
    if (entry && isBuried(entry) && !isBare(entry)) return items.mark(this.put(item.key, entry), { isSaved })
    compaction.notice(item)
    strays.notice(item)
  }

  /** A part lies wherever its root does. */
  tilesOf(item: Item): readonly Tile[] {
    const { region, root } = parseKey(item.key) ?? {}
    const above = item.tiles.length > 0 && region ? this.core.keepers.items.get(rootKey(region, root!)) : undefined
    return (above ?? item).tiles
  }

  zoneOf({ key, zone }: Item): number {
    if (zone !== undefined) return zone
    const { region, root } = parseKey(key)!
    const { store, keepers } = this.core
    // A root that is not stored is the scene's, and untouched.
    return keepers.items.get(rootKey(region, root))?.zone ?? store.entries.get(root)?.home.zone ?? 0
  }

  /** A scene's object also counts as in the open and where it first stood: all who show it there must hear of a change. */
  liesOn(item: Item, tiles: number, zones: Zones): boolean {
    if (!this.tilesOf(item).some(tile => isOnTiles(item.key, tiles, tile))) return false
    const known = this.core.store.entries.get(parseKey(item.key)?.id ?? '')
    return (
      isAmong(zones, this.zoneOf(item)) ||
      (!!known?.isOfScene && [0, known.home.zone].some(zone => isAmong(zones, zone)))
    )
  }

  parentOf(key: string): string | undefined {
    const { items } = this.core.keepers
    return this.assembly.definitionOf(parseKey(key)!.id, items.sheetsOf(items.get(key)))?.blueprint.parent
  }

  definitionIn(item: Item): Definition | undefined {
    return this.assembly.definitionOf(parseKey(item.key)!.id, this.core.keepers.items.sheetsOf(item))
  }

  /** As its proofs make it, apart from the live world. */
  entryOf(item: Item): Entry | undefined {
    return this.assembly.entryOf(parseKey(item.key)!)
  }

  /** All but the roots of the families that these are in. */
  partsOf(some: readonly Item[]): Item[] {
    const roots = new Set(some.map(({ key }) => parseKey(key)!.root))
    const homes = new Set(some.map(({ position }) => homeRange(position).low))
    const ranges = some.length === 1 ? [pointRange(some[0].position)] : [...homes].map(homeRange)
    return ranges
      .flatMap(range => this.core.keepers.items.within(range))
      .filter(({ key }) => {
        const parsed = parseKey(key)
        return parsed && parsed.depth > 0 && roots.has(parsed.root)
      })
  }

  /** An object with its parts, parents first. */
  familyOf(region: string, root: string): Item[] {
    const prefix = `o/${region}/${root}/`
    const found = this.core.keepers.items
      .within(pointRange(positionOf(prefix)))
      .filter(item => item.key.startsWith(prefix))
    return found.sort((a, b) => (a.key < b.key ? -1 : 1))
  }

  /** The parts of these objects, at any depth. */
  below(some: readonly Item[]): Item[] {
    const above = new Set(some)
    const { intake } = this.core.keepers
    return this.partsOf(some).filter(part => intake.withAncestors([part]).some(one => one !== part && above.has(one)))
  }

  private put(key: string, entry: Entry): Item {
    const { store, keepers } = this.core
    const { items, saving, compaction, strays } = keepers
    // The scene shows its own objects at home, unless a visitor is told otherwise.
    const tiles = [
      ...(entry.isDead ? [] : [restTileOf(store, entry)]),
      ...(entry.isOfScene ? [homeTileOf(store, entry)] : [])
    ]
    const summary = {
      hash: entry.hash,
      isRemoved: !!entry.removal,
      isRunning: !entry.isFree,
      tiles,
      zone: ownZoneOf(entry)
    }
    const item = items.putRecords(key, summary, isBuried(entry) ? tombstoneOf(entry) : entry.records)
    if (isBuried(entry)) for (const part of this.below([item])) saving.discard(part)
    compaction.notice(item)
    strays.notice(item)
    return item
  }

  /** Its home's keepers tell the region in which it rests, and the one that it has left. */
  private spread(item: Item, { region: home, root, depth }: ObjectKey, tiles: readonly Tile[]): void {
    const { items, sets, saving, intake } = this.core.keepers
    const regions = new Set(tiles.map(regionOf))
    regions.delete(home)
    const seated = regions.size > 0 ? sets.seats.covering(item.position) : []
    for (const region of seated.length > 0 ? regions : []) {
      for (const one of depth === 0 ? this.familyOf(home, root) : intake.withAncestors([item])) {
        const copy = this.merge(objectKey({ ...parseKey(one.key)!, region }), items.sheetsOf(one), true)
        if (!copy || copy.isSaved) continue
        if (seated.some(({ raft }) => raft.lead)) saving.noteWritten(copy, LEADER_MS)
        else saving.note(copy, false)
      }
    }
  }
}

function ownZoneOf(entry: Entry): number | undefined {
  for (let above = entry.parent; above; above = above.parent) if (above.blueprint.container) return zoneOf(above.id)
  return entry.leads ? entry.zone : undefined
}
