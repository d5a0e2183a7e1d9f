// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Ground } from '../../model/land.js'
import type { Parts as Below } from '../authority/needs.js'
import type { Bodies } from './bodies.js'

interface Parts extends Below {
  /** Undefined where it is flat. */
  readonly hills: Ground | undefined
  readonly bodies: Bodies

  // Of the folders above:
  readonly terrain: { readonly version: number; riseAt: Ground } | undefined
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
