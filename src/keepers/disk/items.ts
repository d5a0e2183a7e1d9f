// A part of this peer's disk. An item is a key with the proofs that prove it: an object, a ledger's record, a block, and so on.
import { equalBytes, Malformed } from '../../../overlay/index.js'
import { BATCH_BYTES, MAX_BATCH, type Bundle } from '../../messaging/shard-messages.js'
import { MAX_ITEM_BYTES, MAX_PROOFS } from '../../model/limits.js'
import type { KeyHash } from '../../sync/reconciler.js'
import { excerptOf, isSameBatch } from '../../wire/excerpts.js'
import { idFrom } from '../../wire/ids.js'
import { MAX_KEY_BYTES } from '../../wire/ledger-values.js'
import { fingerprintOf, isDivisible, type Proofs } from '../../wire/proofs.js'
import { proofsOf, type AnyRecord, type Proof, type ProofOf } from '../../wire/records.js'
import { positionOf, type Range } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { SAVED } from '../../wire/signed.js'
import { inOrder } from './item-order.js'
import type { Journal } from './journal.js'
import { RingIndex } from './ring-index.js'

/** A running object is saved again within this time, if it still runs. */
const SETTLING_MS = 20_000

const storedItem = s.struct({
  key: s.text(MAX_KEY_BYTES),
  hash: s.i32,
  fingerprints: s.list(s.u48, MAX_PROOFS),
  isOwn: s.flag,
  isSaved: s.flag,
  isRemoved: s.flag,
  isRunning: s.flag,
  zone: s.optional(s.i32),
  tiles: s.list(s.struct({ tileX: s.wide, tileZ: s.wide }), 2)
})

/**
 * For an object: `tiles` are where a visitor must be given it, and `isRunning` says that it may be moving. `zone` is
 * missing for a part that is in its root's.
 */
export type Summary = Pick<s.Of<typeof storedItem>, 'hash' | 'isRemoved' | 'isRunning' | 'tiles' | 'zone'>

interface StoredProof {
  /** Its signer can choose it, so two proofs may have the same. */
  readonly fingerprint: number
  /** Its place on the disk: its fingerprint, unless another proof has that place. */
  readonly slot: number
  /** Of a batch, only the records that its users have. */
  bytes: Uint8Array
  /** Parsed when it is first needed. */
  proof: Proof | undefined
  readonly users: Set<Item>
  /** A batch's users have changed since `bytes` were made. */
  isStale: boolean
}

export interface Item extends Summary {
  readonly key: string
  readonly position: number
  proofs: StoredProof[]
  /** Of an object. Until it changes, one that was loaded has all that its proofs say of it. */
  records?: readonly AnyRecord[]
  /** Its share of its proofs' bytes, roughly. */
  weight: number
  /** This peer wrote it or owns it, and so keeps it after its keepers have it. */
  isOwn: boolean
  /** Its keepers have all of it. */
  isSaved: boolean
  changedAt: number
  /** Its proofs when it was last saved, while it is not. */
  savedProofs?: readonly StoredProof[]
}

/** Whether the receiver should have this proof of the item already. */
export type Omission = (item: Item, fingerprint: number) => boolean

interface Parts {
  readonly now: number
  readonly journal: Pick<Journal, 'set'>
  readonly proofs: Pick<Proofs, 'readProof'>
}

export class Items {
  bytes = 0
  /** Of those, the proofs of saved values. */
  savedBytes = 0
  private readonly byKey = new Map<string, Item>()
  private readonly byPosition = new RingIndex<Item>()
  private readonly proofs = new Map<number, StoredProof>()

  /** `space` is the prefix of its keys on the disk. */
  constructor(
    private readonly parts: Parts,
    private readonly space = ''
  ) {}

  load(disk: ReadonlyMap<string, Uint8Array>): void {
    for (const [key, bytes] of disk) {
      if (!key.startsWith(this.itemKey(''))) continue
      const { fingerprints, ...read } = s.decode(storedItem, bytes)
      const proofs = fingerprints.map(slot => this.proofAt(slot, disk.get(this.proofKey(slot)), undefined))
      const item = Object.assign(blankItem(read.key), read, { proofs, weight: weightOf(proofs) })
      for (const { users } of proofs) users.add(item)
      this.index(item)
    }
  }

