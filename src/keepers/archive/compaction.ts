// A creator replaces the stored tombstones of its own objects by range tombstones, which only it can sign.
import { groupBy } from '../../model/lists.js'
import { piecesOf, unionOf, type Interval, type Intervals } from '../../wire/intervals.js'
import { MAX_INTERVALS, signRangeTombstone } from '../../wire/range-tombstone.js'
import type { Proof } from '../../wire/records.js'
import { isTombstoneKey } from '../disk/item-keys.js'
import type { Item } from '../disk/items.js'
import { parseKey, regionOf, tombstoneKey } from '../disk/object-keys.js'
import type { Needs } from './needs.js'
import { serialsOf } from './tombstones.js'

/** Removals come in bursts, and one signature covers a burst. */
const EVERY_MS = 1000
/** A tombstone goes to its keepers first, since they tell the region in which the object lay. */
const PATIENCE_MS = 30_000

interface Removed {
  readonly incarnation: number
  readonly serial: number
  readonly regions: readonly string[]
}

type Parts = Needs<'items' | 'archive' | 'intake' | 'uploader' | 'host' | 'proofs'>

export class Compaction {
  /** With the time at which each is compacted even if it is not saved. */
  private readonly tombstones = new Map<Item, number>()
  /** All that this person has removed, by the peer that defined it. One region's share alone would be full of gaps. */
  private readonly serials = new Map<number, Intervals>()
  private compactAt = -Infinity

  constructor(private readonly parts: Parts) {}

  /** For any item that has come to this disk, or changed. */
  notice(item: Item): void {
    const { person, now, items, archive } = this.parts
    if (!item.isRemoved) return
    if (isTombstoneKey(item.key)) {
      const proofs = items.proofsAs('rangeTombstone', item.key)
      const [{ person: signer, incarnation }] = proofs
      if (signer === person)
        this.serials.set(incarnation, unionOf(this.serials.get(incarnation) ?? [], serialsOf(proofs)))
    } else if (archive.definitionIn(item)?.person === person && !this.tombstones.has(item))
      this.tombstones.set(item, now + PATIENCE_MS)
  }

  tick(isLeaving = false): void {
    const { now, archive } = this.parts
    if (now < this.compactAt && !isLeaving) return
    const due = [...this.tombstones].flatMap(([item, at]) => (item.isSaved || now >= at ? item : []))
    if (due.length === 0) return
    this.compactAt = now + EVERY_MS
    for (const item of due) this.tombstones.delete(item)
    const removed = [...due, ...archive.partsOf(due)].flatMap(item => this.removedIn(item))
    for (const [incarnation, some] of groupBy(removed, ({ incarnation }) => incarnation))
      this.compact(incarnation, some)
  }

  private removedIn(item: Item): Removed[] {
    const { person, archive } = this.parts
    let object = archive.objectOf(item)
    if (object?.definition.person !== person || !object.isCreatorsAlone) return []
    const { incarnation, serial } = object.definition
    // The ledger would go on listing one that it knows. A part of a shared object could outlive a gift that races with this.
    while (object && !object.removal) object = object.isOwnedWithParent ? object.parent : undefined
    if (!object || object.ownership.latest) return []
    return [{ incarnation, serial, regions: [parseKey(item.key)!.region, regionOf(object.removal!.tileId)] }]
  }

  private compact(incarnation: number, removed: readonly Removed[]): void {
    const { person, host, proofs, intake, items, uploader } = this.parts
    const added = removed.map(({ serial }): Interval => [serial, serial + 1])
    const sign = (serials: Intervals): Proof =>
      proofs.readProof(signRangeTombstone(person, incarnation, serials, host), true)
    const signed = piecesOf(unionOf(this.serials.get(incarnation) ?? [], added), MAX_INTERVALS).map(sign)
    for (const region of new Set(removed.flatMap(({ regions }) => regions))) {
      const item = intake.merge(tombstoneKey(region, { person, incarnation }), signed, false)
      if (!item) continue
      items.mark(item, { isOwn: true })
      uploader.noteWritten(item, 0)
    }
  }
}
