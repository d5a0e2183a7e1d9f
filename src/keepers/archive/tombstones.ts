// Range tombstones in the archive. Each stands in for the objects that it names, so their items are deleted.
import { mix } from '../../../overlay/index.js'
import type { ObjectState } from '../../crdt/object-state.js'
import type { Hashes } from '../../messaging/shard-messages.js'
import { groupBy } from '../../model/lists.js'
import { differing } from '../../sync/reconciler.js'
import { sizeOf, unionOf, type Intervals } from '../../wire/intervals.js'
import { names } from '../../wire/range-tombstone.js'
import type { Definition, Proof, RangeTombstone } from '../../wire/records.js'
import { homeRange, overlaps, pointRange, type Range } from '../../wire/ring.js'
import { isObjectKey, isTombstoneKey } from '../disk/item-keys.js'
import type { Item } from '../disk/items.js'
import { keyOfObject, parseKey, regionIn, tombstoneKey, TOMBSTONES } from '../disk/object-keys.js'
import type { Fetched } from '../shards/reader.js'
import type { Needs } from './needs.js'

const BORROW_AGAIN_MS = 10_000
/** Under one key: room for more gaps than a person may have living objects. Merging costs the square of it. */
const MAX_PIECES = 96

type Parts = Needs<
  'items' | 'archiveShards' | 'shardReader' | 'archive' | 'intake' | 'uploader' | 'compaction' | 'live'
>

export class Tombstones {
  private borrowAt = -Infinity
  /** So that a region's proofs are read once, and not for each tombstone. */
  private readonly definitions = new WeakMap<Item, Definition | undefined>()

  constructor(private readonly parts: Parts) {}

  merge(key: string, proofs: readonly Proof[]): Item | undefined {
    const { items, compaction } = this.parts
    const [region, former] = [regionIn(key), items.get(key)]
    const given = proofs
      .filter(proof => proof.kind === 'rangeTombstone')
      .filter(proof => region !== undefined && tombstoneKey(region, proof) === key)
    const held = items.proofsAs('rangeTombstone', key)
    const added = given
      .filter(({ fingerprint }) => !held.some(one => one.fingerprint === fingerprint))
      .slice(0, MAX_PIECES)
    if (added.length === 0) return former
    const { needed, serials } = leanest([...held, ...added])
    if (needed.length > MAX_PIECES || sizeOf(serials) === sizeOf(serialsOf(held))) return former
    const hash = serials.reduce((sum, [first, end]) => mix(mix(sum ^ first) + end), 0)
    const item = items.put(key, { hash, isRemoved: true, isRunning: false, tiles: [], zone: 0 }, needed)
    compaction.notice(item)
    this.sweep(item, needed)
    return item
  }

  /** The one on this disk that ends the object, in the region of `key`. */
  ending(object: ObjectState, key = keyOfObject(this.parts.tileMetres, object)): Proof | undefined {
    const { items } = this.parts
    const proofs = items.proofsAt(tombstoneKey(parseKey(key)!.region, object.definition))
    return proofs.find(proof => object.isEndedBy(proof))
  }

  /** Deletes the items with their parts', and tells the live world. */
  erase(ended: ReadonlyMap<string, Proof>): void {
    const { items, archive, uploader, live } = this.parts
    for (const [key, proof] of ended) live.learn(parseKey(key)!.id, proof)
    const stored = [...ended.keys()].flatMap(key => items.get(key) ?? [])
    for (const item of [...stored, ...archive.below(stored)]) uploader.discard(item)
  }

  /** They stay on this disk until their keepers are known to have them. */
  readonly take = (fetched: ReadonlyArray<Pick<Fetched, 'key' | 'proofs'>>): void => {
    for (const { key, proofs } of fetched) {
      const item = isTombstoneKey(key) ? this.merge(key, proofs) : undefined
      if (item && !item.isSaved) this.parts.uploader.note(item, false)
    }
  }

  /** For items that their keepers lack, perhaps because they were removed. */
  consult(lacked: readonly Item[]): void {
    const { intake, shardReader } = this.parts
    const keys = intake.withAncestors(lacked).flatMap(item => {
      const definition = isObjectKey(item.key) ? this.definitionOf(item) : undefined
      return definition?.birth ? tombstoneKey(parseKey(item.key)!.region, definition) : []
    })
    for (const some of groupBy([...new Set(keys)], regionIn).values()) shardReader.fetch(some, this.take)
  }

  /** A shard that holds any of a region needs its tombstones, which lie at the region's start. */
  isNeeded({ position }: Item): boolean {
    return this.parts.archiveShards.replicas.all.some(({ config }) => overlaps(config, homeRange(position)))
  }

  tick(): void {
    const { now, archiveShards, shardReader, items } = this.parts
    if (now < this.borrowAt) return
    this.borrowAt = now + BORROW_AGAIN_MS
    const wanted = (listed: Hashes): string[] => differing(listed, key => items.get(key)?.hash)
    const starts = archiveShards.replicas.all
      .filter(({ config }) => this.holdsObjects(config))
      .map(({ config }) => homeRange(config.low).low)
    for (const start of new Set(starts))
      if (!archiveShards.replicas.holds(start))
        shardReader.copy({ ...pointRange(start), prefix: TOMBSTONES }, wanted, this.take, () => {})
  }

  /** Of the region in which the range begins. */
  private holdsObjects({ low, high }: Range): boolean {
    return this.parts.items.within({ low, high: Math.min(high, homeRange(low).high) }).length > 0
  }

  private sweep({ key, position }: Item, proofs: readonly RangeTombstone[]): void {
    const { items, archive } = this.parts
    const prefix = `o/${regionIn(key)}/`
    const ended = new Map<string, Proof>()
    for (const item of items.within(homeRange(position))) {
      const definition = item.key.startsWith(prefix) ? this.definitionOf(item) : undefined
      const proof = definition && proofs.find(one => names(one, definition))
      if (proof && archive.objectOf(item)?.isEndedBy(proof)) ended.set(item.key, proof)
    }
    this.erase(ended)
  }

  private definitionOf(item: Item): Definition | undefined {
    if (!this.definitions.has(item)) this.definitions.set(item, this.parts.archive.definitionIn(item))
    return this.definitions.get(item)
  }
}

export function serialsOf(proofs: readonly RangeTombstone[]): Intervals {
  return unionOf(...proofs.map(({ removed }) => removed))
}

/** Without those that add nothing to larger ones. */
function leanest(proofs: readonly RangeTombstone[]): { needed: RangeTombstone[]; serials: Intervals } {
  const needed: RangeTombstone[] = []
  let serials: Intervals = []
  for (const proof of proofs.toSorted((a, b) => sizeOf(b.removed) - sizeOf(a.removed))) {
    const wider = unionOf(serials, proof.removed)
    if (sizeOf(wider) > sizeOf(serials)) needed.push(proof)
    serials = wider
  }
  return { needed, serials }
}
