// What an object is, as applications and scene files describe it. All of these types are public.

/** Metres, or metres a second; y is up. */
export type Vector3 = [x: number, y: number, z: number]
export type Quaternion = [x: number, y: number, z: number, w: number]

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

/** What the ground is, and how the page paints it. Only `snow` has hills, and `glass` shows what is below it. */
export type Land = 'meadow' | 'ocean' | 'snow' | 'city' | 'glass'

export interface ObjectOptions {
  /** A label for people and for `peer.object`; it need not be unique. */
  name?: string
  /** The id of the object that this one is a part of, for good. Its transform is then relative to that parent. */
  parent?: string
  /** Of its centre. Default the origin. */
  position?: Vector3
  rotation?: Quaternion
  /** Applies to its children too. Default 1. */
  scale?: number
  /** Default `box`. */
  shape?: 'none' | 'box' | 'sphere' | 'cylinder' | 'cone'
  /** The box that the shape fills. Default a metre each way. */
  size?: Vector3
  props?: Record<string, Json>
  /** Properties that may only ever hold this type. Every receiver refuses another. */
  types?: Record<string, 'boolean' | 'number' | 'string' | 'vector' | 'list' | 'map'>
  /** Anyone may edit and grab it. Default false: only its owner. */
  shared?: boolean
  /** False: it goes when the peer that made it does. Default true. */
  lasting?: boolean
  /** Its `size` is a room, which hides inside from outside and the reverse. Its children are inside. */
  container?: boolean
  /** A `fixed` body stops avatars and other bodies; a `dynamic` one also falls and is pushed. Default: neither. */
  body?: 'fixed' | 'dynamic'
  /** Kilograms. Default 1. */
  mass?: number
  /** From 0 to 2. Default 0.6. */
  friction?: number
  /** From 0 to 1. Default 0. */
  bounce?: number
  /** Each names a built-in or registered behaviour as `type`, beside that behaviour's settings. */
  behaviours?: Array<{ type: string; [setting: string]: Json }>
  /**
   * For each event of its behaviours: the objects to tell, and what. `data` defaults to the event's. `tell` is an id;
   * or `./NAME`, which finds a part of the same family, or else the creator's nearest object, when the event comes.
   */
  on?: Record<string, Array<{ tell: string; message: string; data?: Json }>>
}

/** The options that would make an object again. Its wires and its parent name the ids of the originals. */
export interface Described {
  readonly id: string
  readonly options: ObjectOptions
}

export interface ObjectChanges extends Pick<ObjectOptions, 'position' | 'rotation' | 'scale' | 'shape' | 'size'> {
  /** Merged into the properties; `undefined` deletes one. */
  props?: Record<string, Json | undefined>
}

/** Relative to the parent. A position or rotation that is left out stays as it is; a velocity is then zero. */
export interface ObjectMotion {
  position?: Vector3
  rotation?: Quaternion
  velocity?: Vector3
  /** Radians a second. */
  angularVelocity?: Vector3
}

/** A component that runs only at its object's authority. It keeps all that it must remember in `self.state`. */
export interface Behaviour<State = Record<string, Json>, Settings = Record<string, Json>> {
  /** A whole number, to raise when the state changes its form. A peer with a lower one leaves the object alone. Default 1. */
  version?: number
  /** Turns the state of a lower version into this one's, once. Default: missing fields are filled in from `state`. */
  migrate?(state: Record<string, Json>, from: number, settings: Settings): State
  /** The properties that it may set. */
  drives?: readonly string[]
  /** Whether it may move its object. */
  moves?: boolean
  /** Checks the settings and fills in defaults; it throws an error that names a mistake. */
  settings?(given: Record<string, Json>): Settings
  /** The first state. Default: an empty object. */
  state?(settings: Settings): State
  /** Once in the object's life, before anything else. */
  start?(self: BehaviourContext<State, Settings>): void
  /** Ten times a second, while anyone is near. */
  tick?(self: BehaviourContext<State, Settings>): void
  /** What it can be told. `by` is the id of the avatar that caused the message, if one did. */
  messages?: Record<
    string,
    { handle(self: BehaviourContext<State, Settings>, message: { data: Json; by: string | null }): void }['handle']
  >
}

export interface BehaviourContext<State = Record<string, Json>, Settings = Record<string, Json>> {
  readonly id: string
  readonly settings: Settings
  /** JSON, which passes to the next authority. Each change is sent, so note when a thing began, not how far it is. */
  readonly state: State
  /** Seconds that the object has been running, across authorities. */
  readonly time: number
  readonly props: Readonly<Record<string, Json>>
  /** Now, relative to the parent. */
  readonly position: Vector3
  readonly rotation: Quaternion
  /** Where it was put, by its definition or its last edit, relative to the parent. */
  readonly origin: { position: Vector3; rotation: Quaternion }
  readonly worldPosition: Vector3
  readonly worldRotation: Quaternion
  /** With its own scale and its parents' applied. */
  readonly worldSize: Vector3

