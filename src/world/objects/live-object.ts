// An object in this peer's store: its merged records, and where the store has filed it.
import type { Frame } from '../../crdt/frames.js'
import { ObjectState } from '../../crdt/object-state.js'
import type { ObjectView } from '../../model/world.js'
import type { Pose } from '../../wire/records.js'
import type { Tile } from './tile.js'

/** A view, with all that it was made from. */
export interface Shown {
  view: ObjectView
  frame: Frame
  hash: number
  pose: Pose
  parent: Shown | undefined
  at: number
}

const NONE: readonly number[] = []

export class LiveObject extends ObjectState {
  declare parent: LiveObject | undefined
  /** When the state was written, by this peer's clock. */
  stateAt = 0
  /** A decree, or a home in which it stands, hides it. */
  isBarred = false
  readonly children: LiveObject[] = []
  tile!: Tile
  /** Where its definition put it. That tile remembers it when it has moved away. */
  home!: Tile
  /** Since when it has been off its tile, kept only to refute older copies. */
  parkedAt: number | undefined = undefined
  /** What it has added to its tile's hash. */
  listedHash = 0
  /** Its latest hashes before this one, while it has lain on this tile. It holds all that those stood for. */
  formerHashes: readonly number[] = NONE
  /** Kept by `Views`. */
  shown: Shown | undefined = undefined

  get isParked(): boolean {
    return this.parkedAt !== undefined
  }

  override get isDead(): boolean {
    return this.isBarred || super.isDead
  }

  /** Dead, and on no tile's list: the archive, or its creator's absence, would end any copy that came back. */
  get hasVanished(): boolean {
    if (this.isTied ? this.isDead : this.removal && !this.isOfScene) return true
    return !this.isOfScene && this.parent !== undefined && (this.parent.hasVanished || !!this.parent.removal)
  }
}
