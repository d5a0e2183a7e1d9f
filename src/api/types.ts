// The library's public types. Every name here is a promise to users, so add little.
import type { AssetOptions, Files } from './assets.js'
import type { NetworkOptions, WorldOptions } from './options.js'
import type { Explanation, Fault } from './explanation.js'
import type { Stats } from './stats.js'
import type {
  Behaviour,
  Belonging,
  Decree,
  Described,
  Goods,
  Home,
  Json,
  KeeperPolicy,
  Land,
  LedgerStatus,
  NameTarget,
  ObjectChanges,
  ObjectMotion,
  ObjectOptions,
  OfferTerms,
  Quaternion,
  SignedDecree,
  TopHolder,
  Transaction,
  Vector3
} from '../model/objects.js'
import type { FlattenStroke, GroundSquare, PaintStroke, SculptStroke } from '../model/strokes.js'

export type * from './assets.js'
export type * from './explanation.js'
export type * from './options.js'
export type * from './stats.js'
export type * from '../model/objects.js'
export type * from '../model/strokes.js'

export interface World {
  readonly id: string
  /** The founder's person id. */
  readonly founder: string
  /** 0 as it was founded. It rises, by more than one, with each revision of the scene, speed limit or teleports. */
  readonly revision: number
  readonly scene: string
  readonly land: Land
  /** Whether the scene lets people change the land. */
  readonly sculpting: boolean
  readonly aoi: number
  readonly maxSpeed: number
  readonly teleports: boolean
  readonly private: boolean
  readonly keepers: KeeperPolicy
}

export interface Motion {
  position: Vector3
  /** Left out, it is estimated from the last few positions. Clamped to the world's speed limit. */
  velocity?: Vector3
  /** Applies for one second at most, then the velocity holds. It is weakened if it would break the speed limit. */
  acceleration?: Vector3
  /** It is normalised for you. Left out, it stays as it was. */
  orientation?: Quaternion
  /** Radians a second about the world's axes. */
  angularVelocity?: Vector3
  /** Your own number from 0 to 65535 for what the avatar does. Left out, it stays as it was. */
  animation?: number
}

export interface Avatar {
  id: string
  name: string
  /** What its peer gave to `dress`; else empty. */
  outfit: string
  /** What its peer gave to `setProps`. They are frozen, and the same object until one of them changes. */
  props: Readonly<Record<string, Json>>
  position: Vector3
  velocity: Vector3
  /** Null until the avatar has given one. */
  orientation: Quaternion | null
  animation: number
  /** Seconds since `animation` last changed. */
  animationSeconds: number
}

/** A live handle: it always reads the latest, and assigning to it is a `set` whose answer nobody awaits. */
export interface WorldObject {
  readonly id: string
  /** Empty if it was given none. */
  readonly name: string
  /** A person's id. */
  readonly owner: string
  /** The parent's id. */
  readonly parent: string | null
  /** Relative to the parent. */
  position: Readonly<Vector3>
  rotation: Readonly<Quaternion>
  scale: number
  shape: NonNullable<ObjectOptions['shape']>
  size: Readonly<Vector3>
  /** Assign to a property, or delete it. What a property holds is frozen: replace it whole. */
  readonly props: Record<string, Json>
  readonly worldPosition: Readonly<Vector3>
  readonly worldRotation: Readonly<Quaternion>
  /** `size` with its own scale and its parents' applied. */
  readonly worldSize: Readonly<Vector3>
  readonly shared: boolean
  readonly lasting: boolean
  readonly container: boolean
  readonly body: 'fixed' | 'dynamic' | null
  /** The types of its behaviours. */
  readonly behaviours: readonly string[]
  /** The id of the peer that has it in hand or pinned; its person's, while that peer is out of sight. */
  readonly holder: string | null
  /** The id of the peer that runs its behaviours or physics, or holds it; its person's, while that peer is out of sight. */
  readonly authority: string | null

  /** These two take effect here at once, and resolve when the change is acknowledged. */
  set(changes: ObjectChanges): Promise<void>
  remove(): Promise<void>
  /** To a person, by their own or a peer's id. Resolves once the change of owner is committed. */
  give(to: string): Promise<void>
  /** Puts one's own object into one's inventory, and so out of the world. */
  take(): Promise<void>
  /** A message for its behaviours. Resolves when its authority has handled it. */
  tell(message: string, data?: Json): Promise<void>
  /** An event for everyone near it, this peer included. */
  emit(event: string, data?: Json): void
  /** This peer may `move` it at once. Rejects with `taken` if another was first. */
  grab(): Promise<void>
  /** Makes this peer, which must be the owner's, its authority at any distance. */
  pin(): void
  /** While it is held or pinned: it glides on from here until the next call. */
  move(motion: ObjectMotion): void
  /** Ends a grab or a pin. A dynamic body flies on with `motion`, else as it was last moved. */
  release(motion?: ObjectMotion): void
}