  get all(): Iterable<Item> {
    return this.byKey.values()
  }

  get(key: string): Item | undefined {
    return this.byKey.get(key)
  }

  within(range: Range): Item[] {
    return [...this.byPosition.slices(range)].flat()
  }

  /** The same in order, for a reader that may stop early. */
  *inOrder(range: Range): Generator<Item> {
    for (const slice of this.byPosition.slices(range)) yield* slice.sort(inOrder)
  }

  proofsOf(item: Item | undefined): Proof[] {
    return item?.records ? proofsOf(item.records) : (item?.proofs.map(stored => this.parsed(stored)) ?? [])
  }

  proofsAt(key: string): Proof[] {
    return this.proofsOf(this.get(key))
  }

  /** Those of one kind. */
  proofsAs<Kind extends Proof['kind']>(kind: Kind, key: string): Array<ProofOf<Kind>> {
    return this.proofsAt(key).filter((proof): proof is ProofOf<Kind> => proof.kind === kind)
  }

  /** For an item that is one proof. Unlike `put`, it does not take an equal hash for an equal proof. */
  replace(key: string, hash: number, proof: Proof): Item {
    const former = this.byKey.get(key)
    if (former?.hash === hash && !equalBytes(former.proofs[0].bytes, proof.bytes)) this.drop(former)
    return this.put(key, { hash, isRemoved: false, isRunning: false, tiles: [], zone: 0 }, [proof])
  }

  /** The item is then unsaved, unless it is as it was. */
  put(key: string, summary: Summary, proofs: readonly Proof[]): Item {
    const item = this.byKey.get(key)
    return item?.hash === summary.hash ? item : this.store(key, summary, proofs)
  }

  /** For an object, which is then unsaved. The rest of these records' batches stays off the disk. */
  putRecords(key: string, summary: Summary, records: readonly AnyRecord[]): Item {
    return this.store(key, summary, proofsOf(records), records)
  }

  private store(key: string, summary: Summary, proofs: readonly Proof[], records?: readonly AnyRecord[]): Item {
    let item = this.byKey.get(key)
    const formerProofs = item?.proofs ?? []
    const all = proofs.map(proof => {
      const slot = this.slotFor(proof)
      if (!this.proofs.has(slot)) this.parts.journal.set(this.proofKey(slot), proof.bytes)
      return this.proofAt(slot, proof.bytes, proof)
    })
    const stored = [...new Set(all)]
    const { hash, isRemoved, isRunning, tiles, zone } = summary
    if (!item) this.index((item = blankItem(key)))
    if (item.isSaved) item.savedProofs = formerProofs
    Object.assign(item, { hash, isRemoved, isRunning, tiles, zone, proofs: stored, records, isSaved: false })
    item.weight = weightOf(stored)
    item.changedAt = this.parts.now
    for (const one of stored) {
      one.users.add(item)
      this.outdate(one)
    }
    const unused = formerProofs.filter(one => !stored.includes(one))
    this.release(item, unused)
    this.write(item)
    return item
  }

  mark(item: Item, { isOwn = item.isOwn, isSaved = item.isSaved }: Partial<Pick<Item, 'isOwn' | 'isSaved'>>): void {
    // One that was dropped meanwhile would be written without its proofs.
    if (this.byKey.get(item.key) !== item || (isOwn === item.isOwn && isSaved === item.isSaved)) return
    this.write(Object.assign(item, { isOwn, isSaved }, isSaved && { savedProofs: undefined }))
  }

  drop(item: Item): void {
    if (this.byKey.get(item.key) !== item) return
    this.byKey.delete(item.key)
    this.byPosition.delete(item)
    this.bytes -= overheadOf(item)
    this.release(item, item.proofs)
    this.parts.journal.set(this.itemKey(item.key), undefined)
  }

  /** All, or those that pass the test. */
  dropAll(isDropped: (item: Item) => boolean = () => true): void {
    for (const item of this.byKey.values()) if (isDropped(item)) this.drop(item)
  }

