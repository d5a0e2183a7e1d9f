// What the parts of this folder may ask for, beside what those below may. Each names its own few with `Needs`.
import type { Given } from '../../messaging/local-peer.js'
import type { Parts as Below } from '../authority/needs.js'
import type { Plots } from '../moderation/plots.js'
import type { Editor } from './editor.js'

export interface Parts extends Below {
  readonly editor: Editor
  readonly plots: Plots

  // Of the folders above:
  readonly quota: { readonly bytes: number; readonly isOverfull: boolean }
  readonly transactions: { isGiving(id: string): boolean }
}

export type Needs<Name extends keyof Parts = never> = Pick<Parts, Name | Given>
