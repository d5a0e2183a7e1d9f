// The numbers that tune the protocol, each with the reason for its value.
import { DEFAULT_KNOBS, type Knobs } from './knobs.js'
import { LOOK_REACH, MAX_SPEED_LIMIT } from './limits.js'
import { mix } from './random.js'
import type { WorldRules } from './types.js'

/** Earlier than any moment, and still a small integer. */
export const NEVER = -1_000_000_000
export const FOREVER = Infinity

/** The times that follow from the heartbeat's. */
export interface Liveness {
  /** A relay lets a copy get a little older, so that its heartbeats for several peers share a frame. */
  readonly relayedHeartbeatMs: number
  /** A heartbeat is overdue, allowing for its delay. */
  readonly pingAfterMs: number
  /** The ping went unanswered too. Other links then take over its cell, before what it reported expires. */
  readonly suspectAfterMs: number
  /** A primary source whose heartbeat is this late has lost track. */
  readonly overdueMs: number
  /** A pose this old no longer shapes cells, nor is it passed to anyone new. */
  readonly staleMs: number
  readonly linkTimeoutMs: number
  /** Long enough to outlast a crashed reporter, and short enough that the crashed are gone in 6 s. */
  readonly expiryMs: number
}

const livenessFor = (heartbeatMs: number): Liveness => ({
  relayedHeartbeatMs: heartbeatMs + 500,
  pingAfterMs: heartbeatMs + 300,
  suspectAfterMs: heartbeatMs + 800,
  overdueMs: heartbeatMs + 800,
  staleMs: heartbeatMs + 1600,
  linkTimeoutMs: heartbeatMs + 3000,
  expiryMs: heartbeatMs + 3500
})

/** Those of a real peer. */
export const { heartbeatMs: HEARTBEAT_MS } = DEFAULT_KNOBS
export const { linkTimeoutMs: LINK_TIMEOUT_MS, expiryMs: EXPIRY_MS } = livenessFor(HEARTBEAT_MS)
/** Out of sight, a relayed copy need not outlast a crashed relay. It may get this much older, and is still not stale. */
export const UNSEEN_EXTRA_MS = 600
/** Where nobody else's view rests on a link, its heartbeats and all its timeouts come this much later. */
export const QUIET_EXTRA_MS = 1500

/** A WebRTC dial through a busy relay can take seconds. */
export const DIAL_TIMEOUT_MS = 6000
/** How often timeouts and the choice of links are looked at. */
export const SWEEP_MS = 500
/** Waking this late means that this peer was stalled, not its neighbours. Hidden tabs wake once a second. */
export const STALL_MS = 1600
/** After a stall, nothing expires for this long: time to read what has queued up, or to dial again. */
export const STALL_GRACE_MS = 3000

/** Enclosing neighbours that get a link. Only a peer in the middle of a circle of others has more. */
export const MAX_ENCLOSING_LINKS = 30
/** Optional links stop here, and essential ones begin to evict a little higher, leaving room for handshakes. */
export const OPTIONAL_LINKS_UP_TO = 34
export const EVICT_ABOVE = 41

/** What follows from a world's rules. Every peer of a world derives the same. */
export interface Tuning extends Required<Omit<WorldRules, 'first'>>, Liveness, Readonly<Knobs> {
  /** 16 bits that tell these rules from those of another revision; 0 for the first. */
  readonly rulesTag: number
  /** The highest speed limit that a revision can set. */
  readonly topSpeed: number
  /** The first rules' `rangeMetres`, which sizes the DHT's tiles. */
  readonly firstRangeMetres: number
  /** The side of the grid squares that sites stand in. */
  readonly gridMetres: number
  /** How far an avatar may be from its site. */
  readonly strayMetres: number
  /** Peers hear of each other when their sites are this close. */
  readonly rangeMetres: number
  /** An avatar this near may be in view by the time that its peer record has been fetched. */
  readonly peerRecordMetres: number
  /** The error allowed in a pose, next to the receiver and at the edge of its area of interest. */
  readonly nearErrorMetres: number
  readonly farErrorMetres: number
  /** Between two ticks, while nothing presses. */
  readonly tickMs: number
  /** The least time between two reviews of who reports whom. */
  readonly reviewMs: number
  /** How long a message that is not urgent waits to be piggybacked on a frame. */
  readonly lazyMs: number
  /** How long a report goes on after it has passed to another peer, so that no gap opens. */
  readonly lingerMs: number
  readonly positionBytes: 2 | 3
}

