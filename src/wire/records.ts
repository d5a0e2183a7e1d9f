// What peers sign. An object is its definition, its edits and its running state; the rest pass.
import type { Blueprint } from '../model/blueprint.js'
import type { Json, ObjectChanges, Quaternion, Vector3 } from '../model/objects.js'
import type { Block } from './blocks.js'
import type { Proposal, Vote } from './certificates.js'
import type { Batch } from './excerpts.js'
import type { RangeTombstone } from './range-tombstone.js'
import type { Saved } from './saved-values.js'

/** A batch of records under one signature. Whoever holds a record holds its proof, to prove it to others. */
export interface Proof {
  readonly bytes: Uint8Array
  /** 48 bits of the signature. */
  readonly fingerprint: number
  readonly incarnation: number
  readonly records: readonly AnyRecord[]
  readonly batch?: Batch
  /** In a transaction, which becomes a certificate with its votes. Only then does it have records: its titles. */
  readonly proposal?: Proposal
  readonly votes?: readonly Vote[]
  /** A piece of an asset has no signature, and nothing but this. */
  readonly block?: Block
  readonly saved?: Saved
  readonly removed?: RangeTombstone
  /** Signatures that reading it checks. */
  readonly checks: number
}

interface Signed {
  readonly id: string
  readonly person: string
  /** The peer that wrote it. */
  readonly incarnation: number
  /** Missing in what the scene defines, and in this peer's own records until their batch is sealed. */
  proof?: Proof
}

/** A tile of one zone. */
export interface TileId {
  readonly zone: number
  readonly tileX: number
  readonly tileZ: number
}

export interface Definition extends Signed {
  readonly kind: 'definition'
  readonly serial: number
  readonly zone: number
  readonly blueprint: Blueprint
  /** What its id is the hash of. Missing in what the scene defines. */
  readonly birth?: Uint8Array
}

export interface Edit extends Signed {
  readonly kind: 'edit'
  /** Above that of every edit of this object that its author had seen. */
  readonly clock: number
  /** Goes with `changes.position`. */
  readonly zone: number
  readonly changes: ObjectChanges & { props?: Record<string, Json> }
  readonly deleted: readonly string[]
  readonly purge?: Purge
  /** It beats others of its clock, which a witness already had when the first writing came. */
  readonly isRepeat?: boolean
}

/** Voids all edits of properties up to this clock, but for those whose fields have these hashes. */
export interface Purge {
  readonly clock: number
  readonly spared: readonly number[]
}

export interface Removal extends Signed {
  readonly kind: 'removal'
  /** Where its tombstone lies. */
  readonly tileId: TileId
}

export const MODES = ['free', 'stewarded', 'held', 'pinned'] as const
export type Mode = (typeof MODES)[number]

export interface Pose {
  readonly position: Readonly<Vector3>
  readonly rotation: Readonly<Quaternion>
  readonly velocity: Readonly<Vector3>
  readonly spin: Readonly<Vector3>
}

/** What behaviours and their authority remember. */
export interface Memory {
  /** The object's own clock, in seconds. */
  time?: number
  /** One for each behaviour, once they have started. */
  states?: Json[]
  /** Each value, with the stamp of the edit that it overrides; a later edit overrides it in turn. */
  props?: Record<string, [basis: number, value: Json]>
  /** The last request handled for each recent sender. Only in a handover. */
  served?: Array<[incarnation: number, serial: number]>
  /** A container has come or gone around the place that the edits with this stamp gave it. */
  rehoused?: [basis: number, zone: number]
  /** Peers that have passed it on because they cannot run it. */
  declined?: number[]
}

export interface State extends Signed {
  readonly kind: 'state'
  /** Rises with each change of authority. */
  readonly epoch: number
  /** Rises with each state. */
  readonly sequence: number
  readonly mode: Mode
  /** 0 when it is free. */
  readonly authority: number
  readonly isAsleep: boolean
  /** The creator whose fate it shares has gone. */
  readonly isExpired: boolean
  /** `basis` is the stamp of the edits that it overrides, as for properties. */
  readonly place: (Pose & { readonly zone: number; readonly basis: number }) | undefined
  readonly memory: Memory
}

export interface EventRecord extends Signed {
  readonly kind: 'event'
  /** Counts all of its peer's events, from 1. */
  readonly sequence: number
  readonly tileId: TileId
  /** That peer's last event in each place where it had one lately: a receiver waits only for those that it follows. */
  readonly after: ReadonlyArray<{ tileId: TileId; sequence: number; agoMs: number }>
  readonly name: string
  readonly data: Json
  readonly by: string | null
  readonly isOfBehaviour: boolean
}

export const VERBS = ['tell', 'grab', 'wake', 'pin'] as const

export interface Request extends Signed {
  readonly kind: 'request'
  /** Counts all of its peer's requests, from 1. */
  readonly serial: number
  readonly verb: (typeof VERBS)[number]
  readonly message: string
  readonly data: Json
  readonly by: string | null
  /** How many messages led to this one through wires. */
  readonly chain: number
}

/** What a certified transaction has made of an object. `person` is the transaction's author. */
export interface Title extends Signed {
  readonly kind: 'title'
  readonly transaction: string
  readonly owner: string
  /** Set if it changed hands. */
  readonly giver: string | undefined
  /** How many times it has, and how many transactions there have been under this owner. */
  readonly tenure: number
  readonly version: number
  readonly isStowed: boolean
  /** Its last drop, which so stands or falls with the transaction. An edit of the same clock or above overrides it. */
  readonly drop: Edit | undefined
  /** They override any edit. */
  readonly props: Readonly<Record<string, Json>>
  /** As it changes hands: the fingerprints of former owners' proofs that stay valid. */
  readonly kept: readonly number[]
  readonly home: { readonly plot: string; readonly guests: readonly string[] } | undefined
  readonly region: string
}

/** What a peer can write by itself. */
export type OwnRecord = Definition | Edit | Removal | State | EventRecord | Request
export type AnyRecord = OwnRecord | Title

export type Update = Edit | Removal | State | Title

export function proofsOf(records: ReadonlyArray<{ proof?: Proof } | undefined>): Proof[] {
  return [...new Set(records.flatMap(record => record?.proof ?? []))]
}
