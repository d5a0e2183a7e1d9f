// What a simulation can be told, and what holds when it is not.
import {
  MAX_AOI,
  MAX_COORDINATE,
  MAX_SPEED_LIMIT,
  MIN_AOI,
  MIN_SPEED_LIMIT,
  MIN_UPLOAD_BUDGET,
  type Knobs
} from '../../overlay/index.js'
import type { Behaviours, KeeperPolicy, PhysicsEngine, Scene } from '../../src/world/index.js'

/** The part of the network that a script may change while it runs. */
export interface Conditions {
  /** Each frame is late by a further 0 to this many milliseconds. */
  jitterMs: number
  /** The share of frames that are lost, from 0 to 0.9. */
  loss: number
  /** Bytes of payload a second that each peer can send. */
  uploadCap: number
}

/** Where peers can be. */
export interface Places {
  /** Peers are dealt to the places in proportion to these. */
  readonly weights: readonly number[]
  /** Row by row: the delay from each place to each, itself included. It is symmetric, and threads share its memory. */
  readonly oneWayMs: Float32Array
}

/** A class of access link. What it leaves out costs nothing. */
export interface LinkClass {
  name?: string
  /** Peers are dealt to the classes in proportion to this. Default 1. */
  share?: number
  /** Bytes a second, with headers, ACKs and retransmissions. */
  up?: number
  down?: number
  /** The last mile: milliseconds in each direction, on top of the latency. */
  delay?: number
  /** The share of packets that are lost in each direction. */
  loss?: number
}

export interface Settings extends Conditions {
  seed: number
  aoi: number
  maxSpeed: number
  /** One-way delay, fixed for each pair of peers. */
  latencyMs: readonly [min: number, max: number]
  /** With these, `latencyMs` is not used. */
  places?: Places
  /** Each peer has a link of one of these classes. */
  access?: readonly LinkClass[]
  /** Round trips before a new link carries anything. */
  dialRtts: number
  /** The share of pairs that can never connect. */
  blocked: number
  /** The share of peers that cannot listen. Without a rendezvous, the first can. */
  browsers: number
  /** Newcomers are given no contact, and find the world through a relay. */
  rendezvous: boolean
  /** Only WebRTC has an unreliable channel. */
  transport: 'tcp' | 'webrtc'
  /** Bytes a second that each overlay is told to keep to. */
  uploadBudget: number | undefined
  /** Each clock runs fast or slow by up to this share. Above 0, each also starts from a time of its own. */
  clockSkew: number
  dht: boolean
  /** Passed to each overlay, for smoothed looks. */
  fadeMs: number
  /** The overlay's tuning numbers and switches, where they differ from a real peer's. */
  knobs?: Partial<Knobs>
  /** With this, each peer has a shared world beside its overlay. */
  objects?: ObjectSettings
}

export interface ObjectSettings {
  /** Its objects belong to the first peer's person. Default: empty. */
  scene?: Scene
  /** Beside the built-in ones. */
  behaviours?: Behaviours
  /** From `loadPhysics`. Without it, every peer declines bodies. */
  physics?: PhysicsEngine
  /** Who may vote in the ledger. Default `named`, if the first peer has a lasting disk. */
  keepers?: KeeperPolicy
  /** What a synced write takes. Default `DEFAULT_SYNC_MS`. */
  syncMs?: number
  /** Such as `NODE_CPU`. Without it, computing takes no time. */
  cpu?: CpuCosts
}

/** Milliseconds of a peer's one processor. */
export interface CpuCosts {
  signMs: number
  verifyMs: number
  /** A stream's handshake, half at each end. */
  dialMs: number
  /** A message on a stream, at its sender and again at its receiver. */
  messageMs: number
}

export const DEFAULT_SYNC_MS = 5
export const NODE_CPU: CpuCosts = { signMs: 0.13, verifyMs: 0.2, dialMs: 19, messageMs: 0.2 }

const DEFAULTS: Settings = {
  seed: 1,
  aoi: 50,
  maxSpeed: 10,
  latencyMs: [20, 80],
  dialRtts: 4,
  blocked: 0,
  browsers: 0,
  rendezvous: false,
  transport: 'tcp',
  jitterMs: 0,
  loss: 0,
  uploadCap: Infinity,
  uploadBudget: undefined,
  clockSkew: 0,
  dht: true,
  fadeMs: 0
}

/** A day of milliseconds, with a skewed clock's offset on top, fits 31 bits. */
export const MAX_RUN_SECONDS = 86_400
/** Identities in one run, those that have gone included. */
export const MAX_PEERS = 1_000_000
export const MAX_THREADS = 128

export const LIMITS = {
  peers: MAX_PEERS,
  seconds: MAX_RUN_SECONDS,
  metres: MAX_COORDINATE / 2,
  aoi: [MIN_AOI, MAX_AOI],
  speed: [MIN_SPEED_LIMIT, MAX_SPEED_LIMIT],
  leastBudget: MIN_UPLOAD_BUDGET,
  delayMs: 60_000,
  linkClasses: 100,
  linkClass: { share: [1e-9, 1e9], up: [100, 1e12], down: [100, 1e12], delay: [0, 60_000], loss: [0, 0.5] },
  arrivalsPerSecond: 100_000,
  arrivalPeriods: 1000,
  sessionShape: [0.1, 100]
} as const

/** A sixth above the speed of built-in movement; or without one, what a trace gets. */
export function speedLimitFor(speed: number | undefined): number {
  return speed === undefined ? DEFAULTS.maxSpeed : Math.min(MAX_SPEED_LIMIT, Math.max(MIN_SPEED_LIMIT, speed * (7 / 6)))
}

export function withDefaults(given: Partial<Settings>): Settings {
  return { ...DEFAULTS, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) }
}