export interface View {
  peers: Avatar[]
  /** Parents come before their children. */
  objects: WorldObject[]
}

export interface Sender {
  id: string
  name: string
}

/** This peer's picture of the overlay, on the ground plane (x, z). */
export interface CellMap {
  /** This peer's own comes first. `id` is null until that peer's identity has arrived. A `site` trails its avatar. */
  cells: Array<{
    id: string | null
    site: [x: number, z: number]
    polygon: Array<[x: number, z: number]>
    linked: boolean
  }>
}

/** What a peer was caught at, by what it said or did first-hand. */
export type Offence = 'garbage' | 'forgery' | 'speed' | 'teleport' | 'phantom' | 'flood' | 'banned'

/** What `from` gives to whoever accepts, and wants in return. */
export interface Offer {
  from: string
  /** The only person who may accept it, if there is one. */
  to?: string
  give: Goods
  want: Goods
}

/** Of a private world. */
export interface Member {
  /** A person's id. */
  id: string
  /** The id of the invite that they came by, which `revokeInvite` takes. Null for the founder. */
  invite: string | null
  /** Who gave it. Null for the founder, and for an invite of version 0.1. */
  invitedBy: string | null
}

export interface PeerEvents {
  /** An avatar came within the radius. */
  enter: Avatar
  /** An avatar in view moved, turned, or changed its animation, name or outfit; at most ten times a second for each. */
  move: Avatar
  /** An avatar went a fifth beyond the radius, left the world, or has been silent for about 6 s. */
  leave: Avatar
  /** Properties of another avatar in view changed; at most ten times a second for each. `props` names them. */
  props: { avatar: Avatar; props: string[] }
  chat: { from: Sender; text: string }
  /** What another peer's application sent with `send`. */
  message: { from: Sender; data: Uint8Array | string }
  /** An object came into view, or is now followed. */
  add: WorldObject
  /** An object in view changed or moved; at most ten times a second for each. `props` names those that changed. */
  change: { object: WorldObject; props: string[] }
  /** An object was removed, or went out of view. It keeps its last values. */
  remove: WorldObject
  /** `by` is the peer that called `emit`; or for a behaviour's event, the avatar that caused it, if one did. */
  event: { object: WorldObject; name: string; data: Json; by: string | null; source: 'behaviour' | 'peer' }
  /** An object that this peer held or had pinned has passed to another. */
  lost: WorldObject
  /** A behaviour threw on this peer, which is its object's authority. Without a listener it goes to `console.error`. */
  error: { object: WorldObject; behaviour: string; error: unknown; message: string }
  /** An object in view has had nobody who can run it for 10 s. Once for each behaviour; without a listener, to `console.warn`. */
  warning: Fault & { object: WorldObject; message: string }
  /** A peer was dropped, and is refused for a while. `id` is null if it never said who it was. */
  cheat: { id: string | null; offence: Offence }
  /**
   * A write to the disk failed, the quota is reached, or this voter's folder turns out to be an old copy. It comes once,
   * and again only after a minute without.
   */
  storage: { problem: 'disk' | 'quota' | 'rolled-back'; message: string }
  /**
   * The ledger has paused, or resumed. A first listener hears of a pause that is already on. While anyone listens, this
   * peer polls the voters: every 3 s if one is a neighbour, otherwise every 30 s, and every 2 s during a pause.
   */
  ledger: LedgerStatus
  /** A revision has taken effect here. `add`, `change` and `remove` follow for the scenery that it touches. */
  revise: World
  /** Heights or paint in the square changed, or paged in or out. At most ten times a second, and after each own stroke. */
  ground: GroundSquare
  /** This peer listens for newcomers, and its relays or WebRTC have failed; or with null, that is over. */
  rendezvous: { problem: string | null }
  /** This person is banned, or is out because their invite was revoked or has expired. The peer then leaves. */
  expelled: { reason: 'banned' | 'invite'; message: string }
}

