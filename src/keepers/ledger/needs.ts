// What this folder's parts may ask for. Each picks its few with `Needs`.
import type { Decree } from '../../model/objects.js'
import type { Given } from '../../messaging/local-peer.js'
import type { Range } from '../../wire/ring.js'
import type { Parts as Below } from '../archive/needs.js'
import type { Ledger } from './ledger.js'

/** One signer's last decree that names or drops a person as a keeper. */
export interface Naming {
  readonly by: string
  readonly sequence: number
  readonly isInForce: boolean
}

export interface Parts extends Below {
  readonly ledger: Ledger

  // Of the folders above:
  readonly decrees: { readonly namings: ReadonlyMap<string, readonly Naming[]>; issue(decree: Decree): void }
  readonly recovery?: { readonly isAboutToHandOver: boolean }
  readonly saves: { offerToLedger(range: Range, listed: ReadonlyMap<string, number>): void }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
