// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Behaviours } from '../../model/world.js'
import type { Pose, Request } from '../../wire/records.js'
import type { Parts as Below } from '../motion/needs.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Authority } from './authority.js'
import type { Hands } from './hands.js'
import type { Leases } from './leases.js'
import type { RequestQueue } from './request-queue.js'
import type { RequestServer } from './request-server.js'
import type { Run } from './run.js'
import type { Stewards } from './stewards.js'

export interface Parts extends Below {
  readonly behaviours: Behaviours
  /** Of the objects that this peer is the authority of. */
  readonly runs: Map<LiveObject, Run>
  readonly authority: Authority
  readonly stewards: Stewards
  readonly leases: Leases
  readonly hands: Hands
  readonly requestQueue: RequestQueue
  readonly requestServer: RequestServer

  // Of the folders above:
  readonly bodies: { readonly isUnavailable: boolean }
  readonly waker: { wake(object: LiveObject): void; wakeAround(object: LiveObject): void }
  readonly runner: {
    takes(object: LiveObject, message: string): boolean
    tell(object: LiveObject, request: Request): void
  }
  readonly editor: { put(object: LiveObject, pose: Pose): void; remove(object: LiveObject): void }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
