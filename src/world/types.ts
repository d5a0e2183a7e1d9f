// What a driver (libp2p or the simulator) hands to the shared world, and what it gets back.
import type Rapier from '@dimforge/rapier3d-compat'
import type { PeerRecord, Delivery, Motion, Overlay, WorldRules } from '../../overlay/index.js'
import type { Blueprint } from '../model/blueprint.js'
import type { Keeping, KeepingOptions } from '../model/keeping.js'
import type {
  Behaviour,
  Described,
  Json,
  Land,
  ObjectChanges,
  ObjectMotion,
  ObjectOptions,
  Quaternion,
  Vector3
} from '../model/objects.js'
import type { Pose, Proof } from '../wire/records.js'
import type { Refusal } from '../model/refusal.js'

export type { Described }
export type Behaviours = Readonly<Record<string, Behaviour<unknown, unknown>>>
export type PhysicsEngine = typeof Rapier

/** The objects that a world is founded with. It is JSON, and part of the world's definition. */
export interface Scene {
  /** Metres a second squared, downward. */
  gravity: number
  /** Default `meadow`. */
  land?: Land
  /** Parents first. Names are unique, and `parent` and `tell` give names in place of ids. */
  objects: Array<Blueprint & { name: string }>
}

export type Verdict = 'accept' | 'ignore' | 'reject'

/** Publish and subscribe, as gossipsub does it. A message's id is the hash of its data. */
export interface Gossip {
  subscribe(topic: string): void
  unsubscribe(topic: string): void
  /** Does nothing if the same data has passed lately, or if nobody is there to take it. `data` never changes. */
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
  /** In each sender's order, this peer's own included. */
  event(event: ObjectEvent): void
  /** An object that this peer held or had pinned has passed to another. */
  lost(id: string): void
  /** A behaviour threw. */
  failed(id: string, behaviour: string, error: unknown): void
}

export interface SharedWorldOptions {
  /** The world calls it, so after any call to the world its deadline may have moved too. */
  overlay: Overlay
  peerRecord: PeerRecord
  rules: WorldRules
  /** The key of the person who owns the scene's objects. */
  founder: Uint8Array
  scene: Scene
  /** Of the land's hills. Default 0. */
  seed?: number
  /** All that this peer can run, the built-in ones included. */
  behaviours: Behaviours
  host: WorldHost
  keeping: KeepingOptions
  /** Uniform in [0, 1). */
  random: () => number
  /** From `createProofCache`: lets the peers of one process share what they have parsed and verified. */
  proofs?: ProofCache
}

export type ProofCache = Map<number, Proof>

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

/** For checkers and metrics: what one peer has of an object, near or far. */
export interface Holding {
  readonly view: ObjectView
  readonly isRemoved: boolean
  /** The incarnation id of the peer that runs it or would be asked to, as this peer sees it. */
  readonly authority: number
  /** Whether this peer runs its behaviours or its physics, or drives it. */
  readonly isRunning: boolean
  readonly epoch: number
  /** Equal in two peers that have the same records of it. */
  readonly hash: number
  /** How far behind the present its motion is shown; 0 at its authority. */
  readonly lagMs: number
}

export interface WorldStats {
  /** Objects held, near or far; those of the scene only once they have changed. */
  held: number
  /** Objects that this peer is the authority of and runs. */
  running: number
  /** Topics subscribed to now. */
  topics: number
  /** Totals of signed batches: written here, and first received in each way. */
  written: number
  byGossip: number
  byNeighbour: number
  byRepair: number
}

/** How gladly a peer runs behaviours and physics. */
export type Eagerness = 'sheds' | 'shares' | 'carries'

/** Called once, perhaps before the call that took it returns. It must not call the world. */
export type Done = (refusal?: Refusal) => void

/**
 * One peer's objects. `now` is the overlay's clock. After any call `deadline` may have moved: call `advance` when it
 * is reached. What can be refused at once throws a `Refusal`, and nothing has changed; all arguments are checked.
 */
export interface SharedWorld {
  readonly deadline: number
  readonly stats: Readonly<WorldStats>
  /** Signatures checked, or that would have been without a shared cache. Unlike `stats`, it costs nothing to read. */
  readonly signatureChecks: number
  readonly keeping: Keeping
  /** The id of the object that carries this peer's avatar. */
  readonly riding: string | null
  advance(now: number): void
  /** Hands on what this peer runs, and removes what shares its fate. Call it just before the overlay's `leave`. */
  leave(now: number): void

  /** Takes the overlay's deliveries that are the world's, and says whether this was. Safe inside `host.deliver`. */
  deliver(message: Delivery): boolean
  /** Validates a gossiped message before it is forwarded, and applies it. Never throws, whatever it holds. */
  gossiped(now: number, topic: string, data: Uint8Array): Verdict
  /** An initialised engine; undefined if it could not be loaded, and then this peer declines bodies. */
  usePhysics(now: number, engine: PhysicsEngine | undefined): void
  setEagerness(now: number, eagerness: Eagerness): void

  /** In place of the overlay's `move`: walls stop the avatar, and while it rides only its looks change. */
  moveAvatar(now: number, motion: Motion): void

  /** What is within `LOOK_REACH` radii and on this side of any container, parents first. */
  look(now: number): ObjectView[]
  /** By id, else the nearest by name. Also finds what this peer holds out of sight, but nothing that was removed. */
  find(now: number, idOrName: string): ObjectView | undefined
  /** `withHandedOn` adds the copies that it keeps in case whoever took them has crashed. */
  holdings(now: number, withHandedOn?: boolean): Holding[]
  /** Its motion relative to its parent, by the latest word and not as it is shown. */
  latestPose(now: number, id: string): Pose
  /**
   * Whether any peer is near enough to see what lies within `metres` of a place, at any distance from this one, or
   * soon could be. Undefined while that is being found out: ask again.
   */
  isWatched(now: number, position: Readonly<Vector3>, metres: number): boolean | undefined
  /** For a peer that has just been placed: when what is stored around it is here, as far as anyone reachable has it. */
  whenLoaded(now: number, done: () => void): void
  /** An object and its parts, parents first. */
  describe(now: number, id: string): Described[]

  /** These three take effect here at once. `done` tells when two others hold the change, or all that can be reached. */
  spawn(now: number, options: ObjectOptions, done?: Done): string
  set(now: number, id: string, changes: ObjectChanges, done?: Done): void
  remove(now: number, id: string, done?: Done): void

  /** A message for its behaviours. `done` tells when its authority has handled it, which it does once. */
  tell(now: number, id: string, message: string, data?: Json, done?: Done): void
  /** An event for everyone near the object. It follows no wires. */
  emit(now: number, id: string, event: string, data?: Json): void

  /** This peer may `move` it at once. `done` gets `taken` if another was first. */
  grab(now: number, id: string, done?: Done): void
  /** Makes this peer, which must be the owner's, the authority at any distance. */
  pin(now: number, id: string): void
  /** Only while held or pinned. The object glides on until the next call. */
  move(now: number, id: string, motion: ObjectMotion): void
  /** Ends a grab or a pin. A dynamic body flies on with `motion`, else as it was last moved. */
  release(now: number, id: string, motion?: ObjectMotion): void
}
