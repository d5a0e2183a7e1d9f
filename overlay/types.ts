// What a driver (libp2p or the simulator) hands to the protocol, and what it gets back.
import type { Knobs } from './knobs.js'
import type { PeerRecord } from './peer-record.js'

/** Metres, or metres a second; y is up. */
export type Vector3 = [x: number, y: number, z: number]
export type Quaternion = [x: number, y: number, z: number, w: number]

/** Names one link for as long as the overlay lives; never reused. */
export type LinkId = number

export interface WorldRules {
  /** Radius of the area of interest, in metres. */
  readonly aoi: number
  /** Metres a second. */
  readonly maxSpeed: number
  /** Whether an avatar may jump further than its speed allows. Default true. */
  readonly teleports?: boolean
  /** Those that the world was founded with, once they have been revised. The grid and the wire format follow these. */
  readonly first?: Pick<WorldRules, 'maxSpeed' | 'teleports'>
}

/** Enough to dial a peer. */
export interface Contact {
  /** The running peer's 32-byte Ed25519 public key. */
  readonly key: Uint8Array
  /** Binary multiaddrs. Empty for a peer that cannot listen. */
  readonly addresses: readonly Uint8Array[]
}

export interface Motion {
  position: Readonly<Vector3>
  /** Left out, it is estimated from the last few positions. Clamped to the world's speed limit. */
  velocity?: Readonly<Vector3>
  /** Applies for one second at most, then the velocity holds. Weakened if that would break the speed limit. */
  acceleration?: Readonly<Vector3>
  /** Left out, it stays as it was. */
  orientation?: Readonly<Quaternion>
  /** Radians a second about the world's axes. */
  angularVelocity?: Readonly<Vector3>
  /** The application's own number from 0 to 65535 for what the avatar does. Left out, it stays as it was. */
  animation?: number
}

/** The application's own JSON, deeply frozen. It is the same object for as long as nothing in it changes. */
export type AvatarProps = Readonly<Record<string, unknown>>

export interface AvatarState {
  position: Vector3
  velocity: Vector3
  /** Null until the avatar has given one. */
  orientation: Quaternion | null
  animation: number
  /** Seconds since `animation` last changed. */
  animationSeconds: number
}

export interface Sighting extends AvatarState {
  peerRecord: PeerRecord
  props: AvatarProps
  /** False when the avatar is seen through a neighbour. */
  linked: boolean
  /** How long ago its owner produced the pose that this estimate rests on. */
  ageMs: number
}

export type CloseReason =
  /** Neither end needs the link any more, or it duplicates another. */
  | 'unneeded'
  /** One end is at its cap on links. */
  | 'full'
  /** One end left the world. */
  | 'left'
  /** The dial or the handshake took too long, or the other end fell silent. */
  | 'timeout'
  /** The other end speaks another version of the protocol. */
  | 'version'
  /** The other end sent something malformed, or is quarantined or banned. */
  | 'garbage'

/** An application's message. The overlay does not authenticate `from`: sign the payload where that matters. */
export interface Delivery {
  scope: 'range' | 'peer' | 'point'
  /** The sender's `PeerRecord.incarnation`. */
  from: number
  /** Known for every sender in view. */
  peerRecord: PeerRecord | undefined
  /** Where the sender's site was, on the ground plane: the place to send an answer. */
  origin: [x: number, z: number]
  payload: Uint8Array
  hops: number
  /** How long a link message has been on its way, queues included. */
  ageMs?: number
}

/** What a peer was caught doing first-hand. */
export type Offence = 'garbage' | 'forgery' | 'speed' | 'teleport' | 'phantom' | 'flood' | 'banned'

