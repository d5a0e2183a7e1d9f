// What differs between Node and a browser.
import type { NamedScene } from '../identity/definition.js'
import type { EnterOptions } from '../api/types.js'
import type { SceneSource } from '../api/options.js'
import type { LoadTools } from '../formats/models/import.js'
import type { Network } from '../net/node/node.js'
import type { Identities } from '../storage/identity.js'
import type { Kept, Store } from '../storage/store.js'
import type { Behaviours } from '../world/index.js'

/** The options of `enterWorld` that bear on listening, checked. */
export interface ListenOptions extends Pick<
  EnterOptions,
  'host' | 'port' | 'servePage' | 'https' | 'announce' | 'publicUrl' | 'tls' | 'trustProxy' | 'upnp'
> {
  /** Asked for each connection, since a world's servers can be revised. */
  ice: () => { iceServers: RTCIceServer[]; isOutward: boolean }
}

export interface Upkeep {
  /** Resolves once the addresses are fit to give out. */
  ready: Promise<void>
  stop(): Promise<void>
}

export interface Endpoint extends Network {
  /** The page that this peer serves, with no fragment. */
  page?: string
  /** What the store should remember, for the addresses to be the same next time. */
  keep?: Partial<Kept>
  /** Keeps `addresses` and `page` true until it is stopped, and calls `changed` after each change. */
  maintain?(changed: () => void): Upkeep
}

export interface Platform extends Identities {
  openStore(data: string): Promise<Store>
  /** Any scene but `empty`, which needs no loading. */
  loadScene(source: SceneSource, behaviours: Behaviours): Promise<NamedScene>
  loadModelTools: LoadTools
  /** `invite` gives the page its invite: undefined until the peer is in the world, and in a private one. */
  prepare(options: ListenOptions, kept: Kept, invite: () => string | undefined): Promise<Endpoint>
  /** Calls `leave` when the host is about to discard the peer. Returns a function that undoes this. */
  onDiscard?(leave: () => void): () => void
  /** Tells at once, and at each change, whether the host has hidden the peer. Returns a function that undoes this. */
  watchHidden?(tell: (isHidden: boolean) => void): () => void
}
