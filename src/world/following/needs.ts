// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Parts } from '../persistence/needs.js'

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