/** Everything that the protocol does to the outside. No method may call back into the overlay before it returns. */
export interface OverlayHost {
  /**
   * Connect to `target`, then call `opened` or `closed`. `via` lists links whose far end is linked to the target, and
   * so can signal for it, best first.
   */
  dial(link: LinkId, target: Contact, via: readonly LinkId[]): void
  /**
   * Write one frame, keeping its boundaries; `frame` is valid only during the call. An unreliable frame may be lost,
   * doubled or reordered, and goes on the reliable channel where there is no other. Return false when the link is
   * backed up (the frame still counts as taken): nothing more is written until `drained`. A frame that is not urgent
   * prompts nothing before its receiver's next tick, which lets the simulator hand it over then, under its true time.
   */
  send(link: LinkId, frame: Uint8Array, reliable: boolean, isUrgent?: boolean): boolean
  /** Close the link after what was sent, or give up its dial. The overlay has already forgotten it. */
  close(link: LinkId, reason: CloseReason): void
  /** Parse and verify a peer record, with `decodePeerRecord`. `bytes` is valid only during the call. */
  readPeerRecord(bytes: Uint8Array): PeerRecord | undefined
  /** Sign this peer's peer record again under the next revision, which is how a teleport is signed. */
  revisePeerRecord(): PeerRecord
  /** By this peer's person, in 64 bytes; and the check of another's. */
  signProps(body: Uint8Array): Uint8Array
  verifyProps(person: Uint8Array, body: Uint8Array, signature: Uint8Array): boolean
  /** List this peer in the DHT under a map tile. */
  register(tile: string): void
  /** Ask the DHT who is listed under a tile, then call `lookedUp` exactly once. */
  lookUp(tile: string): void
  /** The peer has reached its place, after a join or a long jump. `hops` counts the dials that led there. */
  placed(hops: number): void
  /** For metrics: a joiner's routed referral has ended at this peer, after `hops` hops. */
  joinRouted?(joiner: PeerRecord, hops: number): void
  /** For metrics: the bytes of each frame are added here, by their kind's place in `BYTE_KINDS`. */
  readonly bytesByKind?: Float64Array
  deliver(message: Delivery): void
  /** A peer was dropped, and is refused for a while. Its peer record is missing if it never showed one. */
  offended?(offence: Offence, peerRecord: PeerRecord | undefined, key: Uint8Array): void
}

export interface OverlayOptions {
  rules: WorldRules
  peerRecord: PeerRecord
  position: Readonly<Vector3>
  host: OverlayHost
  /** Uniform in [0, 1). */
  random: () => number
  /** Whether `register` and `lookUp` lead anywhere. Default true. */
  dht?: boolean
  /** Encoded bytes a second that this peer may send. Default unlimited. */
  uploadBudget?: number
  /** How long a correction takes to fade in, for `look(now, true)`. Default 0: no smoothing is prepared. */
  fadeMs?: number
  /** For experiments. */
  knobs?: Partial<Knobs>
}

/** Totals since the start, but for the first three, which are current. */
export interface OverlayStats {
  /** Links held, incoming ones and those still in their handshake included; unfinished dials are not. */
  links: number
  /** Peers tracked, a little beyond the area of interest. */
  known: number
  /** 1 at full fidelity; above that, how far the upload budget has stretched the far thresholds. */
  coarseness: number
  bytesSent: number
  bytesReceived: number
  framesSent: number
  framesReceived: number
  /** Of those, the ones that took as much longer than usual as a retransmission does. */
  framesLate: number
  dials: number
  lookUps: number
}

/** This peer's picture of the overlay around it, on the ground plane. */
export interface Neighbourhood {
  site: [x: number, z: number]
  peers: Array<{
    incarnation: number
    peerRecord: PeerRecord | undefined
    site: [x: number, z: number]
    /** Set when there is a working link. */
    link: LinkId | undefined
    /** Whether it is an enclosing neighbour: its cell borders this peer's. */
    adjacent: boolean
  }>
}

/** A placed peer, by its site. */
export interface Neighbour {
  incarnation: number
  peerRecord: PeerRecord | undefined
  x: number
  z: number
  zone: number
  willingness: number
  /** Its other links, as far as they are known here; undefined if this peer has no working link to it. */
  links: Neighbour[] | undefined
  roundTripMs: number
}

/** What a layer above needs to lay its own paths over the links. */
export interface Vicinity {
  self: Neighbour
  others: Neighbour[]
  /** How far an avatar may be from its site. */
  strayMetres: number
  /** Peers hear of each other when their sites are this close. */
  rangeMetres: number
}

