// A peer that keeps the whole world copies the archive, again and again, and offers the keepers what they lack.
import type { Hashes } from '../../messaging/shard-messages.js'
import { differing } from '../../sync/reconciler.js'
import { WHOLE_RING } from '../../wire/ring.js'
import type { Fetched, Finished } from '../shards/reader.js'
import type { Needs } from './needs.js'

export const COPY_AGAIN_MS = 20_000
const RETRY_MS = 2000

type Parts = Needs<
  'items' | 'archiveShards' | 'shardReader' | 'intake' | 'uploader' | 'live' | 'options' | 'quota' | 'overlay'
>

export class Mirror {
  private copyAt = -Infinity

  constructor(private readonly parts: Parts) {}

  tick(): void {
    const { now, overlay, options } = this.parts
    if (!options.keepsAll || now < this.copyAt || !overlay.isPlaced) return
    this.copyAt = Infinity
    this.copy(isWhole => {
      this.copyAt = this.parts.now + (isWhole ? COPY_AGAIN_MS + 4 * (this.parts.now - now) : RETRY_MS)
    })
  }

  private copy(done: Finished): void {
    const { items, intake, uploader, archiveShards, shardReader, quota, live } = this.parts
    const listed = new Set<string>()
    const take = (fetched: Fetched[]): void => {
      for (const { key, hash, proofs } of fetched) {
        const item = quota.isFull && !items.get(key) ? undefined : intake.merge(key, proofs, true)
        if (!item) continue
        items.mark(item, { isOwn: true })
        // A member of the item's shard takes only its leader's word that the item is saved.
        uploader.note(item, item.isSaved || (item.hash === hash && !archiveShards.replicas.holds(item.position)))
        live.refresh(item)
      }
    }
    const wanted = (hashes: Hashes): string[] => {
      for (const { key } of hashes) {
        const item = items.get(key)
        listed.add(key)
        if (item) items.mark(item, { isOwn: true })
      }
      return differing(hashes, key => items.get(key)?.hash).filter(key => items.get(key) || !quota.isFull)
    }
    shardReader.copy(WHOLE_RING, wanted, take, isWhole => {
      for (const item of isWhole ? items.all : [])
        if (item.isOwn && !listed.has(item.key)) uploader.note(item, false, 0)
      done(isWhole)
    })
  }
}
