// The files at the top of this folder may ask for any part.
import type { Given } from '../messaging/local-peer.js'
import type { Wiring } from './wiring.js'

export type Parts = Wiring
export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
