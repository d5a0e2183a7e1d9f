// What differs between Node and a browser.
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Libp2pOptions } from 'libp2p'
import type { NamedScene } from '../entry/definition.js'
import type { Settings } from '../entry/options.js'
import type { LoadTools } from '../formats/models/import.js'
import type { Transport } from '../net/addresses.js'
import type { Succession } from '../storage/identity.js'
import type { Kept, Store } from '../storage/store.js'
import type { Behaviours } from '../world/index.js'

/** How one peer reaches others and is reached. */
export interface Endpoint {
  /** Laid over the configuration that all peers share. */
  libp2p: Pick<Libp2pOptions, 'transports' | 'connectionGater' | 'services'>
  listen: string[]
  /** What others are told to dial. Empty for a peer that cannot listen. */
  addresses: Multiaddr[]
  /** The kinds of address that this peer dials, best first. */
  dials: Transport[]
  /** The page that this peer serves, with no fragment. */
  page?: string
  /** What the store should remember, for the addresses to be the same next time. */
  keep?: Partial<Kept>
}

export interface Platform {
  openStore(data: string): Promise<Store>
  /** The seed of the person whose keys a store holds, if any. */
  readPerson(data: string): Promise<Uint8Array | undefined>
  writePerson(data: string, seed: Uint8Array, succeed: Succession): Promise<void>
  /** Any scene but `empty`, which needs no loading. */
  loadScene(nameOrPath: string, behaviours: Behaviours): Promise<NamedScene>
  loadModelTools: LoadTools
  /** `invite` gives the page its invite: undefined until the peer is in the world, and in a private one. */
  prepare(settings: Settings, kept: Kept, invite: () => string | undefined): Promise<Endpoint>
  /** Calls `leave` when the host is about to discard the peer. Returns a function that undoes this. */
  onDiscard?(leave: () => void): () => void
  /** Tells at once, and at each change, whether the host has hidden the peer. Returns a function that undoes this. */
  watchHidden?(tell: (isHidden: boolean) => void): () => void
}
