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
  /** Bytes a second that a peer's uplink carries. */
  uploadCap: number
}

export interface Settings extends Conditions {
  seed: number
  aoi: number
  maxSpeed: number
  /** One-way delay, fixed for each pair of peers. */
  latencyMs: readonly [min: number, max: number]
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
  leastBudget: MIN_UPLOAD_BUDGET
} as const

/** A sixth above the speed of built-in movement; or without one, what a trace gets. */
export function speedLimitFor(speed: number | undefined): number {
  return speed === undefined ? DEFAULTS.maxSpeed : Math.min(MAX_SPEED_LIMIT, Math.max(MIN_SPEED_LIMIT, speed * (7 / 6)))
}

export function withDefaults(given: Partial<Settings>): Settings {
  return { ...DEFAULTS, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) }
}
