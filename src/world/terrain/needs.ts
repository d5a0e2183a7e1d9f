// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Item } from '../../keepers/disk/items.js'
import type { Keepers } from '../../keepers/keepers.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Ground } from '../../model/land.js'
import type { Parts as Below } from '../editing/needs.js'
import type { Waker } from '../physics/waker.js'

interface Parts extends Below {
  readonly hills: Ground | undefined
  /** Whether the scene lets people change the land. */
  readonly sculpting: boolean
  /** This peer's key on the network. Its data folder keeps it, and no two that run have the same. */
  readonly peerKey: Uint8Array
  readonly waker: Waker
  readonly keepers: Pick<Keepers, 'items' | 'archive' | 'volume' | 'options'>
  readonly decrees: { readonly banned: ReadonlySet<string> }

  // Of the folders above:
  readonly restorer: Below['restorer'] & { adoptItems(items: readonly Item[]): unknown }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
