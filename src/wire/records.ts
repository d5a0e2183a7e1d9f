// What peers sign. An object is its definition, its edits and its running state; events and requests are not stored.
import type { Blueprint } from '../model/blueprint.js'
import type { Json, ObjectChanges, Quaternion, Vector3 } from '../model/objects.js'
import type { Proposal, Vote } from './certificates.js'
import type { Reconfiguration } from './configurations.js'
import type { Digests } from './excerpts.js'
import type { Intervals } from './intervals.js'

/** Bytes that anyone can verify, and what they say. */
interface Parsed {
  readonly bytes: Uint8Array
  /** 48 bits of the signature, or of a block's hash. */
  readonly fingerprint: number
  /** How many signatures its reader verifies. */
  readonly checks: number
  /** What it says of objects. Only batches and certificates have any. */
  readonly records: readonly AnyRecord[]
}

/** One peer's records under one signature. Whoever holds a record keeps its batch, to prove it to others. */
export interface SignedBatch extends Parsed {
  readonly kind: 'batch'
  readonly incarnation: number
  /** Missing if it has a single record. */
  readonly digests: Digests | undefined
}

export interface SignedProposal extends Parsed {
  readonly kind: 'proposal'
  readonly proposal: Proposal
}

/** A committed transaction: its proposal, and a yes from each of its shards. */
export interface Certificate extends Parsed {
  readonly kind: 'certificate'
  /** No single peer wrote it. */
  readonly incarnation: 0
  readonly proposal: Proposal
  readonly votes: readonly Vote[]
  readonly reconfigurations: readonly Reconfiguration[]
}

/** A piece of an asset. Its hash proves it, so it has no signature. */
export interface Block extends Parsed {
  readonly kind: 'block'
  readonly digest: string
  readonly data: Uint8Array
}

export interface SavedValue extends Parsed {
  readonly kind: 'saved'
  readonly by: string
  readonly key: string
  /** The time on its author's clock, or just after the last that the author knew. */
  readonly stamp: number
  readonly value: Json
}

export interface RangeTombstone extends Parsed {
  readonly kind: 'rangeTombstone'
  readonly person: string
  /** The peer that defined the objects. Each counts its serials from 1. */
  readonly incarnation: number
  /** The serials of the removed objects. */
  readonly removed: Intervals
}

export type Proof = SignedBatch | SignedProposal | Certificate | Block | SavedValue | RangeTombstone
export type ProofOf<Kind extends Proof['kind']> = Extract<Proof, { kind: Kind }>
/** The proofs that carry records, and so are replicated with live objects. */
export type RecordProof = SignedBatch | Certificate
/** What a kind's own decoder finds in the bytes. */
export type Content<P extends Proof> = P extends Proof ? Omit<P, keyof Parsed> & Partial<Pick<P, 'records'>> : never

interface Signed {
  readonly id: string
  readonly person: string
  /** The peer that wrote it. */
  readonly incarnation: number
  /** Missing in what the scene defines, and in this peer's own records until their batch is signed. */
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
  /** Only in what a revised scene defines. */
  readonly revised?: Revised
}

/** How a scene's object stands to the one that the world was founded with. */
export interface Revised {
  /** That one, if there was one. */
  readonly first: Blueprint | undefined
  /** Of where the scene puts it; 0 if that is as at first. */
  readonly placement: number
  readonly isRetired: boolean
}

/** What a behaviour's state was made for: its type, its version, and the hash of its settings. */
export type Role = [type: string, version: number, settings: number]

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
  /** One for each of the states. Missing for version 1 of the behaviours that the object was first defined with. */
  roles?: Role[]
  /** The scene's `placement` of the object when this was written. */
  placement?: number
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

export const VERBS = ['tell', 'grab', 'wake', 'pin', 'upgrade'] as const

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
  proof?: Certificate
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