/**
 * One peer's protocol state. `now` is whole milliseconds on any clock that never runs backward. After any call,
 * `deadline` may have moved: call `advance` when it is reached.
 */
export interface Overlay {
  readonly deadline: number
  /** False from the start, and from a long jump, until `host.placed`. */
  readonly isPlaced: boolean
  readonly stats: Readonly<OverlayStats>
  /** Rises whenever the avatar jumps. */
  readonly jumps: number
  /** Rises whenever a link ends with no goodbye. */
  readonly losses: number
  /** This avatar's own. */
  readonly props: AvatarProps
  advance(now: number): void

  /** Be placed at once, alone: for a founder, or a reopened world. `join` may follow. */
  found(now: number): void
  /** Enter through these peers. They are retried for as long as this peer is alone; call again to add more. */
  join(now: number, contacts: readonly Contact[]): void
  /** Dial a stranger that cannot listen, to which the host has opened a connection in another way. */
  meet(now: number, key: Uint8Array): void
  /** Say goodbye and close every link. Later calls do nothing. */
  leave(now: number): void
  /** Replace this peer's peer record with a higher revision, as when its name or addresses change. */
  setPeerRecord(now: number, peerRecord: PeerRecord): void
  /** A revision of the speed limit, up to `topSpeedOf` the first rules, or of teleports. */
  setRules(now: number, rules: WorldRules): void

  /**
   * A jump beyond the speed limit counts as a teleport. Values must be finite and within `MAX_COORDINATE`. While
   * teleports are over their rate limit, or the world has none, others see the avatar run there at the speed limit.
   */
  move(now: number, motion: Motion): void
  /** Waits for the rate limit, and then `host.placed` follows. In a world without teleports, the avatar stays. */
  teleport(now: number, position: Readonly<Vector3>): void
  self(now: number): AvatarState
  /** Replaces them, with at most `MAX_PROPS_BYTES`. Changes beyond ten a second are merged. */
  setProps(now: number, props: AvatarProps): void
  /** Each avatar within `LOOK_REACH` radii, one for each `peerRecord.id`. `smooth` fades corrections in, for display. */
  look(now: number, smooth?: boolean, everyZone?: boolean): Sighting[]
  neighbourhood(): Neighbourhood
  vicinity(): Vicinity
  /** Avatars in other zones (32 bits) are out of sight and earshot, and cost only heartbeats. `willingness` has 7 bits. */
  setRole(now: number, zone: number, willingness: number): void

  /** Each returns false when the message cannot be taken: too large, too many at once, or nowhere to send it. */
  sendToRange(now: number, payload: Uint8Array): boolean
  /** `near` is where to look for a peer that is not in view. */
  sendToPeer(now: number, incarnation: number, payload: Uint8Array, near?: readonly [x: number, z: number]): boolean
  /** Only over that peer's own link, with no retry. It may wait `patienceMs` to be piggybacked on a frame. */
  sendToLink(now: number, incarnation: number, payload: Uint8Array, patienceMs?: number): 'sent' | 'full' | 'unlinked'
  /** Reaches the peer whose cell holds the point, which may be this one. */
  sendToPoint(now: number, point: readonly [x: number, z: number], payload: Uint8Array): boolean

  /** Drops a peer that a layer above has caught, refuses it for a while, and tells the host. */
  quarantine(now: number, peerRecord: PeerRecord, offence: Offence): void
  isQuarantined(peerRecord: PeerRecord): boolean
  /** Ids of persons whose peers get no link and are not shown. */
  setBanned(now: number, persons: ReadonlySet<string>): void

  /** Someone connected, and proved to hold `key`. Undefined means no room: close the connection. */
  accept(now: number, key: Uint8Array): LinkId | undefined
  opened(now: number, link: LinkId): void
  /** The dial failed, or the link broke. Unknown links are ignored, here and below. */
  closed(now: number, link: LinkId): void
  /** `frame` is not kept beyond the call. Never throws, whatever it holds. */
  receive(now: number, link: LinkId, frame: Uint8Array): void
  drained(now: number, link: LinkId): void
  /** `servers` are the peers that answered, wherever they stand. */
  lookedUp(now: number, tile: string, contacts: readonly Contact[], servers: readonly Contact[]): void
}
