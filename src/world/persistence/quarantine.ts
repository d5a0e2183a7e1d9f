// A copy that may have missed its object's removal stays out of sight until the archive has been asked.
import type { Core } from '../core.js'
import type { Fetched } from '../../keepers/shards/reader.js'
import { groupBy } from '../../model/lists.js'
import type { Entry } from '../objects/live-object.js'
import { keyOfEntry, parseKey, regionOf, tombstoneKey } from '../../keepers/disk/object-keys.js'

/** Then it is shown as it was found. */
const PATIENCE_MS = 3000

export class Vetting {
  private readonly suspects = new Set<Entry>()
  private unasked: Entry[] = []

  constructor(private readonly core: Core) {}

  has(entry: Entry): boolean {
    return this.suspects.has(entry)
  }

  /** For one that is parked. */
  add(entry: Entry): void {
    if (this.has(entry)) return
    this.suspects.add(entry)
    if (this.unasked.push(entry) === 1) this.core.keepers.later(0, () => this.ask())
  }

  private ask(): void {
    const { store, keepers, now } = this.core
    const take = (fetched: readonly Fetched[]): void => {
      keepers.tombstones.take(fetched)
      for (const { key, sheets } of fetched) if (parseKey(key)) store.absorb(parseKey(key)!.id, sheets, () => now)
    }
    const homeOf = (entry: Entry): string => parseKey(keyOfEntry(store, entry))!.region
    for (const [home, entries] of groupBy(this.unasked.splice(0), homeOf)) {
      const tombstones = new Set(entries.map(({ definition }) => tombstoneKey(home, definition)))
      const keys = [...entries.map(entry => keyOfEntry(store, entry)), ...tombstones]
      const wait = { patienceMs: PATIENCE_MS, isImpatient: true }
      keepers.borrowing.fetch(keys, take, () => entries.forEach(entry => this.release(entry)), wait)
    }
  }

  private release(entry: Entry): void {
    const { store, keepers, now } = this.core
    const ending = keepers.tombstones.ending(entry)
    this.suspects.delete(entry)
    if (store.entries.get(entry.id) !== entry) return
    if (!ending) return store.list(entry)
    // The region in which it lay may have an old copy too.
    const key = tombstoneKey(regionOf(entry.shelf), entry.definition)
    store.absorb(entry.id, [ending], () => now)
    keepers.tombstones.take([{ key, sheets: [ending] }])
  }
}
