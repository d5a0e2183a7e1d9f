// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { TileIndex } from '../../crdt/tiles.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Ground } from '../../model/land.js'
import type { Definition } from '../../wire/records.js'
import type { Parts as Below } from '../editing/needs.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Waker } from '../physics/waker.js'

interface Parts extends Below {
  readonly hills: Ground | undefined
  /** Whether the scene lets people change the land. */
  readonly sculpting: boolean
  readonly waker: Waker
  /** This peer's key on the network, which its data folder keeps. */
  readonly peerKey: Uint8Array

  // Of the folders above, and of the keepers:
  readonly restorer: Below['restorer'] & {
    adoptStored(tile: TileIndex, isWanted: (one: Definition) => boolean): LiveObject[]
  }
  readonly decrees: { readonly banned: ReadonlySet<string> }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
