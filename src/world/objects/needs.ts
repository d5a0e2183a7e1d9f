// What the parts of this folder may ask for. Each names its own few with `Needs`.
import type { Frame } from '../../crdt/frames.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Network } from '../../messaging/needs.js'
import type { Drives } from '../../model/world.js'
import type { Pose, Title, Update } from '../../wire/records.js'
import type { Containers } from './containers.js'
import type { Interest } from './interest.js'
import type { LiveObject } from './live-object.js'
import type { Store } from './store.js'
import type { Surroundings } from './surroundings.js'
import type { Tile } from './tile.js'
import type { Views } from './views.js'

/** Hears what happens to the objects. It is called in the middle of a change, so it must write nothing. */
export interface Listener {
  /** What follows from the object's records must be worked out again. */
  touched(object: LiveObject): void
  /** What it returns is called if the record changes anything. */
  merging(object: LiveObject, record: Update): () => void
  /** A repair or a removal has taken an object off the tile. */
  vacated(tile: Tile): void
  /** The title contradicts the one that its object holds. */
  disputed(title: Title): void
  /** A scene's object is back to its definition. */
  reset(object: LiveObject): void
}

export interface Parts extends Network {
  readonly handed: Drives | undefined
  readonly store: Store
  readonly interest: Interest
  readonly containers: Containers
  readonly surroundings: Surroundings
  readonly views: Views

  // Of the folders above:
  readonly listener: Listener
  readonly poses: { shown(object: LiveObject, at: number): Pose; shownFrame(object: LiveObject, at: number): Frame }
  readonly drives: ReadonlyMap<LiveObject, unknown>
  readonly hands: { isHolding(object: LiveObject): boolean }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
