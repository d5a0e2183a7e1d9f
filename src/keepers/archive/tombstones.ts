// Range tombstones in the archive. Each stands in for the objects that it names, so their items are deleted.
import { mix } from '../../../overlay/index.js'
import type { Core } from '../../world/core.js'
import { isObjectKey, isTombstoneKey, type Item } from '../disk/items.js'
import { homeRange, overlaps, pointRange, type Range } from '../../wire/ring.js'
import type { Fetched } from '../shards/reader.js'
import { groupBy } from '../../model/lists.js'
import { names } from '../../wire/range-tombstone.js'
import type { Definition, Sheet } from '../../wire/records.js'
import { sizeOf, unionOf, type Runs } from '../../wire/runs.js'
import type { Entry } from '../../world/objects/live-object.js'
import { keyOfEntry, parseKey, regionIn, tombstoneKey, TOMBSTONES } from '../disk/object-keys.js'

const BORROW_AGAIN_MS = 10_000
/** Under one key: room for more gaps than a person may have living objects. Merging costs the square of it. */
const MAX_PIECES = 96

export class Tombstones {
  private borrowAt = -Infinity
  /** So that a region's proofs are read once, and not for each tombstone. */
  private readonly definitions = new WeakMap<Item, Definition | undefined>()

  constructor(private readonly core: Core) {}

  merge(key: string, sheets: readonly Sheet[]): Item | undefined {
    const { items, compaction } = this.core.keepers
    const [region, former] = [regionIn(key), items.get(key)]
    const given = sheets.filter(
      ({ removed }) => removed && region !== undefined && tombstoneKey(region, removed) === key
    )
    const held = items.sheetsOf(former)
    const added = given.filter(({ mark }) => !held.some(one => one.mark === mark)).slice(0, MAX_PIECES)
    if (added.length === 0) return former
    const { proofs, serials } = leanest([...held, ...added])
    if (proofs.length > MAX_PIECES || sizeOf(serials) === sizeOf(serialsOf(held))) return former
    const hash = serials.reduce((sum, [first, end]) => mix(mix(sum ^ first) + end), 0)
    const item = items.put(key, { hash, isRemoved: true, isRunning: false, tiles: [], zone: 0 }, proofs)
    compaction.notice(item)
    this.sweep(item, proofs)
    return item
  }

  /** The one on this disk that ends the object, in the region of `key`. */
  ending(entry: Entry, key = keyOfEntry(this.core.store, entry)): Sheet | undefined {
    const { items } = this.core.keepers
    const sheets = items.sheetsOf(items.get(tombstoneKey(parseKey(key)!.region, entry.definition)))
    return sheets.find(sheet => entry.isEndedBy(sheet))
  }

  /** Deletes the items with their parts', and tells the live world. */
  erase(ended: ReadonlyMap<string, Sheet>): void {
    const { store, keepers, now } = this.core
    const { items, archive, saving } = keepers
    for (const [key, sheet] of ended) store.absorb(parseKey(key)!.id, [sheet], () => now)
    const stored = [...ended.keys()].flatMap(key => items.get(key) ?? [])
    for (const item of [...stored, ...archive.below(stored)]) saving.discard(item)
  }

  /** They stay on this disk until their keepers are known to have them. */
  readonly take = (fetched: ReadonlyArray<Pick<Fetched, 'key' | 'sheets'>>): void => {
    for (const { key, sheets } of fetched) {
      const item = isTombstoneKey(key) ? this.merge(key, sheets) : undefined
      if (item && !item.isSaved) this.core.keepers.saving.note(item, false)
    }
  }

  /** For items that their keepers lack, perhaps because they were removed. */
  consult(lacked: readonly Item[]): void {
    const { intake, borrowing } = this.core.keepers
    const keys = intake.withAncestors(lacked).flatMap(item => {
      const definition = isObjectKey(item.key) ? this.definitionOf(item) : undefined
      return definition?.birth ? tombstoneKey(parseKey(item.key)!.region, definition) : []
    })
    for (const some of groupBy([...new Set(keys)], regionIn).values()) borrowing.fetch(some, this.take, () => {})
  }

  /** A set that holds any of a region needs its tombstones, which lie at the region's start. */
  isNeeded({ position }: Item): boolean {
    return this.core.keepers.sets.seats.all.some(({ charter }) => overlaps(charter, homeRange(position)))
  }

  tick(): void {
    const { now, keepers } = this.core
    const { sets, borrowing, items } = keepers
    if (now < this.borrowAt) return
    this.borrowAt = now + BORROW_AGAIN_MS
    const isWanted = ({ key, hash }: Pick<Fetched, 'key' | 'hash'>): boolean => items.get(key)?.hash !== hash
    const starts = sets.seats.all
      .filter(({ charter }) => this.holdsObjects(charter))
      .map(({ charter }) => homeRange(charter.low).low)
    for (const start of new Set(starts))
      if (sets.seats.covering(start).length === 0)
        borrowing.copy({ ...pointRange(start), prefix: TOMBSTONES }, isWanted, this.take, () => {})
  }

  /** Of the region in which the range begins. */
  private holdsObjects({ low, high }: Range): boolean {
    return this.core.keepers.items.within({ low, high: Math.min(high, homeRange(low).high) }).length > 0
  }

  private sweep({ key, position }: Item, sheets: readonly Sheet[]): void {
    const { items, archive } = this.core.keepers
    const prefix = `o/${regionIn(key)}/`
    const ended = new Map<string, Sheet>()
    for (const item of items.within(homeRange(position))) {
      const definition = item.key.startsWith(prefix) ? this.definitionOf(item) : undefined
      const sheet = definition && sheets.find(one => names(one, definition))
      if (sheet && archive.entryOf(item)?.isEndedBy(sheet)) ended.set(item.key, sheet)
    }
    this.erase(ended)
  }

  private definitionOf(item: Item): Definition | undefined {
    if (!this.definitions.has(item)) this.definitions.set(item, this.core.keepers.archive.definitionIn(item))
    return this.definitions.get(item)
  }
}

export function serialsOf(sheets: readonly Sheet[]): Runs {
  return unionOf(...sheets.map(({ removed }) => removed!.serials))
}

/** Without those that add nothing to larger ones. */
function leanest(sheets: readonly Sheet[]): { proofs: Sheet[]; serials: Runs } {
  const proofs: Sheet[] = []
  let serials: Runs = []
  for (const sheet of sheets.toSorted((a, b) => sizeOf(b.removed!.serials) - sizeOf(a.removed!.serials))) {
    const wider = unionOf(serials, sheet.removed!.serials)
    if (sizeOf(wider) > sizeOf(serials)) proofs.push(sheet)
    serials = wider
  }
  return { proofs, serials }
}
