// What a driver (libp2p or the simulator) hands to the shared world, and what it gets back.

import type { Recovery } from '../keepers/recovery/recovery.js'
import type { Delivery, Motion } from '../../overlay/index.js'
import type { LocalPeerOptions } from '../messaging/local-peer.js'
import type { Diagnosis } from '../model/diagnosis.js'
import type { Answer, Keeping, KeepingOptions } from '../model/keeping.js'
import type { Described, Json, ObjectChanges, ObjectMotion, ObjectOptions, Vector3 } from '../model/objects.js'
import type { Behaviours, Done, Eagerness, ObjectView, Scene, Verdict } from '../model/world.js'
import type { PhysicsEngine } from './physics/engine.js'
import type { StrokeKind } from './terrain/brushes.js'
import type { Terrain } from './terrain/terrain.js'
import type { ProofCache } from '../wire/proofs.js'
import type { Pose } from '../wire/records.js'

/** A world as its founder has last signed it. */
export interface Edition extends Pick<LocalPeerOptions, 'rules'> {
  scene: Scene
  /** Of the land's hills. Default 0. */
  seed?: number
  /** These two are for a world that has been revised: a number for this revision, and the scene that it was founded with. */
  revision?: number
  firstScene?: Scene
}

export interface SharedWorldOptions extends LocalPeerOptions, Edition {
  /** All that this peer can run, the built-in ones included. */
  behaviours: Behaviours
  keeping: KeepingOptions
  /** A page needs it only to hand over a world of version 0.1, so its driver loads it. */
  Recovery?: typeof Recovery
  /** Lets the peers of one process share what they have parsed and verified. */
  proofs?: ProofCache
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

interface WorldStats {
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

/**
 * One peer's objects. `now` is the overlay's clock. After any call `deadline` may have moved: call `advance` when it
 * is reached. What can be refused at once throws a `Refusal`, and nothing has changed; all arguments are checked.
 */
export interface SharedWorld {
  readonly deadline: number
  /** A driver that has nothing else to wake for may sleep until then. */
  readonly lastDeadline: number
  readonly stats: Readonly<WorldStats>
  /** Signatures checked, or that would have been without a shared cache. Unlike `stats`, it costs nothing to read. */
  readonly signatureChecks: number
  readonly keeping: Keeping
  readonly diagnosis: Diagnosis
  /** The id of the object that carries this peer's avatar. */
  readonly riding: string | null
  /** What people have changed of the land. Undefined until `useTerrain`. */
  readonly terrain: Pick<Terrain, 'riseAt' | 'paintAt' | 'squares'> | undefined
  advance(now: number): void
  /** Hands on what this peer runs, and removes what shares its fate. Call it just before the overlay's `leave`. */
  leave(now: number): void

  /** Takes the overlay's deliveries that are the world's, and says whether this was. Safe inside `host.deliver`. */
  deliver(message: Delivery): boolean
  /** Validates a gossiped message before it is forwarded, and applies it. Never throws, whatever it holds. */
  gossiped(now: number, topic: string, data: Uint8Array): Verdict
  /** An initialised engine; undefined if it could not be loaded, and then this peer declines bodies. */
  usePhysics(now: number, engine: PhysicsEngine | undefined): void
  useTerrain(now: number, loaded: typeof Terrain): void
  setEagerness(now: number, eagerness: Eagerness): void
  /** It gives the overlay its new rules too. */
  revise(now: number, edition: Edition): void
  /** All that this peer can run from here on. States stay, and are migrated where a version has risen. */
  setBehaviours(now: number, behaviours: Behaviours): void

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
  /** Keeps an object up to date at any distance, until `unfollow` or its removal. `done` tells when it has caught up. */
  follow(now: number, idOrName: string, done: Answer<ObjectView>): void
  unfollow(now: number, idOrName: string): void
  /** Those that are in the world, each after its ancestors. */
  followed(now: number): ObjectView[]
  /** An object and its parts, parents first. */
  describe(now: number, id: string): Described[]

  /** These three take effect here at once. `done` tells when two others hold the change, or all that can be reached. */
  spawn(now: number, options: ObjectOptions, done?: Done): string
  set(now: number, id: string, changes: ObjectChanges, done?: Done): void
  remove(now: number, id: string, done?: Done): void

  /** These two likewise, after `useTerrain`. The second says whether there was a stroke to take back. */
  stroke(now: number, kind: StrokeKind, stroke: unknown, done: Done): void
  undoStroke(now: number, done: Done): boolean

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
