// What the live world and its driver say to each other.
import type { Blueprint } from './blueprint.js'
import type { Behaviour, Json, Land, ObjectOptions, Quaternion, Vector3 } from './objects.js'
import type { Refusal } from './refusal.js'
import type { GroundSquare } from './strokes.js'

export type AnyBehaviour = Behaviour<unknown, unknown>
export type Behaviours = Readonly<Record<string, AnyBehaviour>>

export type Scenery = Blueprint & { name: string }

/** For each type of the application's behaviours: all the properties that the founder's code has let it drive. */
export type Drives = Readonly<Record<string, readonly string[]>>

/** The objects that a world is founded with, or revised to. It is JSON, and part of the world's definition. */
export interface Scene {
  /** Metres a second squared, downward. */
  gravity: number
  /** Default `meadow`. */
  land?: Land
  /** Only if it forbids changes to the land. */
  sculpting?: false
  /** Parents first. Names are unique, and `parent` and `tell` give names in place of ids. */
  objects: Scenery[]
  /** What revisions have taken out, likewise. It stays defined, since someone may own it, or the founder put it back. */
  retired?: Scenery[]
  drives?: Drives
}

export type Verdict = 'accept' | 'ignore' | 'reject'

/** Publish and subscribe among linked peers. Nothing is forwarded. */
export interface Gossip {
  subscribe(topic: string): void
  unsubscribe(topic: string): void
  /** To every link that has announced the topic. `data` never changes, and is never published twice. */
  publish(topic: string, data: Uint8Array): void
  /** Whether the linked peer with this key has announced the topic. */
  isSubscribed(topic: string, key: Uint8Array): boolean
}

export interface ObjectEvent {
  object: string
  name: string
  data: Json
  /** The avatar that caused it, if one did. */
  by: string | null
  isOfBehaviour: boolean
  /** The person who signed it. */
  sender: string
}

/** Everything that the world does to the outside, but for its overlay. No method may call back before it returns. */
export interface WorldHost {
  gossip: Gossip
  /** By this peer's person, under a purpose and a world of the driver's choosing. 64 bytes. */
  sign(body: Uint8Array): Uint8Array
  verify(person: Uint8Array, body: Uint8Array, signature: Uint8Array): boolean
  /** Called once, when the first dynamic body is near: answer with `usePhysics`. */
  loadPhysics(): void
  /** Called for each layer of changed land until it is answered with `useTerrain`. */
  loadTerrain(): void
  /** Milliseconds since 1970. It only bounds the ranks of changes to the land. */
  wallTime(): number
  groundChanged?(square: GroundSquare): void
  /** In each sender's order, this peer's own included. */
  event(event: ObjectEvent): void
  /** An object that this peer held or had pinned has passed to another. */
  lost(id: string): void
  /** News of another peer's edit has just changed it. */
  edited?(id: string): void
  /** A behaviour threw. */
  failed(id: string, behaviour: string, error: unknown): void
}

/** An object at one moment. It is frozen, and the same one is returned for as long as nothing in it changes. */
export interface ObjectView {
  readonly id: string
  readonly name: string
  /** A person's id. */
  readonly owner: string
  readonly parent: string | null
  readonly position: Readonly<Vector3>
  readonly rotation: Readonly<Quaternion>
  readonly scale: number
  readonly worldPosition: Readonly<Vector3>
  readonly worldRotation: Readonly<Quaternion>
  /** `size` with its own scale and its parents' applied. */
  readonly worldSize: Readonly<Vector3>
  readonly shape: NonNullable<ObjectOptions['shape']>
  readonly size: Readonly<Vector3>
  readonly props: Readonly<Record<string, Json>>
  readonly shared: boolean
  readonly lasting: boolean
  readonly container: boolean
  readonly body: 'fixed' | 'dynamic' | null
  /** The types of its behaviours. */
  readonly behaviours: readonly string[]
  /** The id of the peer that has it in hand or pinned; its person's, while that peer is out of sight. */
  readonly holder: string | null
}

/** How gladly a peer runs behaviours and physics. */
export type Eagerness = 'sheds' | 'shares' | 'carries'

/** Called once, perhaps before the call that took it returns. It must not call the world. */
export type Done = (refusal?: Refusal) => void

/** Indexed by the overlay's `willingness`. */
export const EAGERNESS: readonly Eagerness[] = ['shares', 'sheds', 'carries']
