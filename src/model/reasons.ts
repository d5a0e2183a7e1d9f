// The reasons that `explain` gives. They are public.
import type { PauseReason } from './objects.js'

/** Why something is seen, or is not. */
export type SightReason =
  | 'in-view'
  | 'too-far'
  /** A container's wall is between the two. */
  | 'container'
  /** This peer knows nothing by that id or name. */
  | 'unknown'
  /** It was near, and is no longer there. */
  | 'gone'
  /** Its person is banned. */
  | 'banned'
  /** Objects: removed, left out of a revised scene, in an inventory, ended with the peer that made it, removed by decree, or in another's home. */
  | 'removed'
  | 'revised'
  | 'stowed'
  | 'expired'
  | 'decree'
  | 'home'
  /** Peers: it has no avatar, was caught cheating, is still finding its place, or has no link. */
  | 'no-avatar'
  | 'quarantined'
  | 'arriving'
  | 'alone'

/** Why an object's behaviours do not act. */
export interface Fault {
  /** Nobody runs it, and this peer lacks the behaviour or has older code for it; or it has lately thrown here. */
  problem: 'missing-behaviour' | 'old-behaviour' | 'threw'
  /** Its type. */
  behaviour: string
}

/** What a call waits for: other peers' receipts, an object's authority, the archive, the ledger's voters, or its turn. */
export type WaitReason = 'witnesses' | 'authority' | 'archive' | 'voters' | 'conflict' | PauseReason
