// A creator replaces the stored tombstones of its own objects by range tombstones, which only it can sign.
import type { Core } from '../../world/core.js'
import { isTombstoneKey, type Item } from '../disk/items.js'
import { groupBy } from '../../model/lists.js'
import { MAX_RUNS, signRangeTombstone } from '../../wire/range-tombstone.js'
import type { Sheet } from '../../wire/records.js'
import { piecesOf, unionOf, type Run, type Runs } from '../../wire/runs.js'
import { parseKey, regionOf, tombstoneKey } from '../disk/object-keys.js'
import { serialsOf } from './tombstones.js'

/** Removals come in bursts, and one signature covers a burst. */
const EVERY_MS = 1000
/** A tombstone goes to its keepers first, since they tell the region in which the object lay. */
const PATIENCE_MS = 30_000

interface Removed {
  readonly tag: number
  readonly serial: number
  readonly regions: readonly string[]
}

export class Compaction {
  /** With the time at which each is compacted even if it is not saved. */
  private readonly tombstones = new Map<Item, number>()
  /** All that this person has removed, by the peer that defined it. One region's share alone would be full of gaps. */
  private readonly serials = new Map<number, Runs>()
  private compactAt = -Infinity

  constructor(private readonly core: Core) {}

  /** For any item that has come to this disk, or changed. */
  notice(item: Item): void {
    const { person, now, keepers } = this.core
    if (!item.isRemoved) return
    const sheets = keepers.items.sheetsOf(item)
    if (isTombstoneKey(item.key)) {
      const { person: signer, tag } = sheets[0].removed!
      if (signer === person) this.serials.set(tag, unionOf(this.serials.get(tag) ?? [], serialsOf(sheets)))
    } else if (keepers.archive.definitionIn(item)?.person === person && !this.tombstones.has(item))
      this.tombstones.set(item, now + PATIENCE_MS)
  }

  tick(isLeaving = false): void {
    const { now, keepers } = this.core
    if (now < this.compactAt && !isLeaving) return
    const due = [...this.tombstones].flatMap(([item, at]) => (item.isSaved || now >= at ? item : []))
    if (due.length === 0) return
    this.compactAt = now + EVERY_MS
    for (const item of due) this.tombstones.delete(item)
    const removed = [...due, ...keepers.archive.partsOf(due)].flatMap(item => this.removedIn(item))
    for (const [tag, some] of groupBy(removed, ({ tag }) => tag)) this.compact(tag, some)
  }

  private removedIn(item: Item): Removed[] {
    const { person, keepers } = this.core
    let entry = keepers.archive.entryOf(item)
    if (entry?.definition.person !== person || !entry.isCreatorsAlone) return []
    const { tag, serial } = entry.definition
    // The ledger would go on listing one that it knows. A part of a shared object could outlive a gift that races with this.
    while (entry && !entry.removal) entry = entry.isOwnedWithParent ? entry.parent : undefined
    if (!entry || entry.deeds.latest) return []
    return [{ tag, serial, regions: [parseKey(item.key)!.region, regionOf(entry.removal!.spot)] }]
  }

  private compact(tag: number, removed: readonly Removed[]): void {
    const { person, host, sheets, keepers } = this.core
    const { intake, items, saving } = keepers
    const added = removed.map(({ serial }): Run => [serial, serial + 1])
    const sign = (serials: Runs): Sheet =>
      sheets.readProof(
        signRangeTombstone({ person, tag, serials }, bytes => host.sign(bytes)),
        true
      )
    const signed = piecesOf(unionOf(this.serials.get(tag) ?? [], added), MAX_RUNS).map(sign)
    for (const region of new Set(removed.flatMap(({ regions }) => regions))) {
      const item = intake.merge(tombstoneKey(region, { person, tag }), signed, false)
      if (!item) continue
      items.mark(item, { isOwn: true })
      saving.noteWritten(item, 0)
    }
  }
}
