// How long news of a peer may wait to be piggybacked. A packet costs ten times what it carries, so all waits that can.
import type { Core } from '../core.js'
import type { Link } from '../links/link.js'
import type { KnownPeer } from '../peers/known.js'
import { LATE_SITE_SHARE, PEER_RECORD_MS } from '../tuning.js'
import type { Report } from './report.js'

/** For so long after a link has opened or a peer has appeared, nobody else may be reporting it. */
const UNSETTLED_MS = 2000
/** Relays that lack a peer record must fetch it first, each after a tick. */
const FETCH_ROUND_TRIPS = 6
/** Of `lingerMs`, for which a report's former sender goes on. */
const HANDOVER_SHARE = 0.4

/** The least time until `viewer` can have `subject` in its radius; negative if it has. */
export function msUntilSight({ now, tuning }: Core, viewer: KnownPeer, { pose }: KnownPeer): number {
  const metres = Math.sqrt(pose.squareApartAt(viewer.pose, now))
  return (1000 * (metres - tuning.aoi)) / (2 * tuning.maxSpeed)
}

/** At most `lazyMs`, and so that `leadMs` are left before the subject can be in sight. */
export function patienceUntilSight(core: Core, viewer: KnownPeer, subject: KnownPeer, leadMs: number): number {
  return Math.max(0, Math.min(core.tuning.lazyMs, msUntilSight(core, viewer, subject) - leadMs)) | 0
}

/** For a request, and again for its answer. In a slow world a peer record is fetched well before it is needed. */
export function patienceOfPeerRecord(core: Core, viewer: KnownPeer, subject: KnownPeer, { clock }: Link): number {
  return viewer.place.isPlaced && subject.place.isPlaced
    ? patienceUntilSight(core, viewer, subject, Math.max(PEER_RECORD_MS / 2, FETCH_ROUND_TRIPS * clock.roundTripMs))
    : 0
}

/** For a new site, the start of a report, or its repetition. */
export function patienceOfPlace(core: Core, report: Report): number {
  const { now, tuning } = core
  const { subject, link } = report
  const isJoining = !subject.place.isPlaced || !link.peer.place.isPlaced || link.hints.includes(subject)
  if (isJoining || !tuning.piggyback || now - link.since < UNSETTLED_MS) return 0
  const strayMs = (1000 * tuning.strayMetres) / tuning.maxSpeed
  if (report.isOpen && !report.isRepeated) return Math.min(tuning.lazyMs, LATE_SITE_SHARE * strayMs) | 0
  // A link that the receiver has lost does not linger.
  const isHandover = !report.isOpen && now - subject.addedAt > UNSETTLED_MS && now - link.shrankAt > tuning.lingerMs
  const handoverMs = isHandover ? (HANDOVER_SHARE * tuning.lingerMs) | 0 : 0
  return Math.max(handoverMs, patienceUntilSight(core, link.peer, subject, PEER_RECORD_MS))
}
