// What a checkpoint says of objects. Keepers let go of a removed one in steps, and a checkpoint must not catch it halfway.
import type { Core } from '../../world/core.js'
import { inOrder, Items } from '../disk/items.js'
import type { Bundle } from '../../messaging/keeper-messages.js'
import type { AnyRecord, Sheet } from '../../wire/records.js'
import type { Entry } from '../../world/objects/live-object.js'
import { Assembly, lineageOf, tombstoneOf } from '../archive/assembly.js'
import { keyOfEntry, parseKey, regionOf, restTileOf, tombstoneKey } from '../disk/object-keys.js'

export class Sifting {
  /** By id: the copies from all regions together. */
  private readonly objects = new Map<string, { keys: Set<string>; sheets: Sheet[] }>()
  /** By the key that they would have in no region. */
  private readonly tombstones = new Map<string, Set<Sheet>>()

  constructor(private readonly core: Core) {}

  /** For any item. */
  add(key: string, sheets: readonly Sheet[]): void {
    for (const sheet of sheets) {
      const creator = sheet.removed && tombstoneKey('', sheet.removed)
      if (creator) this.tombstones.set(creator, (this.tombstones.get(creator) ?? new Set()).add(sheet))
    }
    const { id } = parseKey(key) ?? {}
    if (id === undefined) return
    const known = this.objects.get(id)
    this.objects.set(id, { keys: (known?.keys ?? new Set()).add(key), sheets: [...(known?.sheets ?? []), ...sheets] })
  }

  /** `objects` counts the living. */
  finish(): { bundles: Bundle[]; objects: number } {
    const { store } = this.core
    const assembly = new Assembly(store, ({ id }) => this.objects.get(id)?.sheets ?? [])
    const kept = new Items(this.core, '', { set: () => {} })
    let objects = 0
    for (const { keys } of this.objects.values()) {
      const entry = [...keys].flatMap(key => assembly.entryOf(parseKey(key)!) ?? []).at(0)
      if (!entry || lineageOf(entry).some(one => this.isEnded(one) || (one !== entry && one.removal))) continue
      const summary = { hash: entry.hash, isRemoved: false, isRunning: false, tiles: [], zone: 0 }
      const keep = (key: string, records: readonly AnyRecord[]): unknown => kept.putRecords(key, summary, records)
      if (entry.removal) for (const key of keys) keep(key, tombstoneOf(entry))
      else {
        const away = keyOfEntry(store, entry, regionOf(restTileOf(store, entry)))
        objects++
        keep(keyOfEntry(store, entry), entry.records)
        if (keys.has(away)) keep(away, entry.records)
      }
    }
    return { bundles: kept.packAll([...kept.all].sort(inOrder)), objects }
  }

  private isEnded(entry: Entry): boolean {
    return [...(this.tombstones.get(tombstoneKey('', entry.definition)) ?? [])].some(sheet => entry.isEndedBy(sheet))
  }
}
