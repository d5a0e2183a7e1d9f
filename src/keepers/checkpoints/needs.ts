// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Decrees } from '../decrees/decrees.js'
import type { Parts as Below } from '../ledger/needs.js'

export interface Parts extends Below {
  readonly decrees: Decrees
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
