// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Keepers } from '../../keepers/keepers.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Parts as Below } from '../editing/needs.js'
import type { Archiver } from './archiver.js'
import type { Disputes } from './disputes.js'
import type { Publisher } from './publisher.js'
import type { RegionLoader } from './region-loader.js'
import type { Restorer } from './restorer.js'
import type { ResurrectionGuard } from './resurrection-guard.js'

type KeeperParts =
  | 'options'
  | 'journal'
  | 'items'
  | 'intake'
  | 'uploader'
  | 'archive'
  | 'archiveShards'
  | 'shardReader'
  | 'tombstones'
  | 'ledger'
  | 'decrees'

export interface Parts extends Below {
  readonly keepers: Pick<Keepers, KeeperParts>
  readonly archiver: Archiver
  readonly restorer: Restorer
  readonly regionLoader: RegionLoader
  readonly resurrectionGuard: ResurrectionGuard
  readonly publisher: Publisher
  readonly disputes: Disputes
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
