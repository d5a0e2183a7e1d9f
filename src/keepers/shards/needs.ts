// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Member } from '../../wire/configurations.js'
import type { Parts as Below } from '../disk/needs.js'
import type { Candidacy } from './candidacy.js'
import type { Replica } from './replica.js'

export interface Parts extends Below {
  readonly member: Member
  /** Stretches the waits after which others count as gone. A peer that is itself behind must not blame them. */
  readonly patience: number
  readonly candidacy: Candidacy
  /** In the archive and in the ledger. */
  readonly allReplicas: readonly Replica[]
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
