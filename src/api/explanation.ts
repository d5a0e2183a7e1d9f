// What `explain` and the events about behaviours give. They are public, as all in types.ts is.
import type { Fault, SightReason, WaitReason } from '../model/reasons.js'

export type { Fault, SightReason, WaitReason }

/** Calls of one kind that have not been answered. */
export interface Waiting {
  /** `edit` for a spawn, change or removal, `transact` for whatever writes to the ledger, and else the method's name. */
  call: string
  /** An object's id. */
  object: string | null
  count: number
  /** How long the oldest has waited. */
  seconds: number
  why: WaitReason
  message: string
}

export interface Explanation {
  kind: 'object' | 'avatar' | 'self' | 'unknown'
  id: string | null
  /** Whether `look` lists it; for this peer itself, whether any other is placed to see it. */
  seen: boolean
  why: SightReason
  /** Metres on the ground to where it is, or was last known to be. */
  distance: number | null
  /** These two are null but for an object. */
  authority: string | null
  fault: Fault | null
  /** Oldest first: an object's own, or for this peer itself all, up to 100. */
  waiting: Waiting[]
  /** All this in plain sentences, which may change. */
  message: string
}
