// Objects on disk. A keeper merges and checks them by the very rules that a viewer does.
import type { Core } from '../core.js'
import { bytesOf, type Item } from '../keepers/items.js'
import { homeRange, pointRange, positionOf } from '../keepers/ring.js'
import { MAX_ITEM_BYTES } from '../limits.js'
import { zoneOf } from '../records/ids.js'
import type { Definition, Sheet, Title } from '../records/records.js'
import { Entry } from '../store/entry.js'
import { restingFrame } from '../store/frames.js'
import { layersOf } from '../store/layers.js'
import {
  homeTileOf,
  isOnTiles,
  keyOfEntry,
  objectKey,
  parseKey,
  regionOf,
  rootKey,
  rootOf,
  type ObjectKey,
  type Tile
} from './keys.js'
import { isAmong, type Zones } from './zones.js'

/** The leader sends an object on to where it rests. The other members only make sure of that. */
const LEADER_MS = 300

export class Archive {
  constructor(private readonly core: Core) {}

  /** Of two chains of owners, the first given stands; `isFinal` puts these sheets first. */
  merge(key: string, sheets: readonly Sheet[], isFinal: boolean): Item | undefined {
    const { store, keepers } = this.core
    const { items } = keepers
    const [parsed, former] = [parseKey(key), items.get(key)]
    const held = new Set(former?.proofs.map(({ mark }) => mark))
    if (!parsed || sheets.every(({ mark }) => held.has(mark))) return former
    const stored = items.sheetsOf(former)
    const dispute = (title: Title): void => (isFinal ? undefined : keepers.disputes.raise(title, key))
    const entry = this.assemble(parsed, isFinal ? [...sheets, ...stored] : [...stored, ...sheets], dispute)
    if (!entry || entry.hash === 0 || !entry.isLasting || keyOfEntry(store, entry, parsed.region) !== key) return former
    const ending = keepers.tombstones.ending(entry, key)
    if (ending) {
      keepers.tombstones.erase(new Map([[key, ending]]))
      return undefined
    }
    if (entry.hash === former?.hash || bytesOf(entry.sheets) > MAX_ITEM_BYTES) return former
    const home = homeTileOf(store, entry)
    const rest = store.spotOf(restingFrame(rootOf(entry)).position, 0)
    // The scene shows its own objects at home, unless a visitor is told otherwise.
    const tiles = [...(entry.isDead ? [] : [rest]), ...(entry.isOfScene ? [home] : [])]
    const formerRest = former && this.tilesOf(former).at(0)
    const summary = { hash: entry.hash, isRemoved: entry.removal !== undefined, isRunning: !entry.isFree, tiles }
    const item = items.put(key, { ...summary, zone: ownZoneOf(entry) }, entry.sheets)
    keepers.compaction.notice(item)
    if (parsed.region === regionOf(home)) this.spread(item, parsed, [rest, formerRest ?? rest])
    return item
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
    return this.definitionOf(parseKey(key)!.id, items.sheetsOf(items.get(key)))?.blueprint.parent
  }

  definitionIn(item: Item): Definition | undefined {
    return this.definitionOf(parseKey(item.key)!.id, this.core.keepers.items.sheetsOf(item))
  }

  /** As its proofs make it, apart from the live world. */
  entryOf(item: Item): Entry | undefined {
    return this.assemble(parseKey(item.key)!, this.core.keepers.items.sheetsOf(item))
  }

  /** All but the roots of the families that these are in. */
  partsOf(some: readonly Item[]): Item[] {
    const roots = new Set(some.map(({ key }) => parseKey(key)!.root))
    const homes = new Set(some.map(({ position }) => homeRange(position).low))
    return [...homes]
      .flatMap(low => this.core.keepers.items.within(homeRange(low)))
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

  private definitionOf(id: string, sheets: readonly Sheet[]): Definition | undefined {
    const known = this.core.store.entries.get(id)
    if (known?.isOfScene) return known.definition
    for (const { records } of sheets)
      for (const record of records) if (record.kind === 'definition' && record.id === id) return record
    return undefined
  }

  private assemble(key: ObjectKey, sheets: readonly Sheet[], dispute?: (title: Title) => void): Entry | undefined {
    const { store, keepers } = this.core
    const definition = this.definitionOf(key.id, sheets)
    if (!definition) return undefined
    const { parent: parentId } = definition.blueprint
    let parent: Entry | undefined
    if (parentId !== undefined) {
      const above = { ...key, depth: key.depth - 1, id: parentId }
      parent =
        key.depth > 0
          ? this.assemble(above, keepers.items.sheetsOf(keepers.items.get(objectKey(above))))
          : store.entries.get(parentId)
      if (!parent?.mayHave(definition) || (key.depth === 0 && !parent.isFixture)) return undefined
    }
    const entry = new Entry(definition, parent, definition.birth === undefined)
    for (const { record } of layersOf(key.id, sheets)) {
      if (!entry.objection(record)) entry.merge(record, 0)
      else if (record.kind === 'title' && entry.deeds.disputes(record)) dispute?.(record)
    }
    return entry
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
