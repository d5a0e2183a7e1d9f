// Rate limits, as token buckets. An honest sender keeps to each itself, so going far beyond one is evidence.
import type { Bucket, Rate } from './token-bucket.js'

/** What is sent over this long may arrive at once, after a stall or a run of resends. */
const BUNCHING_SECONDS = 12
/** Clocks differ by far less. */
export const CLOCK_MARGIN = 1.1

/** The limit that a receiver enforces on a sender that should keep to `rate`. */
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

/** Versions of an avatar's properties. The burst absorbs the jitter of an application that sets ten a second. */
export const PROPS_CHANGES: Rate = { perSecond: 10, burst: 2 }

/** One sender's broadcasts, in the units of `weightOf`. */
export const BROADCASTS: Rate = { perSecond: 300_000, burst: 1_000_000 }
export const TOLERATED_BROADCASTS = tolerated(BROADCASTS)
/** Routed messages that are taken from one link, likewise. */
export const ROUTED_MESSAGES: Rate = { perSecond: 1_000_000, burst: 4_000_000 }
/** While the uplink is congested, only a sender or a link that keeps to this is relayed. */
export const MODEST: Rate = { perSecond: 4000, burst: 32_000 }

export function weightOf(payloadBytes: number): number {
  return 1000 + payloadBytes
}

/** Signatures that are checked for one link. Peer records and referrals beyond these are skipped unread. */
export const PEER_RECORDS: Rate = { perSecond: 50, burst: 2048 }
export const PROPS_CHECKS: Rate = { perSecond: 300, burst: 2048 }
export const ROUTED_REFERRALS: Rate = { perSecond: 20, burst: 256 }
/** An honest link sends referrals only as it closes, four at a time. */
export const MAX_REFERRALS_PER_LINK = 16
/** Unknown peers that referrals may add to the peer table, from all links together. */
export const STRANGERS: Rate = { perSecond: 10, burst: 128 }

/** From one key to another. A peer that is alone and refused tries about twice a second. */
export const DIALS: Rate = { perSecond: 3, burst: 16 }
export const TOLERATED_DIALS = tolerated(DIALS)

/** One link's use of the rate limits that most links never meet. */
export class RateLimits {
  referrals = 0
  whos = 0
  props: Bucket | undefined = undefined
  broadcasts: Bucket | undefined = undefined
  strayBroadcasts: Bucket | undefined = undefined
  routed: Bucket | undefined = undefined
  modestRouted: Bucket | undefined = undefined
  routedReferrals: Bucket | undefined = undefined
}
