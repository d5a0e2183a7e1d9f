// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Network } from '../../messaging/needs.js'
import type { KeepingOptions } from '../../model/keeping.js'
import type { Journal } from './journal.js'
import type { Quota } from './quota.js'

export interface Parts extends Network {
  readonly options: Omit<KeepingOptions, 'stored'>
  readonly journal: Journal
  readonly quota: Quota
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
