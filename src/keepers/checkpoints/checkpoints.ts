// A world, or one person's things, as pages that prove themselves.
import { storedBundle, type Bundle } from '../../messaging/shard-messages.js'
import type { Answer, Page } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_DECREES } from '../../model/limits.js'
import { Refusal } from '../../model/refusal.js'
import { differing } from '../../sync/reconciler.js'
import { assetIn, prefixOf } from '../../wire/blocks.js'
import { kindOf, thingIn, valueOf } from '../../wire/ledger-values.js'
import type { Proof } from '../../wire/records.js'
import { pointRange, positionOf, WHOLE_RING, type Range } from '../../wire/ring.js'
import * as s from '../../wire/schema.js'
import { GATHERING_MS } from '../archive/replica.js'
import { isObjectKey, isRecordKey, isSavedKey } from '../disk/item-keys.js'
import { inOrder } from '../disk/item-order.js'
import { entryOf, type Item } from '../disk/items.js'
import { homeRegionOf } from '../disk/object-keys.js'
import { readingIn, type Records } from '../ledger/records.js'
import type { Fetched, Finished, Page as Listed, Query } from '../shards/reader.js'
import type { Parts } from './needs.js'
import { countLost } from './shrinkage.js'
import { Sieve } from './sieve.js'

/** Format 2 may hold saved values, excerpts, tombstones without definitions, and decrees that name keepers. */
const FORMAT = 2
/** Long enough for a range without a majority to be repaired. */
const REPAIR_MS = 60_000
/** A ledger of several shards is read again while it changes, so that the copy is of one moment. */
const LEDGER_PASSES = 8

const SILENT = 'The keepers of a part of the world do not answer.'
const GATHERING =
  'A part of the world has lost its keepers, and their successors may not have gathered it all yet; try again when ' +
  `the world's peers have run for ${GATHERING_MS / 60_000} minutes, or use the folder of one that keeps the whole world.`

const RESTLESS = "The ledger's groups kept trading with each other while they were read; try again at a quieter time."

export const pageShape = s.struct({ format: s.count, bundle: storedBundle, decrees: s.list(s.bytes(512), MAX_DECREES) })

type Scope = 'world' | 'inventory'

export class Checkpoints {
  constructor(private readonly parts: Parts) {}

  collect(scope: Scope, emit: (page: Page) => void, done: Answer<{ objects: number; records: number }>): void {
    const { shardReader, items, intake, decrees, options, ledger, quota } = this.parts
    const range = scope === 'world' ? WHOLE_RING : ledger.copies.ownRange
    // A new shard begins with next to nothing, so only a peer that has a copy of its own can do with one.
    const hasCopy = Boolean(options.keepsAll) && !quota.isFull
    const patienceMs = hasCopy ? REPAIR_MS : CALL_TIMEOUT_MS
    let isGathering = false
    const written = new Map<string, number>()
    const [records, assets] = [new Set<string>(), new Set<string>()]
    const sieve = new Sieve(this.parts)
    const queries: Query[] = [range]
    const write = (packed: Bundle, signed: readonly Uint8Array[] = []): void =>
      emit(s.encode(pageShape, { format: FORMAT, bundle: packed, decrees: signed }))
    const add = (fetched: readonly Fetched[]): void => {
      for (const { key, hash, proofs } of fetched) {
        written.set(key, hash)
        sieve.add(key, proofs)
        if (isRecordKey(key)) records.add(key)
      }
      const others = fetched.filter(({ key }) => !isObjectKey(key))
      const proofs = new Map(
        others.flatMap(({ proofs }) => proofs.map(({ fingerprint, bytes }) => [fingerprint, bytes]))
      )
      if (others.length > 0) write({ items: others.map(entryOf), proofs: [...proofs.values()] })
    }
    const take = (fetched: Fetched[]): void => {
      add(fetched)
      if (scope !== 'inventory') return
      queries.push(...fetched.flatMap(one => familyQueryOf(this.parts, one)))
      for (const prefix of fetched.flatMap(assetPrefixesOf)) {
        if (!assets.has(prefix)) queries.push({ ...pointRange(positionOf(prefix)), prefix })
        assets.add(prefix)
      }
    }
    const fetch = (listed: Listed, then: Finished): void => {
      const keys = listed.hashes.map(({ key }) => key)
      isGathering ||= listed.isGathering && !hasCopy
      if (isGathering) then(false)
      else shardReader.fetch(keys, take, then, { patienceMs })
    }
    // A new shard may have been given an item only after its range was read.
    const isLacking = ({ key, hash, isSaved }: Item): boolean => !isSaved || (hasCopy && written.get(key) !== hash)
    const next: Finished = isWhole => {
      if (!isWhole) return done({ refusal: new Refusal('unreachable', isGathering ? GATHERING : SILENT) })
      const query = queries.shift()
      if (query) return shardReader.list({ ...query, patienceMs }, fetch, next)
      for (const packed of items.packAll(intake.withAncestors(items.within(range).filter(isLacking).sort(inOrder))))
        add(items.unpack(packed))
      const { bundles, objects } = sieve.finish()
      for (const packed of bundles) write(packed)
      if (scope === 'world') write({ items: [], proofs: [] }, decrees.signed)
      done({ value: { objects, records: records.size } })
    }
    this.readLedger(range, take, refusal => {
      const own = refusal?.why && this.wholeCopy()
      if (refusal && !own) return done({ refusal })
      for (const packed of own?.items.packAll(own.items.within(range)) ?? []) take(own!.items.unpack(packed))
      next(true)
    })
  }

