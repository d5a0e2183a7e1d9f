// A copy that may have missed its object's removal stays out of sight until the archive has been asked.
import { keyOfObject, parseKey, regionOf, tombstoneKey } from '../../keepers/disk/object-keys.js'
import type { Fetched } from '../../keepers/shards/reader.js'
import { groupBy } from '../../model/lists.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

/** Then it is shown as it was found. */
const PATIENCE_MS = 3000

export class ResurrectionGuard {
  private readonly suspects = new Set<LiveObject>()
  private unasked: LiveObject[] = []

  constructor(private readonly parts: Needs<'clock' | 'store' | 'keepers'>) {}

  has(object: LiveObject): boolean {
    return this.suspects.has(object)
  }

  /** For one that is parked. */
  add(object: LiveObject): void {
    if (this.has(object)) return
    this.suspects.add(object)
    if (this.unasked.push(object) === 1) this.parts.clock.later(0, () => this.ask())
  }

  private ask(): void {
    const { store, keepers, now, tileMetres } = this.parts
    const take = (fetched: readonly Fetched[]): void => {
      keepers.tombstones.take(fetched)
      for (const { key, proofs } of fetched) if (parseKey(key)) store.absorb(parseKey(key)!.id, proofs, () => now)
    }
    const homeOf = (object: LiveObject): string => parseKey(keyOfObject(tileMetres, object))!.region
    for (const [home, objects] of groupBy(this.unasked.splice(0), homeOf)) {
      const tombstones = new Set(objects.map(({ definition }) => tombstoneKey(home, definition)))
      const keys = [...objects.map(object => keyOfObject(tileMetres, object)), ...tombstones]
      const wait = { patienceMs: PATIENCE_MS, isImpatient: true }
      keepers.shardReader.fetch(keys, take, () => objects.forEach(object => this.release(object)), wait)
    }
  }

  private release(object: LiveObject): void {
    const { store, keepers, now } = this.parts
    const ending = keepers.tombstones.ending(object)
    this.suspects.delete(object)
    if (store.objects.get(object.id) !== object) return
    if (!ending) return store.list(object)
    // The region in which it lay may have an old copy too.
    const key = tombstoneKey(regionOf(object.tile), object.definition)
    store.absorb(object.id, [ending], () => now)
    keepers.tombstones.take([{ key, proofs: [ending] }])
  }
}
