// The blocks on this peer's disk: those that it has added, those that it keeps for a shard, and those that it has used.
import { concatBytes } from '@noble/hashes/utils.js'
import type { Answer } from '../../model/keeping.js'
import { CALL_TIMEOUT_MS, MAX_ASSET_BYTES, MAX_ASSET_LEVELS } from '../../model/limits.js'
import { notStored, Refusal } from '../../model/refusal.js'
import { assetIn, cut, digestIn, isBlockKey, prefixOf, readManifest } from '../../wire/blocks.js'
import type { Block, Proof } from '../../wire/records.js'
import type { Item } from '../disk/items.js'
import type { Needs } from './needs.js'

const CHECK_MS = 100
/** Of the quota. Beyond this, blocks that their keepers have make room, the longest unused first. */
const CACHE_SHARE = 0.5
const EVICTED_SHARE = 0.05

type Parts = Needs<'items' | 'archiveShards' | 'uploader' | 'options' | 'journal' | 'quota' | 'clock' | 'proofs'>

export class BlockStore {
  private evictAt = -Infinity

  constructor(private readonly parts: Parts) {}

  proofOf(asset: string, digest: string): Block | undefined {
    return this.parts.items.proofsAs('block', prefixOf(asset) + digest).at(0)
  }

  /** Also marks it as used. */
  read(asset: string, digest: string): Uint8Array | undefined {
    const item = this.parts.items.get(prefixOf(asset) + digest)
    if (item) item.changedAt = this.parts.now
    return this.proofOf(asset, digest)?.data
  }

  store(key: string, proof: Proof): Item | undefined {
    const { items } = this.parts
    if (proof.kind !== 'block' || proof.digest !== digestIn(key)) return items.get(key)
    return items.replace(key, proof.fingerprint | 1, proof)
  }

  /** Whoever has used a block offers it to its keepers, should they lack it. */
  cache(asset: string, proof: Block): void {
    const { items, uploader } = this.parts
    this.makeRoom()
    const item = this.parts.quota.isFull ? undefined : this.store(prefixOf(asset) + proof.digest, proof)
    if (!item) return
    items.mark(item, { isOwn: true })
    uploader.noteWitnessed(item)
  }

  /** For an asset that came from outside the world. */
  cacheWhole(levels: readonly Uint8Array[]): void {
    const { id, blocks } = cut(levels)
    for (const block of blocks) this.cache(assetIn(id)!, this.parts.proofs.readAs('block', block, true))
  }

  /** Undefined unless all its blocks are here. */
  levelsOf(asset: string): Uint8Array[] | undefined {
    const manifest = this.read(asset, asset)
    const levels = manifest && readManifest(manifest)?.map(digests => digests.map(digest => this.read(asset, digest)))
    return levels?.flat().every(Boolean) ? levels.map(blocks => concatBytes(...(blocks as Uint8Array[]))) : undefined
  }

  /** Returns the id. `kept` is answered when the keepers have it all. */
  add(levels: readonly Uint8Array[], kept: Answer<undefined>): string {
    const { proofs, items, uploader, journal, quota } = this.parts
    const bytes = checkedSize(levels)
    this.makeRoom()
    if (quota.usedBytes + bytes > quota.bytes) throw new Refusal('full', "The asset does not fit this peer's quota.")
    const { id, blocks } = cut(levels)
    const prefix = prefixOf(assetIn(id)!)
    const added = blocks.map(block => {
      const proof = proofs.readAs('block', block, true)
      const item = this.store(prefix + proof.digest, proof)!
      items.mark(item, { isOwn: true })
      uploader.noteWritten(item, 0)
      return item
    })
    journal.afterSync(failure => (failure ? kept({ refusal: notStored(failure) }) : this.awaitKeepers(added, kept)))
    return id
  }

  private awaitKeepers(unsaved: readonly Item[], kept: Answer<undefined>, movedAt = this.parts.now): void {
    const { now, clock } = this.parts
    const left = unsaved.filter(({ isSaved }) => !isSaved)
    if (left.length === 0) return kept({ value: undefined })
    if (now - movedAt < CALL_TIMEOUT_MS)
      return clock.later(CHECK_MS, () => this.awaitKeepers(left, kept, left.length < unsaved.length ? now : movedAt))
    const message = "The asset's keepers do not answer, or are full. This peer has it, and goes on offering it."
    kept({ refusal: new Refusal('unreachable', message) })
  }

  private makeRoom(): void {
    const { now, items, archiveShards, uploader, options, quota } = this.parts
    if (options.keepsAll || quota.usedBytes < CACHE_SHARE * quota.bytes || now < this.evictAt) return
    const spare = [...items.all].filter(
      ({ key, isSaved, position }) => isBlockKey(key) && isSaved && !archiveShards.replicas.holds(position)
    )
    if (spare.length === 0) this.evictAt = now + CALL_TIMEOUT_MS
    for (const item of spare.sort((a, b) => a.changedAt - b.changedAt || 0)) {
      if (quota.usedBytes < (CACHE_SHARE - EVICTED_SHARE) * quota.bytes) break
      uploader.discard(item)
    }
  }
}

function checkedSize(levels: readonly Uint8Array[]): number {
  const isList = Array.isArray(levels) && levels.length > 0 && levels.length <= MAX_ASSET_LEVELS
  if (!isList || !levels.every(level => level instanceof Uint8Array))
    throw new Refusal('bad-option', `An asset is a Uint8Array, or a list of 1 to ${MAX_ASSET_LEVELS} of them.`)
  const bytes = levels.reduce((sum, { length }) => sum + length, 0)
  if (bytes > MAX_ASSET_BYTES) throw new Refusal('too-large', `An asset has at most ${MAX_ASSET_BYTES >> 20} MiB.`)
  return bytes
}