  /** Only properties that the behaviour `drives`. */
  set(props: Record<string, Json>): void
  /** Only if the behaviour `moves`. The object glides on until the next call; only surprises are sent. */
  move(motion: ObjectMotion): void
  /** Tells everyone near, and follows the object's wires. `by` defaults to that of the message being handled. */
  emit(event: string, data?: Json, by?: string | null): void
  tell(id: string, message: string, data?: Json): void
  /** Avatars whose feet are within `radius` of the object's centre, the authority's own included. */
  avatars(radius: number): Array<{ id: string; name: string; position: Vector3; props: Readonly<Record<string, Json>> }>
  /** The motion of another object that is near, as `move` would need it: relative to this one's parent. */
  locate(idOrName: string): Required<ObjectMotion> | undefined
  /** These two act in the name of the person who runs the behaviour. `edit` is false if the object is gone or not theirs to edit. */
  spawn(options: ObjectOptions): string
  edit(id: string, changes: ObjectChanges): boolean
}

/** What a name leads to. `home` is a person's id. */
export type NameTarget = { object: string } | { position: Vector3 } | { home: string }

export interface Home {
  owner: string
  /** The centre of its plot, on the ground. */
  position: Vector3
  /** The plot's side, in metres. */
  size: number
  /** Ids of the persons who may build there too. */
  guests: string[]
}

/** An object as a transaction reads it, with that transaction's own writes. */
export interface Belonging {
  readonly id: string
  readonly name: string
  readonly owner: string
  readonly props: Readonly<Record<string, Json>>
  /** It is in its owner's inventory, and so out of the world. */
  readonly stowed: boolean
}

export interface TopHolder {
  readonly person: string
  readonly count: number
}

/** One side of a trade: ids of objects, and amounts by counter. */
export interface Goods {
  objects?: string[]
  counters?: Record<string, number>
}

export interface OfferTerms {
  give?: Goods
  want?: Goods
  /** The only person who may accept it. Default: anyone. */
  to?: string
}

/**
 * What `transact` hands to its function, which is synchronous and may be run many times: a read that needs the
 * keepers stops it, and so does a conflict. Objects are named by id or name, and persons by their own or a peer's id.
 */
export interface Transaction {
  get(object: string): Belonging
  /** The owner's right, or anyone's if it is shared. From then on only transactions change these properties. */
  set(object: string, props: Record<string, Json>): void
  /** As `set`, if the properties are as `expected`, where null also matches a missing one. Else it throws `mismatch`. */
  compareAndSet(object: string, expected: Record<string, Json>, props: Record<string, Json>): void
  give(object: string, to: string): void
  /** Puts one's own object into one's inventory. */
  take(object: string): void
  drop(object: string, position: Vector3): void

  /** A counter's name is `NAME`, which the founder issues, or `PERSON/NAME`. Default person: oneself. */
  count(counter: string, person?: string): number
  /** Moves a whole amount from one's own count to another's. */
  pay(counter: string, amount: number, to: string): void
  /** The issuer's right. Default person: oneself. */
  issue(counter: string, amount: number, to?: string): void

  /** A path such as `/campus/library`. */
  resolve(path: string): (NameTarget & { owner: string }) | undefined
  /** Claims or changes a name; null gives it up. A name below another needs that one's owner. */
  name(path: string, target: NameTarget | null): void
  /** Default person: oneself. */
  home(person?: string): Home | undefined

  /** Takes what the offer gives, and hands over what it wants. */
  accept(offer: string): void
  /** Makes one's own offer void. */
  withdraw(offer: string): void

  /** Runs once, after the commit. */
  afterCommit(effect: () => void): void
}

/**
 * What the founder can sign. A majority of keepers can also name a `keeper`, and a moderator can sign the last three.
 * Each `undo` lifts the earlier one.
 */
export type Decree = (
  { keeper: string } | { moderator: string } | { ban: string } | { remove: string } | { evict: string }
) & {
  undo?: boolean
}

/** A decree that stands, with the person who signed it. */
export type SignedDecree = Decree & { by: string }

/** Who may vote in a world's ledger: the founder and the keepers that were named, or any peer. */
export type KeeperPolicy = 'named' | 'anyone'

/**
 * Why the ledger is paused:
 * - `no-quorum`: no majority of its voters can be reached. It resumes when they are back.
 * - `handover`: the world was stored by version 0.1, and its old keepers have not yet handed it to the founder.
 * - `forked`: a voter was put back from a backup, and two histories contradict each other. It takes `vorld recover`.
 */
export type PauseReason = 'no-quorum' | 'handover' | 'forked'

export interface LedgerStatus {
  readonly running: boolean
  readonly why: PauseReason | null
  readonly message: string
}