/** A new site waits for a frame to ride on, while its avatar strays by up to this share more. */
export const LATE_SITE_SHARE = 0.4
/** An avatar at the first speed limit takes this long, at least, to stray from its site. A revision may halve that. */
const STRAY_SECONDS = 0.15
/** The time to fetch a peer record: a sweep, and a request that two relays may have to pass on. */
export const PEER_RECORD_MS = 1500

let latest: { key: string; tuning: Tuning } | undefined

/** The peers of one simulation share the result, so that it stays in the processor's cache. */
export function tune(rules: WorldRules, knobs?: Partial<Knobs>): Tuning {
  const { aoi, maxSpeed, teleports, first } = rules
  const key = [aoi, maxSpeed, teleports, first?.maxSpeed, first?.teleports, JSON.stringify(knobs)].join()
  if (latest?.key !== key) latest = { key, tuning: derive(rules, { ...DEFAULT_KNOBS, ...knobs }) }
  return latest.tuning
}

export function topSpeedOf(rules: WorldRules): number {
  return derive(rules, DEFAULT_KNOBS).topSpeed
}

function derive(rules: WorldRules, knobs: Knobs): Tuning {
  const { looseness, stray, lookAheadMs } = knobs
  const { aoi, maxSpeed, teleports = true, first = rules } = rules
  const isFirst = maxSpeed === first.maxSpeed && teleports === (first.teleports ?? true)
  const crossingMs = (1000 * aoi) / maxSpeed
  const clamp = (value: number, low: number, high: number): number => Math.round(Math.max(low, Math.min(high, value)))
  // A site that jumped more often than news can travel would never be agreed on.
  const strayMetres = Math.max(aoi * stray, first.maxSpeed * STRAY_SECONDS)
  const rangeAt = (speed: number): number =>
    aoi + 2 * strayMetres + Math.max(2 * speed * (lookAheadMs / 1000), LATE_SITE_SHARE * strayMetres)
  // Two bytes of centimetres reach 327 m from the site, which must cover a site that is 3 s late.
  const twoByteSpeed = (320 - strayMetres) / 3
  const positionBytes = strayMetres + 3 * first.maxSpeed < 320 ? 2 : 3
  const topSpeed = Math.min((2 * strayMetres) / STRAY_SECONDS, positionBytes === 2 ? twoByteSpeed : MAX_SPEED_LIMIT)
  const nearErrorMetres = Math.max(0.03, Math.min(0.05, aoi / 100), maxSpeed * 0.002)
  return {
    ...knobs,
    ...livenessFor(knobs.heartbeatMs),
    aoi,
    maxSpeed,
    teleports,
    rulesTag: isFirst ? 0 : mix(Math.round(1000 * maxSpeed) * 2 + Number(teleports)) & 0xffff || 1,
    topSpeed: Math.max(first.maxSpeed, Math.floor(topSpeed)),
    firstRangeMetres: rangeAt(first.maxSpeed),
    gridMetres: strayMetres / 16,
    strayMetres,
    rangeMetres: rangeAt(maxSpeed),
    peerRecordMetres: Math.max(LOOK_REACH * aoi, aoi + (2 * maxSpeed * PEER_RECORD_MS) / 1000),
    nearErrorMetres: looseness * nearErrorMetres,
    farErrorMetres: looseness * Math.max(2 * nearErrorMetres, aoi * 0.0125),
    tickMs: knobs.tickMs || (crossingMs < 1000 ? 50 : crossingMs < 4000 || looseness < 1 ? 100 : 200),
    reviewMs: clamp(crossingMs / 25, 50, 600),
    lazyMs: knobs.piggyback * clamp(crossingMs / 4, 100, 1400),
    lingerMs: clamp(crossingMs / 8, 200, 1200),
    positionBytes
  }
}
