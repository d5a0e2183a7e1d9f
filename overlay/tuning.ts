// The numbers that tune the protocol, each with the reason for its value.
import { LOOK_REACH, MAX_SPEED_LIMIT } from './limits.js'
import { mix } from './random.js'
import type { WorldRules } from './types.js'

/** Earlier than any moment, and still a small integer. */
export const NEVER = -1_000_000_000
export const FOREVER = Infinity

/** A receiver's copy of a pose is renewed at this age. It is all that a standing avatar costs. */
export const HEARTBEAT_MS = 2000
/** A relay lets a copy get a little older, so that its heartbeats for several peers share a frame. */
export const RELAYED_HEARTBEAT_MS = HEARTBEAT_MS + 500
/** Out of sight, a copy need not outlast a crashed relay. It only has to stay short of `STALE_MS`. */
export const UNSEEN_HEARTBEAT_MS = HEARTBEAT_MS + 1100
/** Where nobody else's view rests on a link, its heartbeats and all its timeouts come this much later. */
export const QUIET_EXTRA_MS = 1500
/** A heartbeat is overdue, allowing for its delay. */
export const PING_AFTER_MS = HEARTBEAT_MS + 300
/** The ping went unanswered too. Other links then take over its cell, before what it reported expires. */
export const SUSPECT_AFTER_MS = PING_AFTER_MS + 500
export const LINK_TIMEOUT_MS = 5000
/** A pose this old no longer shapes cells, nor is it passed to anyone new. */
export const STALE_MS = 3600
/** Long enough to outlast a crashed reporter, and short enough that the crashed are gone in 6 s. */
export const EXPIRY_MS = 5500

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
/** Links to the nearest avatars. The rest are seen through them, in far fewer writes. */
export const NEAR_LINKS = 10
/** Random links across a crowd, which keep paths to about three hops. */
export const FAR_LINKS = 6
/** No link is dropped below this count, so that a sparse world survives the crash of a neighbour. */
export const MIN_LINKS = 8
/** Optional links stop here, and essential ones begin to evict a little higher, leaving room for handshakes. */
export const OPTIONAL_LINKS_UP_TO = 34
export const EVICT_ABOVE = 41

/** What follows from a world's rules. Every peer of a world derives the same. */
export interface Tuning extends Required<Omit<WorldRules, 'first'>> {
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

/** News of a peer needs about this long to arrive over two or three hops. */
const LOOK_AHEAD_SECONDS = 0.4
/** A new site waits for a frame to ride on, while its avatar strays by up to this share more. */
export const LATE_SITE_SHARE = 0.4
/** An avatar at the first speed limit takes this long, at least, to stray from its site. A revision may halve that. */
const STRAY_SECONDS = 0.15
/** The time to fetch a peer record: a sweep, and a request that two relays may have to pass on. */
export const PEER_RECORD_MS = 1500

let latest: { key: string; tuning: Tuning } | undefined

/** The peers of one simulation share the result, so that it stays in the processor's cache. */
export function tune(rules: WorldRules, looseness = 1): Tuning {
  const { aoi, maxSpeed, teleports, first } = rules
  const key = [aoi, maxSpeed, teleports, first?.maxSpeed, first?.teleports, looseness].join()
  if (latest?.key !== key) latest = { key, tuning: derive(rules, looseness) }
  return latest.tuning
}

export function topSpeedOf(rules: WorldRules): number {
  return derive(rules, 1).topSpeed
}

function derive(rules: WorldRules, looseness: number): Tuning {
  const { aoi, maxSpeed, teleports = true, first = rules } = rules
  const isFirst = maxSpeed === first.maxSpeed && teleports === (first.teleports ?? true)
  const crossingMs = (1000 * aoi) / maxSpeed
  const clamp = (value: number, low: number, high: number): number => Math.round(Math.max(low, Math.min(high, value)))
  // A site that jumped more often than news can travel would never be agreed on.
  const strayMetres = Math.max(aoi / 4, first.maxSpeed * STRAY_SECONDS)
  const rangeAt = (speed: number): number =>
    aoi + 2 * strayMetres + Math.max(2 * speed * LOOK_AHEAD_SECONDS, LATE_SITE_SHARE * strayMetres)
  // Two bytes of centimetres reach 327 m from the site, which must cover a site that is 3 s late.
  const twoByteSpeed = (320 - strayMetres) / 3
  const positionBytes = strayMetres + 3 * first.maxSpeed < 320 ? 2 : 3
  const topSpeed = Math.min((2 * strayMetres) / STRAY_SECONDS, positionBytes === 2 ? twoByteSpeed : MAX_SPEED_LIMIT)
  const nearErrorMetres = Math.max(0.03, Math.min(0.05, aoi / 100), maxSpeed * 0.002)
  return {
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
    tickMs: crossingMs < 1000 ? 50 : crossingMs < 4000 || looseness < 1 ? 100 : 200,
    reviewMs: clamp(crossingMs / 25, 50, 600),
    lazyMs: clamp(crossingMs / 4, 100, 1400),
    lingerMs: clamp(crossingMs / 8, 200, 1200),
    positionBytes
  }
}
