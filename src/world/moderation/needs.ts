// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { LedgerStatus } from '../../model/objects.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Parts as Below } from '../objects/needs.js'

interface Parts extends Below {
  // Of the folders above:
  readonly terrain: { outdate(plot: string): void } | undefined

  // Of the keepers:
  readonly decrees: { readonly evicted: ReadonlySet<string>; bars(object: LiveObject): boolean }
  readonly ledger: {
    readonly status: { readonly current: LedgerStatus | undefined }
    read(key: string, done: (value: string | undefined) => void): void
  }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
