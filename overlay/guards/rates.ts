// How much a peer may send. A sender keeps to each rate itself, so whoever goes far beyond one is not honest.
import type { Rate } from './bucket.js'

/** What is sent over this long may arrive at once, after a stall or a run of resends. */
const BUNCHING_SECONDS = 12
/** Clocks differ by far less. */
export const CLOCK_MARGIN = 1.1

/** What a receiver puts up with from a sender that keeps to `rate`. */
function tolerated({ perSecond, burst }: Rate): Rate {
  return { perSecond: CLOCK_MARGIN * perSecond, burst: burst + BUNCHING_SECONDS * perSecond }
}

/** All that goes over one link, in the units of `workOf`. A joiner's thousand peer records are half of the burst. */
export const WORK: Rate = { perSecond: 2_000_000, burst: 8_000_000 }
export const TOLERATED_WORK = tolerated(WORK)

/** A payload is only copied, while every other byte is parsed and acted on. */
export function workOf(frameBytes: number, payloadBytes: number): number {
  return 1000 + 16 * (frameBytes - payloadBytes) + payloadBytes
}

export const TELEPORTS: Rate = { perSecond: 2, burst: 16 }
export const TOLERATED_TELEPORTS = tolerated(TELEPORTS)

/** One sender's shouts, in the units of `weightOf`. */
export const SHOUTS: Rate = { perSecond: 300_000, burst: 1_000_000 }
export const TOLERATED_SHOUTS = tolerated(SHOUTS)
/** Parcels that are taken from one link, likewise. */
export const PARCELS: Rate = { perSecond: 1_000_000, burst: 4_000_000 }
/** While the uplink is congested, only a sender or a link that keeps to this is relayed. */
export const MODEST: Rate = { perSecond: 4000, burst: 32_000 }

export function weightOf(payloadBytes: number): number {
  return 1000 + payloadBytes
}

/** Signatures that are checked for one link. Peer records and leads beyond these are skipped unread. */
export const PEER_RECORDS: Rate = { perSecond: 50, burst: 2048 }
export const ROUTED_LEADS: Rate = { perSecond: 20, burst: 256 }
/** A link is given leads only as it ends, four at a time. */
export const MAX_LEADS_PER_LINK = 16
/** Strangers that leads may put on the map, from all links together. */
export const STRANGERS: Rate = { perSecond: 10, burst: 128 }

/** From one key to another. A peer that is alone and refused tries about twice a second. */
export const DIALS: Rate = { perSecond: 3, burst: 16 }
export const TOLERATED_DIALS = tolerated(DIALS)
