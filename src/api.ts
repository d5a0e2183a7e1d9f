// The library's public types. Every name here is a promise to users, so add little.

/** Metres, or metres a second; y is up. */
export type Vector3 = [x: number, y: number, z: number]
export type Quaternion = [x: number, y: number, z: number, w: number]

export interface WorldOptions {
  /** The name of a built-in scene. Default `empty`. */
  scene?: string
  /** Radius of the area of interest, in metres. Default 100. */
  aoi?: number
  /** Speed limit, in metres a second. Default 20. */
  maxSpeed?: number
}

export interface EnterOptions {
  /** An invite or a link, to join a world. */
  invite?: string
  /** Found a new world. With neither this nor `invite`: reopen the world kept in `data`, or found a default one. */
  world?: WorldOptions
  name?: string
  /** Default: near the peer that gave the invite, else the origin. */
  at?: Vector3
  /**
   * Where identity, world and ports are kept: a folder in Node, the name of a store in a browser. Left out, nothing
   * is kept and this is a new person.
   */
  data?: string
  /** Node only: the IP address to listen on. Default `127.0.0.1`. */
  host?: string
  /** Node only: the port for WebSockets and the page. Default: the one kept in `data`, else a free one. */
  port?: number
  /** Node only: serve the browser client, so that `url` is set. Default true. */
  servePage?: boolean
  /** STUN or TURN URLs for WebRTC. Default none. */
  iceServers?: string[]
  /** Bytes a second that poses and messages may take, before transport headers. Default unlimited. */
  uploadBudget?: number
  /** Gives up entering. It has no effect afterwards. */
  signal?: AbortSignal
}

export interface World {
  readonly id: string
  /** The founder's person id. */
  readonly founder: string
  readonly scene: string
  readonly aoi: number
  readonly maxSpeed: number
}

export interface Motion {
  position: Vector3
  /** Left out, it is estimated from the last few positions. Clamped to the world's speed limit. */
  velocity?: Vector3
  /** Applies for one second at most, then the velocity holds. */
  acceleration?: Vector3
  /** Left out, it stays as it was. */
  orientation?: Quaternion
  /** Radians a second about the world's axes. */
  angularVelocity?: Vector3
  /** Your own number from 0 to 65535 for what the avatar does. Left out, it stays as it was. */
  animation?: number
}

export interface Avatar {
  id: string
  name: string
  position: Vector3
  velocity: Vector3
  /** Null until the avatar has given one. */
  orientation: Quaternion | null
  animation: number
  /** Seconds since `animation` last changed. */
  animationSeconds: number
}

export interface View {
  peers: Avatar[]
}

export interface Sender {
  id: string
  name: string
}

/** This peer's picture of the overlay, on the ground plane (x, z). */
export interface CellMap {
  /** This peer's own comes first. `id` is null for a peer whose identity has not arrived yet. */
  cells: Array<{
    id: string | null
    site: [x: number, z: number]
    polygon: Array<[x: number, z: number]>
    linked: boolean
  }>
}

export interface Stats {
  /** Avatars that `look` lists. */
  seen: number
  links: number
  /** Links by transport, such as `tcp`, `websockets`, `webrtc` and `webrtc-direct`. */
  transports: Record<string, number>
  /** Totals since entering, before transport headers. */
  bytesSent: number
  bytesReceived: number
  framesSent: number
  framesReceived: number
  /** Of `framesSent`, those that took WebRTC's unreliable channel. */
  unreliableFramesSent: number
  dials: number
  dht: { lookUps: number; answered: number; registrations: number }
}

export interface PeerEvents {
  /** An avatar came within the radius. */
  enter: Avatar
  /** An avatar in view moved, turned, or changed its animation or name; at most ten times a second for each. */
  move: Avatar
  /** An avatar went a fifth beyond the radius, left the world or crashed. */
  leave: Avatar
  chat: { from: Sender; text: string }
  /** What another peer's application sent with `send`. */
  message: { from: Sender; data: Uint8Array | string }
}

export interface SendOptions {
  /** A peer's id, or a point, which reaches the peer whose cell holds it. Default: everyone in range. */
  to?: string | Vector3
}

export interface Peer {
  readonly id: string
  readonly world: World
  /** This peer's own avatar, now. */
  readonly avatar: Avatar
  /** Lets another peer join through this one, or through its neighbours where this one cannot listen. */
  readonly invite: string
  /** The page that this peer serves; opening it joins the world. */
  readonly url: string | undefined

  /** The avatar glides on from here until the next call. */
  move(motion: Motion): void
  /** Resolves once the peer has its new neighbours. */
  teleport(position: Vector3): Promise<void>
  rename(name: string): void
  /** Everyone within the radius, and some a little beyond. `smooth` fades corrections in, for display. */
  look(options?: { smooth?: boolean }): View
  map(): CellMap
  chat(text: string): void
  send(data: Uint8Array | string, options?: SendOptions): void
  stats(): Stats
  /** Returns a function that removes the listener. */
  on<Name extends keyof PeerEvents>(name: Name, listener: (event: PeerEvents[Name]) => void): () => void
  leave(): Promise<void>
}
