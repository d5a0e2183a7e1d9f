// What the folders above get of this one.
import type { Network } from '../../messaging/needs.js'
import type { KeepingOptions } from '../../model/keeping.js'
import type { Journal } from './journal.js'
import type { Quota } from './quota.js'

export interface Parts extends Network {
  readonly options: Omit<KeepingOptions, 'stored'>
  readonly journal: Journal
  readonly quota: Quota
}
