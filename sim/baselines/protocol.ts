// What a protocol implements to run in Vorld's place. Times are milliseconds, and places are metres on the ground.

/** Names a peer or a server. One may be written to only after it has been heard from or heard of. */
export type Address = number

/** Where an avatar was at one moment, and how it moved. */
export interface State {
  readonly id: Address
  readonly at: number
  readonly x: number
  readonly z: number
  readonly vx: number
  readonly vz: number
}

export interface Message {
  /** From 0 to 31; the protocol's own. */
  readonly type: number
  readonly states?: readonly State[]
  readonly peers?: readonly Address[]
  /** Whole numbers of 32 bits. */
  readonly numbers?: readonly number[]
}

export interface World {
  readonly aoi: number
  readonly maxSpeed: number
  /** The square that the avatars keep to: its corner and its side. */
  readonly area: { readonly x: number; readonly z: number; readonly size: number }
}

export type Parameters = Readonly<Record<string, number>>

export interface Host<P extends Parameters = Parameters> {
  readonly address: Address
  /** All clocks agree. */
  readonly now: number
  readonly world: World
  readonly parameters: P
  readonly servers: readonly Address[]
  random(): number
  /** This peer's avatar, now. */
  avatar(): State
  /** Dials if it must. All that one call of the protocol sends to one address shares a frame. */
  send(to: Address, message: Message, isReliable?: boolean): void
  /** Closes the link, after what has been sent. */
  hangUp(to: Address): void
  subscribe(group: number): void
  unsubscribe(group: number): void
  /** Uploaded once, and copied by the network to all other subscribers. It may be lost. */
  multicast(group: number, message: Message): void
  /** Ends the join. From then on, newcomers may be given this peer as their contact. */
  placed(hops: number): void
}

export interface Server {
  tick(): void
  receive(from: Address, message: Message): void
}

export interface Agent extends Server {
  /** The first peer has no contact. A peer is given another if its contact goes before it is placed. */
  join(contact: Address | undefined): void
  /** Not called on a crash. */
  leave?(): void
  /** The latest that it has of those whom it takes to be there. Each is shown where its velocity has led it. */
  look(): Iterable<State>
}

export interface Protocol<P extends Parameters = Parameters> {
  /** What a run may set, with the defaults. `tickMs` is the time between ticks, and defaults to 100. */
  readonly parameters?: P
  /** By `type`, what its bytes are called in reports: a letter, then up to 39 letters or digits. Types may share a name. */
  readonly kinds?: readonly string[]
  createPeer(host: Host<P>): Agent
  countServers?(parameters: P): number
  createServer?(host: Host<P>): Server
}
