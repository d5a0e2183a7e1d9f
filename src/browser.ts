// The library in a browser. index.ts exports the same names.
import type { EnterOptions, Peer } from './api.js'
import { enter } from './entry/enter.js'
import { webPlatform } from './web/platform.js'

export type * from './api.js'
export { VorldError, type VorldErrorCode } from './errors.js'

/** Found, join or reopen a world. Resolves once the peer has its place; rejects with a `VorldError`. */
export function enterWorld(options: EnterOptions = {}): Promise<Peer> {
  return enter(options, webPlatform)
}