  /** As many of the items as make a bundle, at least one, each behind those that it needs. */
  pack(
    items: readonly Item[],
    isOmitted?: Omission,
    needs: (item: Item) => Item[] = () => [],
    fullBytes = BATCH_BYTES
  ): Bundle {
    const proofs = new Map<number, Uint8Array>()
    const packed = new Map<Item, Bundle['items'][number]>()
    let [size, total] = [0, 0]
    const unsent = (item: Item): StoredProof[] =>
      item.proofs.filter(({ fingerprint }) => !proofs.has(fingerprint) && !isOmitted?.(item, fingerprint))
    for (const item of items) {
      let chain = [...needs(item), item].filter(one => !packed.has(one))
      for (const stored of chain.flatMap(one => one.proofs)) this.trim(stored)
      const added = bytesOf(chain.flatMap(unsent))
      // A bundle tells its proofs apart by their fingerprints.
      const isAmbiguous = item.proofs.some(
        ({ fingerprint, bytes }) => !equalBytes(proofs.get(fingerprint) ?? bytes, bytes)
      )
      if (isAmbiguous && item.proofs.length === 1) break
      const isFull = size >= fullBytes || packed.size + chain.length > MAX_BATCH || total + added > MAX_ITEM_BYTES
      if (packed.size > 0 && isFull) break
      if (added > MAX_ITEM_BYTES) chain = [item]
      size += bytesOf(unsent(item)) + overheadOf(item) + 6 * item.proofs.length
      total += added
      for (const one of chain) {
        for (const { fingerprint, bytes } of unsent(one)) proofs.set(fingerprint, bytes)
        packed.set(one, entryOf(one))
      }
    }
    return { items: [...packed.values()], proofs: [...proofs.values()] }
  }

  /** All of them, each bundle whole in itself. */
  packAll(items: readonly Item[]): Bundle[] {
    const bundles: Bundle[] = []
    for (let at = 0; at < items.length; at += bundles.at(-1)!.items.length)
      bundles.push(this.pack(items.slice(at, at + MAX_BATCH)))
    return bundles
  }

  /** Throws `Malformed`. Each wanted item comes with those of its proofs that are in the bundle, or stored here. */
  unpack({ items, proofs }: Bundle, isWanted = (_key: string) => true): Array<KeyHash & { proofs: Proof[] }> {
    const sent = new Map(proofs.map(bytes => [fingerprintOf(bytes), bytes]))
    const read = new Map<number, Proof>()
    const proofWith = (fingerprint: number): Proof | [] => {
      const [own, bytes] = [this.proofs.get(fingerprint), sent.get(fingerprint)]
      if (own?.fingerprint === fingerprint && (!bytes || equalBytes(bytes, own.bytes)))
        return this.parsed(bytes ? own : this.trim(own))
      if (bytes && !read.has(fingerprint)) read.set(fingerprint, this.parts.proofs.readProof(bytes))
      return read.get(fingerprint) ?? []
    }
    return items
      .filter(({ key }) => isWanted(key))
      .map(({ key, hash, fingerprints }) => ({ key, hash, proofs: fingerprints.flatMap(proofWith) }))
  }

  private parsed(stored: StoredProof): Proof {
    return (stored.proof ??= this.parts.proofs.readProof(stored.bytes, true))
  }

  private slotFor(proof: Proof): number {
    const { fingerprint, bytes } = proof
    const digests = proof.kind === 'batch' ? proof.digests : undefined
    const isFree = (slot: number): boolean => {
      const held = this.proofs.get(slot)
      return !held || (digests ? isSameBatch(this.parsed(held), proof) : equalBytes(held.bytes, bytes))
    }
    let slot = fingerprint
    while (!isFree(slot))
      slot =
        slot === fingerprint ? Number.parseInt(idFrom(digests?.signed ?? bytes).slice(0, 12), 16) : (slot + 1) % 2 ** 48
    return slot
  }

