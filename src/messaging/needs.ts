// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { KeepingOptions } from '../model/keeping.js'
import type { Member } from '../wire/configurations.js'
import type { Proofs } from '../wire/proofs.js'
import type { TileId } from '../wire/records.js'
import type { AddressBook } from './address-book.js'
import type { Given, LocalPeer } from './local-peer.js'
import type { Address } from './messages.js'
import type { Messenger } from './messenger.js'
import type { Neighbours } from './neighbours.js'

/** A tile, with its centre. */
export type Area = TileId & { readonly x: number; readonly z: number }

export interface TileRoots {
  /** The same object for the same tile. */
  at(tileId: TileId): Area
  isRoot(area: Area): boolean
  /** Undefined if that is this peer, or too far away to be known here. */
  rootOf(area: Area): Address | undefined
}

/** What envelopes need of the keepers. */
export interface Sealer {
  /** Drawn when the disk was new. */
  readonly volume: number
  /** A factor on timeouts. */
  readonly patience: number
  readonly options: Pick<KeepingOptions, 'streams' | 'readPeerRecord'>
  readonly epochs: { readonly rank: number; tell(to: Member): void }
  readonly journal: { readonly awaitedWrite: unknown; afterSync(synced: (failure?: string) => void): void }
}

/** What those above get of this folder. */
export interface Network extends LocalPeer {
  readonly proofs: Proofs
  readonly neighbours: Neighbours
  readonly addressBook: AddressBook
  readonly messenger: Messenger
}

interface Parts extends Network {
  readonly tiles: TileRoots
  readonly sealer: Sealer
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
