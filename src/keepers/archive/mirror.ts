// A peer that keeps the whole world copies the archive, again and again, and offers the keepers what they lack.
import type { Core } from '../../world/wiring.js'
import { WHOLE_RING } from '../../wire/ring.js'
import type { Fetched, Finished } from '../shards/reader.js'

export const COPY_AGAIN_MS = 20_000
const RETRY_MS = 2000

export class Mirror {
  private copyAt = -Infinity

  constructor(private readonly core: Core) {}

  tick(): void {
    const { now, overlay, keepers } = this.core
    if (!keepers.options.keepsAll || now < this.copyAt || !overlay.isPlaced) return
    this.copyAt = Infinity
    this.copy(isWhole => {
      this.copyAt = this.core.now + (isWhole ? COPY_AGAIN_MS + 4 * (this.core.now - now) : RETRY_MS)
    })
  }

  private copy(done: Finished): void {
    const { keepers } = this.core
    const { items, intake, uploader, restorer, archiveShards, shardReader } = keepers
    const listed = new Set<string>()
    const take = (fetched: Fetched[]): void => {
      for (const { key, hash, proofs } of fetched) {
        const item = keepers.isFull && !items.get(key) ? undefined : intake.merge(key, proofs, true)
        if (!item) continue
        items.mark(item, { isOwn: true })
        // A member learns that from its leader alone.
        uploader.note(
          item,
          item.isSaved || (item.hash === hash && archiveShards.replicas.covering(item.position).length === 0)
        )
        restorer.refresh(item)
      }
    }
    const isWanted = ({ key, hash }: Pick<Fetched, 'key' | 'hash'>): boolean => {
      const item = items.get(key)
      listed.add(key)
      if (item) items.mark(item, { isOwn: true })
      return item ? item.hash !== hash : !keepers.isFull
    }
    shardReader.copy(WHOLE_RING, isWanted, take, isWhole => {
      for (const item of isWhole ? items.all : [])
        if (item.isOwn && !listed.has(item.key)) uploader.note(item, false, 0)
      done(isWhole)
    })
  }
}