  countLost(earlier: readonly Page[], later: readonly Page[]): number {
    const bundlesOf = (pages: readonly Page[]): Bundle[] => pages.map(page => s.decode(pageShape, page).bundle)
    return s.unlessMalformed(() => countLost(this.parts.items, bundlesOf(earlier), bundlesOf(later))) ?? 0
  }

  restore(page: Page, isTrial: boolean): void {
    const { items, intake, uploader, decrees, ledger, options } = this.parts
    if (page[0] > FORMAT)
      throw new Refusal('bad-option', 'A newer version of Vorld wrote this checkpoint; upgrade to read it.')
    const read = s.unlessMalformed(() => {
      const decoded = s.decode(pageShape, page)
      const unpacked = items.unpack(decoded.bundle)
      const { items: listed } = decoded.bundle
      if (decoded.format === 0 || unpacked.some(({ proofs }, at) => proofs.length !== listed[at].fingerprints.length))
        return undefined
      return { unpacked, signed: decoded.decrees.map(bytes => decrees.read(bytes)) }
    })
    if (!read) throw new Refusal('bad-option', 'The checkpoint is damaged, or is of another world.')
    if (isTrial) return
    decrees.take(read.signed)
    if (options.isFounding && read.signed.length > 0) ledger.dismissKeepers()
    for (const { key, proofs } of read.unpacked) {
      if (options.isFounding && isSavedKey(key) && proofs[0]) ledger.seed(key, proofs[0])
      if (isRecordKey(key)) {
        this.restoreRecord(key, proofs[0])
        continue
      }
      const item = intake.merge(this.parts.refiler.keyFor(key, proofs), proofs, false)
      if (!item) continue
      items.mark(item, { isOwn: true })
      uploader.noteWritten(item)
    }
  }

  /** A reset begins its ledger with them. Otherwise they are evidence for a recovery, and make nobody a voter. */
  private restoreRecord(key: string, certificate: Proof | undefined): void {
    const { ledger, options } = this.parts
    if (!certificate || readingIn(certificate, key).version === 0) return
    if (options.isFounding) return ledger.seed(key, certificate)
    for (const records of [ledger.former.records, ledger.copies.records]) records.advance(key, certificate)
  }

  private readLedger(range: Range, take: (fetched: Fetched[]) => void, done: (refusal?: Refusal) => void): void {
    const { random, ledger } = this.parts
    const { shardReader, status } = ledger
    const known = new Map<string, number>()
    const pass = (left: number): void => {
      const wait = { patienceMs: CALL_TIMEOUT_MS / 2, view: Math.floor(random() * 2 ** 28) }
      const groups = new Set<string>()
      let isChanged = false
      const fetch = ({ hashes, config }: Listed, then: Finished): void => {
        const keys = differing(hashes, key => known.get(key))
        for (const { key, hash } of hashes) known.set(key, hash)
        isChanged ||= keys.some(isRecordKey)
        groups.add(config.id)
        shardReader.fetch(keys, take, then, wait)
      }
      shardReader.list({ ...range, ...wait }, fetch, isWhole => {
        if (!isWhole) done(status.refusal(status.failure))
        else if (!isChanged || groups.size === 1) done()
        else if (left > 1) pass(left - 1)
        else done(new Refusal('conflict', RESTLESS))
      })
    }
    pass(LEDGER_PASSES)
  }

  /** While the ledger is paused, a peer that keeps the whole world gives what it had last. */
  private wholeCopy(): Records | undefined {
    const { ledger, options, quota } = this.parts
    const { table, copies, former } = ledger
    if (!options.keepsAll || quota.isFull) return undefined
    if (ledger.hasWholeReplica) return table
    return copies.wholeOf !== undefined ? copies.records : former.records.keys.length > 0 ? former.records : undefined
  }
}

function familyQueryOf({ live, tileMetres }: Parts, { key, proofs }: Fetched): Query[] {
  const thing = kindOf(key) === 'thing' ? valueOf('thing', readingIn(proofs.at(0), key).value) : undefined
  if (!thing?.held) return []
  const { object } = thingIn(key)
  // A revision may have moved its home since the ledger noted that.
  const scenery = live.sceneObject(object)
  const prefix = `o/${scenery ? homeRegionOf(tileMetres, scenery) : thing.region}/${object}/`
  return [{ ...pointRange(positionOf(prefix)), prefix }]
}

/** Of the assets that an object's properties name. */
function assetPrefixesOf({ key, proofs }: Fetched): string[] {
  const props = proofs
    .flatMap(({ records }) => records.filter(({ id }) => key.endsWith(id)))
    .map(one => (one.kind === 'definition' ? one.blueprint.props : one.kind === 'edit' ? one.changes.props : undefined))
  return props.flatMap(some => Object.values(some ?? {}).flatMap(value => assetIn(value) ?? [])).map(prefixOf)
}
