// What a peer can say of why things are as they are.
import type { LedgerStatus } from './objects.js'
import type { Fault, SightReason, WaitReason } from './reasons.js'
import type { ObjectView } from './world.js'

export interface OpenCalls {
  /** `edit` for a spawn, change or removal; else the method's name. */
  call: string
  object: string | null
  count: number
  since: number
  why: WaitReason
}

export interface ObjectSight {
  view: ObjectView
  why: SightReason
  metres: number
  isFollowed: boolean
  /** Why this peer could not run it. */
  lack: Fault | undefined
}

export interface Unrun extends Fault {
  view: ObjectView
}

/** All of it is read from this peer's own state, and sends nothing. */
export interface Diagnosis {
  /** A peer's id, or its person's while it is out of sight. */
  authorityOf(now: number, id: string): string | null
  /** Finds what was removed too, for as long as it is remembered. */
  sightOf(now: number, idOrName: string): ObjectSight | undefined
  /** The objects in view, or that one, which nobody runs and this peer cannot. */
  unrun(now: number, id?: string): Unrun[]
  openCalls(now: number): OpenCalls[]
  isBanned(person: string): boolean
  readonly ledger: { status: LedgerStatus | undefined; voters: string[] }
}
