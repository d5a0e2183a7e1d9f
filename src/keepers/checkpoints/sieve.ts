// What a checkpoint says of objects. Keepers let go of a removed one in steps, and a checkpoint must not catch it halfway.
import type { ObjectState } from '../../crdt/object-state.js'
import type { Bundle } from '../../messaging/shard-messages.js'
import type { AnyRecord, Proof } from '../../wire/records.js'
import { Assembly, lineageOf, tombstoneOf } from '../archive/assembly.js'
import { inPackingOrder } from '../disk/item-order.js'
import { Items } from '../disk/items.js'
import { keyOfObject, parseKey, regionOf, restTileOf, tombstoneKey } from '../disk/object-keys.js'
import type { Needs } from './needs.js'

export class Sieve {
  /** By id: the copies from all regions together. */
  private readonly objects = new Map<string, { keys: Set<string>; proofs: Proof[] }>()
  /** By the key that they would have in no region. */
  private readonly tombstones = new Map<string, Set<Proof>>()

  constructor(private readonly parts: Needs<'live' | 'proofs'>) {}

  /** For any item. */
  add(key: string, proofs: readonly Proof[]): void {
    for (const proof of proofs) {
      const creator = proof.kind === 'rangeTombstone' && tombstoneKey('', proof)
      if (creator) this.tombstones.set(creator, (this.tombstones.get(creator) ?? new Set()).add(proof))
    }
    const { id } = parseKey(key) ?? {}
    if (id === undefined) return
    const known = this.objects.get(id)
    this.objects.set(id, { keys: (known?.keys ?? new Set()).add(key), proofs: [...(known?.proofs ?? []), ...proofs] })
  }

  /** `objects` counts the living. */
  finish(): { bundles: Bundle[]; objects: number } {
    const { now, live, proofs, tileMetres } = this.parts
    const assembly = new Assembly(live, ({ id }) => this.objects.get(id)?.proofs ?? [])
    const kept = new Items({ now, proofs, journal: { set: () => {} } })
    let objects = 0
    for (const { keys } of this.objects.values()) {
      const object = [...keys].flatMap(key => assembly.objectOf(parseKey(key)!) ?? []).at(0)
      if (!object || lineageOf(object).some(one => this.isEnded(one) || (one !== object && one.removal))) continue
      const summary = { hash: object.hash, isRemoved: false, isRunning: false, tiles: [], zone: 0 }
      const keep = (key: string, records: readonly AnyRecord[]): unknown => kept.putRecords(key, summary, records)
      if (object.removal) for (const key of keys) keep(key, tombstoneOf(object))
      else {
        const away = keyOfObject(tileMetres, object, regionOf(restTileOf(tileMetres, object)))
        objects++
        keep(keyOfObject(tileMetres, object), object.records)
        if (keys.has(away)) keep(away, object.records)
      }
    }
    return { bundles: kept.packAll(inPackingOrder([...kept.all])), objects }
  }

  private isEnded(object: ObjectState): boolean {
    return [...(this.tombstones.get(tombstoneKey('', object.definition)) ?? [])].some(proof => object.isEndedBy(proof))
  }
}
