// What a protocol implements to run in Vorld's place. Times are milliseconds, and places are metres on the ground.
import type { Limit, Parameters } from '../kernel/parameters.js'

export type { Limit, Parameters }

/** Names a peer or a server. One may be written to only after it has been heard from or heard of. */
export type Address = number

/** Where an avatar was at one moment, and how it moved. Only these fields travel, rounded to milliseconds and centimetres. */
export interface State {
  readonly id: Address
  readonly at: number
  readonly x: number
  readonly z: number
  readonly vx: number
  readonly vz: number
}

/** It is copied when it is sent. A value that does not fit ends the run with an error. */
export interface Message {
  /** From 0 to 31; the protocol's own. */
  readonly type: number
  readonly states?: readonly State[]
  readonly peers?: readonly Address[]
  /** Whole numbers of 32 bits, signed or not. */
  readonly numbers?: readonly number[]
  /** The size of a payload, whose content is not simulated. At most 1 MiB. */
  readonly payloadBytes?: number
}

export interface World {
  readonly aoi: number
  readonly maxSpeed: number
  /** The square that the avatars keep to: its corner and its side. */
  readonly area: { readonly x: number; readonly z: number; readonly size: number }
}

/** A dial had no answer for 6 s, the other end was silent for 5 s, or it hung up. */
export type LinkLoss = 'unreachable' | 'silent' | 'closed'

/** How the values of a metric are summed up. A `rate` is their sum for each peer and second. */
export type Aggregate = 'rate' | 'sum' | 'mean' | 'max'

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
  /**
   * Dials if it must. All that one call of the protocol sends to one address shares a frame, of at most 16 MiB. The last
   * 256 messages wait for a link that is not writable.
   */
  send(to: Address, message: Message, isReliable?: boolean): void
  /** Whether a link is open, and not backed up. */
  isWritable(to: Address): boolean
  /** Closes the link, after what has been sent. */
  hangUp(to: Address): void
  subscribe(group: number): void
  unsubscribe(group: number): void
  /** Uploaded once, and copied by the network to all other subscribers. It may be lost. */
  multicast(group: number, message: Message): void
  /** Ends the join. From then on, newcomers may be given this peer as their contact. */
  placed(hops: number): void
  /** Calls once, at least a millisecond later. Returns the function that cancels it. */
  after(delayMs: number, call: () => void): () => void
  /** Adds a value, by default 1, to one of the protocol's `metrics`. */
  record(metric: string, value?: number): void
}

export interface Server {
  tick?(): void
  receive(from: Address, message: Required<Message>): void
  /** What was under way may be lost, and the next `send` dials again. Not called when this end hangs up, or is idle. */
  linkLost?(to: Address, cause: LinkLoss): void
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
  /** A run that sets a parameter beyond its limit is refused. */
  readonly limits?: Readonly<Record<string, Limit>>
  /** By `type`, what its bytes are called in reports: a letter, then up to 39 letters or digits. Types may share a name. */
  readonly kinds?: readonly string[]
  /** At most 64, named by a letter and up to 39 letters or digits. They cover the measured time, and servers too. */
  readonly metrics?: Readonly<Record<string, Aggregate>>
  createPeer(host: Host<P>): Agent
  countServers?(parameters: P): number
  createServer?(host: Host<P>): Server
}
