// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { ObjectState } from '../../crdt/object-state.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Drives } from '../../model/world.js'
import type { Certificate, Proof, Title } from '../../wire/records.js'
import type { Item, Items } from '../disk/items.js'
import type { Parts as Below } from '../shards/needs.js'
import type { Finished, ShardReader } from '../shards/reader.js'
import type { Shards } from '../shards/shards.js'
import type { Archive } from './archive.js'
import type { Compaction } from './compaction.js'
import type { Intake } from './intake.js'
import type { Refiler } from './refiler.js'
import type { ArchiveReplica } from './replica.js'
import type { Strays } from './strays.js'
import type { Tombstones } from './tombstones.js'
import type { Uploader } from './uploader.js'

/** All that the keepers know of the live objects. */
export interface LiveWorld {
  readonly handed: Drives | undefined
  sceneObject(id: string): ObjectState | undefined
  /** Where the scene puts it. */
  sceneZone(id: string): number | undefined
  /** For an object that it may hold. */
  learn(id: string, proof: Proof): void
  /** The item's keepers have confirmed or corrected it. */
  refresh(item: Item): void
  /** The title contradicts the one that the item with this key holds. */
  dispute(title: Title, key: string): void
  /** Shows a transaction to its objects' viewers. `done` follows once their archive holds it. */
  publish(certificate: Certificate, done: Finished): void
  /** The decrees in force have changed. */
  decreed(): void
}

export interface Parts extends Below {
  readonly items: Items
  readonly archiveShards: Shards<ArchiveReplica>
  readonly shardReader: ShardReader
  readonly archive: Archive
  readonly intake: Intake
  readonly uploader: Uploader
  readonly tombstones: Tombstones
  readonly compaction: Compaction
  readonly strays: Strays
  readonly refiler: Refiler

  // Of the folders above:
  readonly blockStore: { store(key: string, proof: Proof): Item | undefined }
  readonly live: LiveWorld
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