  private proofAt(slot: number, bytes: Uint8Array | undefined, proof: Proof | undefined): StoredProof {
    let stored = this.proofs.get(slot)
    if (!stored) {
      if (!bytes) throw new Malformed('an item without its proof')
      stored = { fingerprint: fingerprintOf(bytes), slot, bytes, proof, users: new Set(), isStale: false }
      this.proofs.set(slot, stored)
      this.weigh(bytes, 1)
    }
    return stored
  }

  private release(item: Item, proofs: readonly StoredProof[]): void {
    for (const stored of proofs) {
      if (!stored.users.delete(item)) continue
      if (stored.users.size > 0) this.outdate(stored)
      else {
        this.proofs.delete(stored.slot)
        this.weigh(stored.bytes, -1)
        this.parts.journal.set(this.proofKey(stored.slot), undefined)
      }
    }
  }

  /** Its users come and go one by one, so it is trimmed only when its bytes are needed. */
  private outdate(stored: StoredProof): void {
    if (!isDivisible(stored.bytes)) return
    stored.isStale = true
    this.parts.journal.set(this.proofKey(stored.slot), () => this.trim(stored).bytes)
  }

  private trim(stored: StoredProof): StoredProof {
    if (!stored.isStale) return stored
    const held = this.parsed(stored)
    const used = [...stored.users].flatMap(
      ({ key, records }) =>
        records?.filter(({ proof }) => proof && isSameBatch(proof, held)) ??
        held.records.filter(({ id }) => key.endsWith(id))
    )
    const bytes = excerptOf(used)
    this.bytes += bytes.length - stored.bytes.length
    return Object.assign(stored, { bytes, isStale: false, proof: equalBytes(bytes, held.bytes) ? held : undefined })
  }

  private weigh(stored: Uint8Array, sign: number): void {
    this.bytes += sign * stored.length
    if (stored[0] === SAVED) this.savedBytes += sign * stored.length
  }

  private index(item: Item): void {
    this.byKey.set(item.key, item)
    this.byPosition.add(item)
    this.bytes += overheadOf(item)
  }

  private itemKey(key: string): string {
    return `${this.space}item/${key.replace(/[^ -~]+/gu, encodeURIComponent)}`
  }

  private proofKey(slot: number): string {
    return `${this.space}proof/${slot.toString(36)}`
  }

  private write(item: Item): void {
    this.parts.journal.set(this.itemKey(item.key), () =>
      s.encode(storedItem, { ...item, fingerprints: item.proofs.map(({ slot }) => slot) })
    )
  }
}

/** With every field, so that all items have one shape for the engine. */
function blankItem(key: string): Item {
  return {
    key,
    position: positionOf(key),
    hash: 0,
    isRemoved: false,
    isRunning: false,
    tiles: [],
    zone: undefined,
    proofs: [],
    records: undefined,
    weight: 0,
    isOwn: false,
    isSaved: false,
    changedAt: -Infinity,
    savedProofs: undefined
  }
}

/** An item as a bundle lists it. */
export function entryOf({
  key,
  hash,
  proofs
}: KeyHash & { proofs: ReadonlyArray<{ fingerprint: number }> }): Bundle['items'][number] {
  return { key, hash, fingerprints: proofs.map(({ fingerprint }) => fingerprint) }
}

/** Whether its keepers had this proof when the item was last saved. */
export function wasSaved({ savedProofs }: Item, fingerprint: number): boolean {
  return savedProofs?.some(proof => proof.fingerprint === fingerprint) ?? false
}

/** Whether its stored place may be out of date. */
export function mayBeMoving({ isRunning, changedAt }: Item, now: number): boolean {
  return isRunning && now - changedAt < SETTLING_MS
}

export function bytesOf(proofs: ReadonlyArray<{ bytes: Uint8Array }>): number {
  return proofs.reduce((sum, { bytes }) => sum + bytes.length, 0)
}

function overheadOf({ key }: Item): number {
  return 2 * key.length + 32
}

/** A batch of many objects counts for little in each. */
function weightOf(proofs: readonly StoredProof[]): number {
  return proofs.reduce((sum, { bytes }) => sum + (bytes[0] === 1 ? Math.min(bytes.length, 200) : bytes.length / 4), 150)
}
