// A simulation as a script sees it. Times are whole milliseconds of true time, from 0.
import type { PeerRecord, Delivery, Motion, Offence, Overlay, Vector3 } from '../../overlay/index.js'
import type { Behaviours, ObjectEvent, SharedWorld } from '../../src/world/index.js'
import type { Usage } from '../metrics/traffic.js'
import type { Cpu } from '../models/cpu.js'
import type { Volume } from '../models/disk.js'
import type { Relay } from '../models/relay.js'
import type { Conditions, Settings } from '../kernel/settings.js'

export interface SimulatedPeer {
  /** The script's own name for it, which a restart keeps. */
  readonly id: string
  readonly peerRecord: PeerRecord
  /** Throws once the peer has gone. Give its methods `now`. */
  readonly overlay: Overlay
  /** Likewise, and throws without the `objects` setting. */
  readonly world: SharedWorld
  /** The peer's own clock. */
  readonly now: number
  /** Where the avatar truly is; with objects, where it would be if none had stopped or carried it. */
  readonly position: Vector3
  readonly isAlive: boolean
  readonly isFrozen: boolean
  /** The ids at the far ends of the links that it holds, by the network's count. */
  readonly linked: string[]
  /** The most links that it has held at once, by the network's count. */
  readonly mostLinks: number
  /** How many of its links were closed for garbage, by either end. */
  readonly garbageCloses: number
  /** Whom it has dropped, and for what: the last 10,000. */
  readonly offences: Array<{ offence: Offence; peerRecord: PeerRecord | undefined; key: Uint8Array }>
  /** What its join took, as `joins.hops` counts; NaN until it is placed. */
  readonly joinHops: number
  /** The application messages that reached it: the last 10,000. */
  readonly deliveries: Delivery[]
  /** What its world has told it, the last 10,000 of each: events, objects taken from it, and behaviours that threw. */
  readonly events: ObjectEvent[]
  readonly lost: string[]
  readonly failures: BehaviourFailure[]
  /** Bytes since its start: the overlay's frames, and gossip. */
  readonly traffic: Readonly<{ sent: number; received: number }>
  /** The same for streams, which are in no other figure: bytes, messages sent, and dials begun. */
  readonly streamTraffic: Readonly<{ sent: number; received: number; messages: number; dials: number }>
  /** It can still be read when the peer has gone. */
  readonly disk: Omit<Volume, 'apply'>
  /** Only with the `objects.cpu` setting. */
  readonly cpu: Pick<Cpu, 'busyMs' | 'backlogMs'> | undefined
}

export interface BehaviourFailure {
  /** The object's. */
  id: string
  behaviour: string
  error: unknown
}

export interface Entrance {
  /** Join through this peer and no other, or found a world. By default the simulation finds contacts. */
  via?: SimulatedPeer | 'found'
  /** In place of the simulation's setting. */
  uploadBudget?: number
  /** In place of `objects.behaviours`. */
  behaviours?: Behaviours
  /** False for a peer that stores nothing from one start to the next. A restart inherits this and the next two. */
  hasLastingDisk?: boolean
  keepsAll?: boolean
  quotaBytes?: number
}

export interface Reentrance extends Entrance {
  position?: Readonly<Vector3>
  /** It starts with an empty disk. */
  wipe?: boolean
  /** It starts with this on its disk: a copy of an earlier `disk.stored`. */
  backup?: ReadonlyMap<string, Uint8Array>
}

export interface Seen {
  id: string
  peerRecord: PeerRecord
  position: Vector3
  /** False when it is seen through a neighbour. */
  linked: boolean
}

export interface Simulation {
  readonly now: number
  readonly settings: Readonly<Settings>
  /** Those alive, frozen ones included, oldest first. */
  readonly peers: SimulatedPeer[]
  /** Only with the `rendezvous` setting. */
  readonly relay: Pick<Relay, 'listeners' | 'setUp'> | undefined
  runUntil(timeMs: number): void
  runFor(durationMs: number): void

  /** The id defaults to the number of peers added before. */
  add(position: Readonly<Vector3>, options?: Entrance & { id?: string; isBrowser?: boolean }): SimulatedPeer
  /** The avatar glides on at the velocity. A frozen peer learns of it when it thaws. */
  move(peer: SimulatedPeer, motion: Motion): void
  teleport(peer: SimulatedPeer, position: Readonly<Vector3>): void
  /** Gives the peer a peer record of the next revision. */
  rename(peer: SimulatedPeer, name: string): void
  /** All that it was writing reaches its disk. */
  leave(peer: SimulatedPeer): void
  /** It hands its replicas to others, and leaves when that is done or after 1.5 s: so time must run. */
  retire(peer: SimulatedPeer): void
  /** Nobody is told. */
  crash(peer: SimulatedPeer): void
  /** The same keys and disk under a new incarnation, as a new object. A peer that still runs is crashed first. */
  restart(peer: SimulatedPeer, options?: Reentrance): SimulatedPeer
  /** Without a duration, until `thaw`. */
  freeze(peer: SimulatedPeer, durationMs?: number): void
  thaw(peer: SimulatedPeer): void

  /** Cuts `inside`, or a random half, from the rest. One way: the inside still hears, but is not heard. */
  partition(options?: { inside?: readonly SimulatedPeer[]; oneWay?: boolean }): void
  heal(): void
  /** No dial between the two succeeds from now on. */
  block(a: SimulatedPeer, b: SimulatedPeer): void
  canConnect(a: SimulatedPeer, b: SimulatedPeer): boolean
  setConditions(conditions: Partial<Conditions>): void

  /** The overlay's `look`, under the script's ids. */
  look(peer: SimulatedPeer): Seen[]
  /** Counts `usage` and `mostLinks` afresh from now. */
  startMeasuring(): void
  usage(): Usage
}
