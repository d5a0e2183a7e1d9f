// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Parts as Below } from '../archive/needs.js'
import type { BlockStore } from './block-store.js'

interface Parts extends Below {
  readonly blockStore: BlockStore
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
