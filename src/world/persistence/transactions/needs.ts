// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Ledger } from '../../../keepers/ledger/ledger.js'
import type { Given } from '../../../messaging/local-peer.js'
import type { Parts as Below } from '../needs.js'
import type { Transactions } from './transactions.js'

export interface Parts extends Below {
  readonly ledger: Ledger
  readonly transactions: Transactions
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