export interface SendOptions {
  /** A peer's id, or a point, which reaches the peer whose cell holds it. Default: everyone in range. */
  to?: string | Vector3
}

/** Moves an avatar along the ground. Each call ends the one before. */
export interface Bot {
  /**
   * Rides to a place, or after the avatar with that id: by default at 6 m/s, to within 1 m. It avoids the fixed bodies
   * that it sees, up to 60 m ahead. False if it was stopped, lost sight of the avatar, or got no nearer for 8 s.
   */
  goTo(target: Vector3 | string, options?: { speed?: number; within?: number }): Promise<boolean>
  /** Asks ten times a second for the velocity that it should have. */
  steer(steering: (self: Avatar, seconds: number) => Vector3): void
  stop(): void
}

export interface Peer {
  readonly id: string
  /** As the founder has last revised it, as far as this peer has heard. */
  readonly world: World
  /** This peer's own avatar, now; or with `avatar: false`, its point of view. */
  readonly avatar: Avatar
  /** Lets another peer join through this one, or through its neighbours where this one cannot listen. */
  readonly invite: string
  /** What the founder has last signed, as far as this peer has heard. */
  readonly network: Required<NetworkOptions>
  /** The page that this peer serves; opening it joins the world. */
  readonly url: string | undefined
  /** The object that carries the avatar. Meanwhile `move` changes only its orientation and animation. */
  readonly riding: WorldObject | null

  /** The avatar glides on from here until the next call. Fixed bodies stop it: `avatar` tells where it really is. */
  move(motion: Motion): void
  /** Resolves once the peer has its new neighbours. */
  teleport(position: Vector3): Promise<void>
  rename(name: string): void
  /** Your own text for how the avatar looks, of up to 160 bytes. Everyone who sees the avatar gets it. */
  dress(outfit: string): void
  /**
   * Merges into the avatar's properties, of up to 1,024 bytes as JSON; `undefined` deletes one. Call it as often as you
   * like: everyone who sees the avatar gets the latest, up to ten times a second.
   */
  setProps(props: Record<string, Json | undefined>): void
  /** The height of the land there, with the changes that this peer holds: those within the radius, at least. */
  groundAt(x: number, z: number): number
  /** The colour of the nearest whole-metre point, as `#rrggbb`, if it is painted. */
  paintAt(x: number, z: number): string | null
  /** The squares in which this peer holds changes to the land. */
  changedGround(): GroundSquare[]
  /** These four take effect here at once, when their code has loaded, and resolve when the change is acknowledged. */
  sculpt(stroke: SculptStroke): Promise<void>
  flatten(stroke: FlattenStroke): Promise<void>
  paint(stroke: PaintStroke): Promise<void>
  /** Takes back the latest of this peer's last 50 strokes. False if there is none. */
  undoStroke(): Promise<boolean>
  /**
   * Everyone within the radius, and some a little beyond. `smooth` fades corrections in, for display. With
   * `objects: false` it lists none, which is quicker where there are thousands.
   */
  look(options?: { smooth?: boolean; objects?: boolean }): View
  /** The object is here at once; the promise resolves when it is acknowledged. */
  spawn(options?: ObjectOptions): Promise<WorldObject>
  /** By id, else the scene's or the nearest with that name. One that is out of view may be found, and be out of date. */
  object(idOrName: string): WorldObject | undefined
  /**
   * Keeps an object up to date at any distance, with `add`, `change` and `remove` as if it were in view. It takes any
   * lasting object's id, and whatever `object` finds. It resolves once this peer's copy has caught up.
   */
  follow(idOrName: string): Promise<WorldObject>
  /** Ends that, however often `follow` was called. A removal ends it too. */
  unfollow(idOrName: string): void

