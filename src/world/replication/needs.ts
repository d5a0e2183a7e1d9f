// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { TileIndex } from '../../crdt/tiles.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Address, Said } from '../../messaging/messages.js'
import type { EventRecord, Proof } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Parts as Below } from '../objects/needs.js'
import type { Tile } from '../objects/tile.js'
import type { Batcher } from './batcher.js'
import type { EventLog } from './event-log.js'
import type { EventOrder } from './event-order.js'
import type { FailureDetector } from './failure-detector.js'
import type { Handoff } from './handoff.js'
import type { Multicast } from './multicast.js'
import type { Precedence } from './precedence.js'
import type { Receipts } from './receipts.js'
import type { StateTransfer } from './state-transfer.js'

export interface Parts extends Below {
  readonly stats: Record<'written' | 'byGossip' | 'byNeighbour' | 'byRepair', number>
  readonly batcher: Batcher
  readonly multicast: Multicast
  readonly receipts: Receipts
  readonly precedence: Precedence
  readonly stateTransfer: StateTransfer
  readonly handoff: Handoff
  readonly eventLog: EventLog
  readonly eventOrder: EventOrder
  readonly failureDetector: FailureDetector

  // Of the folders above:
  readonly events: { happened(event: EventRecord): void }
  readonly leases: {
    /** Such an object is never handed on or forgotten. */
    isOwn(object: LiveObject): boolean
    farHolders(proof: Proof, tile: Tile): Address[]
  }
  readonly subscribers: { of(proof: Proof): Address[] }
  readonly archiver: {
    store(object: LiveObject, role: 'author'): void
    hold(objects: readonly LiveObject[], done: (heldIn: Said<'receipt'>['heldIn']) => void): void
    afterSync(synced: (failure?: string) => void): void
    isSaved(object: LiveObject): boolean
  }
  readonly restorer: {
    admit(object: LiveObject, isNew: boolean, isExpected: boolean): boolean
    reread(object: LiveObject, patienceMs: number, done: () => void): void
  }
  readonly regionLoader: { hurry(): void; tick(): void; isLoading(tile: TileIndex): boolean }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
