// One caller's reading of one asset: which blocks it needs next, and when a level is whole.
import { concatBytes } from '@noble/hashes/utils.js'
import type { AssetReader } from '../../model/keeping.js'
import { MAX_ASSET_BYTES } from '../../model/limits.js'
import { Refusal } from '../../model/refusal.js'
import { readManifest } from '../../wire/blocks.js'
import type { BlockStore } from './block-store.js'

export class Download {
  /** The one being gathered; 0 for the manifest too. */
  level = 0
  /** Digests, in their order. */
  missing = new Set<string>()
  isOver = false
  private levels?: string[][]
  /** Held here as well, since a full disk takes none. */
  private readonly blocks = new Map<string, Uint8Array>()

  constructor(
    private readonly blockStore: BlockStore,
    readonly asset: string,
    readonly reader: AssetReader,
    /** When it last got a block, or had to leave its turn to others. */
    public movedAt: number
  ) {
    this.gather([asset])
  }

  get hasManifest(): boolean {
    return this.levels !== undefined
  }

  take(digest: string, data: Uint8Array, now: number): void {
    if (this.isOver || !this.missing.delete(digest)) return
    this.blocks.set(digest, data)
    this.movedAt = now
    if (this.missing.size === 0) this.advance()
  }

  end(refusal?: Refusal): void {
    if (this.isOver) return
    this.isOver = true
    this.reader.done(refusal ? { refusal } : { value: undefined })
  }

  private gather(digests: readonly string[]): void {
    for (const digest of digests) {
      const data = this.blocks.get(digest) ?? this.blockStore.read(this.asset, digest)
      if (data) this.blocks.set(digest, data)
      else this.missing.add(digest)
    }
    if (this.missing.size === 0) this.advance()
  }

  private advance(): void {
    if (!this.levels) {
      const levels = (this.levels = readManifest(this.blocks.get(this.asset)!))
      if (!levels) return this.end(new Refusal('bad-option', 'That id is not of an asset that this version can read.'))
      const isHeld = (digests: string[]): boolean =>
        digests.every(digest => this.blockStore.proofOf(this.asset, digest))
      this.level = Math.max(0, levels.findLastIndex(isHeld))
      return this.gather(levels[this.level])
    }
    const pieces = this.levels[this.level].map(digest => this.blocks.get(digest)!)
    if (pieces.reduce((sum, { length }) => sum + length, 0) > MAX_ASSET_BYTES)
      return this.end(new Refusal('too-large', `That asset has over ${MAX_ASSET_BYTES >> 20} MiB.`))
    this.reader.level(concatBytes(...pieces))
    if (++this.level === this.levels.length) this.end()
    else this.gather(this.levels[this.level])
  }
}