  /**
   * Commits all that `run` writes, or none of it, and resolves to what it returned. `run` is synchronous and may be run
   * many times, so its side effects belong in `afterCommit`. What it throws is thrown here, and nothing has changed.
   */
  transact<T>(run: (transaction: Transaction) => T): Promise<T>
  /** All that this person has taken. */
  inventory(): Promise<Belonging[]>
  /** What this person has of each counter that they have ever held. */
  balances(): Promise<Record<string, number>>
  /** The persons who have most of a counter, most first: up to `limit`, which is 10 by default and at most 100. */
  topHolders(counter: string, limit?: number): Promise<TopHolder[]>
  /** Puts an object from the inventory back into the world. Default: where the avatar is. */
  drop(id: string, position?: Vector3): Promise<void>
  /** Signs one side of a trade, as text to hand to the other. Nothing moves until it is accepted. */
  offer(terms: OfferTerms): Promise<string>
  readOffer(offer: string): Offer
  /** Both sides change hands in one transaction. */
  accept(offer: string): Promise<void>
  /** What a name such as `/campus/library` leads to, and who owns the name. */
  resolve(path: string): Promise<(NameTarget & { owner: string }) | undefined>
  /** Claims the plot around a position, or the avatar; for one's present plot, sets its guests. Null gives it up. */
  claimHome(claim?: { position?: Vector3; guests?: string[] } | null): Promise<Home | undefined>
  /**
   * The founder's or a moderator's word. `{ keeper }` names a person to vote in the ledger, which the founder can do, or
   * a majority of keepers who each decree it. Resolves once it is on this peer's disk; it spreads by itself.
   * In a private world, a ban also revokes the invites that the person came by or gave.
   */
  decree(decree: Decree): Promise<void>
  /** Those that stand, as far as this peer has heard. */
  decrees(): SignedDecree[]

  /** These three are for private worlds. This lists everyone who may come in, present or not. */
  members(): Member[]
  /** Like `invite`, but it can be revoked by itself, and may expire after so many seconds. Who has come by then stays. */
  createInvite(options?: { expiresIn?: number }): string
  /** By its giver, the founder or a moderator. Those who have come by it stay, unless `expel` is set. */
  revokeInvite(invite: string, options?: { expel?: boolean }): Promise<void>

  /**
   * Stores a small value of this person's with the world; null clears it. It needs no quorum, and resolves when it is
   * acknowledged, as an edit is. A key is 1 to 64 letters, digits or `_.~-`. Between devices, the later save stands.
   */
  save(key: string, value: Json): Promise<void>
  /** Null if there is none. If that cannot be told, it rejects with `unreachable`. Default person: oneself. */
  saved(key: string, person?: string): Promise<Json>

  /**
   * Shares bytes, or up to four levels of detail from coarse to fine, under an IPFS content id. Neighbours can read them
   * at once. When `kept` resolves, the world's keepers have them, and this peer may go.
   */
  addAsset(data: Uint8Array | Uint8Array[]): { id: string; kept: Promise<void> }
  /** Resolves to its finest level, from this peer's disk, its neighbours or the keepers. */
  readAsset(id: string, options?: AssetOptions): Promise<Uint8Array>
  /** An object and its parts, parents first, without what behaviours have done. The first is in the world's coordinates. */
  describe(idOrName: string): Described[]
  /** An object with its parts, behaviours and models, as `scene.yaml` and the GLB files that it names. */
  exportScene(idOrName: string): Promise<Files>
  /** Spawns a scene file's objects around a position, or the avatar. Resolves to those that have no parent. */
  spawnScene(
    files: Files,
    position?: Vector3,
    options?: { onWarning?: (warning: string) => void }
  ): Promise<WorldObject[]>

  /** Rejects with `unreachable`, and the cause, if nobody could come by `invite` now. */
  testInvite(): Promise<void>
  /** Lets one peer connect to this one with no third party. It is good once, for ten minutes. */
  createCode(): Promise<string>
  /** For a peer that is in the code's world already, and cut off from its maker. Resolves to the answer. */
  answerCode(code: string): Promise<string>
  /** Takes the answer to this peer's code, and resolves once the two are connected. */
  acceptAnswer(answer: string): Promise<void>
  /**
   * The founder's next revision of the scene, speed limit, teleports or network; what is left out stays, and the other
   * options cannot change. Resolves once it is on this peer's disk, and spreads by itself. A refusal changes nothing.
   */
  revise(changes: WorldOptions & NetworkOptions): Promise<void>
  /** Adds behaviours to this peer's own, or replaces those of the same types. Their objects keep their states. */
  define(behaviours: Record<string, Behaviour<unknown, unknown>>): void

  map(): CellMap
  chat(text: string): void
  send(data: Uint8Array | string, options?: SendOptions): void
  /** Why an object or a peer is seen or not, who runs it, and what waits. With no argument, that of this peer itself. */
  explain(idOrName?: string): Explanation
  stats(): Stats
  /** Returns a function that removes the listener. */
  on<Name extends keyof PeerEvents>(name: Name, listener: (event: PeerEvents[Name]) => void): () => void
  leave(): Promise<void>
}
