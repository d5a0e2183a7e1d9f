// Dead reckoning on the sender's side: how urgently a receiver needs the latest pose.
import type { Core } from '../core.js'
import { NEVER, QUIET_EXTRA_MS, UNSEEN_EXTRA_MS } from '../tuning.js'
import { msUntilSight, patienceOfPlace } from './patience.js'
import type { Report } from './report.js'
import { isMuted } from './zones.js'

/** The receiver has the latest. */
export const SETTLED = 0
/** Not now, but look again. */
const WAITING = 1
/** Worth piggybacking on a frame that is sent anyway. */
export const RIDES_ALONG = 2
export const DUE = 3
/** Due, and must not be lost. */
export const VITAL = 4

export const NEAR_ANGLE = 0.06
const FAR_ANGLE = 0.4
/** Beyond the radius only the moment of entry matters, so the error may be this share of the way still to go. */
const OUTSIDE_SLOPE = 0.5
/** But nobody from far beyond is to seem within `LOOK_REACH`: so it is also under these shares of the radius and of that way. */
const [OUTSIDE_BASE, OUTSIDE_FAR_SLOPE] = [0.03, 0.17]
/** An error this near to its threshold will cross it soon, and piggybacking is cheaper than a frame of its own. */
const RIDE_SHARE = 0.5
/** And so does a copy that is this far on the way to its heartbeat. */
const RIDE_AGE_SHARE = 0.6
/** A link with more reports has a frame at most ticks anyway, so sending early would save it none. */
export const BUSY_LINK_REPORTS = 12
/** Over so short a time, the error between two curves grows about evenly. */
const CURVE_MS = 600

/** When the other end's copy is to be renewed. Every hop does so at the same age, so ages do not add up along a path. */
export function agesAt({ self, tuning }: Core, { sent, subject, link }: Report): number {
  const ageMs = subject !== self ? tuning.relayedHeartbeatMs : tuning.heartbeatMs + (link.isQuiet ? QUIET_EXTRA_MS : 0)
  return sent.time + ageMs
}

/** Also sets `report.weighAt`, before which the report cannot become due unless it is touched. */
export function urgencyOf(core: Core, report: Report): number {
  const { now } = core
  const { pose, place } = report.subject
  report.weighAt = Math.max(now, report.opensAt)
  if (now < report.opensAt) return WAITING
  if (report.sentPlace === place.version) return urgencyOfPose(core, report)
  if (now - pose.time > core.tuning.staleMs) return WAITING
  if (report.placeDueAt === NEVER) report.placeDueAt = now + patienceOfPlace(core, report)
  if (now >= report.placeDueAt || (report.isOpen && urgencyOfPose(core, report) >= DUE)) return VITAL
  report.weighAt = report.isOpen ? Math.min(report.weighAt, report.placeDueAt) : report.placeDueAt
  return RIDES_ALONG
}

function urgencyOfPose(core: Core, report: Report): number {
  const { now, tuning } = core
  const { sent, subject, link } = report
  const { pose, place } = subject
  if (pose.sequence === sent.sequence && pose.time === sent.time) return SETTLED
  report.weighAt = agesAt(core, report)
  if (now >= report.weighAt && subject !== core.self && msUntilSight(core, link.peer, subject) > UNSEEN_EXTRA_MS) {
    report.weighAt += UNSEEN_EXTRA_MS
  }
  if (now >= report.weighAt) return VITAL
  if (isMuted(report, now)) return WAITING
  if (pose.stance.animation !== sent.stance.animation) return VITAL

  // The receiver may pass this on to someone who is near the subject's site, so the nearer distance counts.
  const viewer = link.peer
  const avatarSquare = pose.squareApartAt(viewer.pose, now)
  const gridSquare = (place.gridX - viewer.place.gridX) ** 2 + (place.gridZ - viewer.place.gridZ) ** 2
  const distance = Math.sqrt(Math.min(avatarSquare, gridSquare * tuning.gridMetres ** 2))
  const share = Math.min(1, distance / tuning.aoi)
  const looseness = tuning.distanceScaling * share * core.budget.stretchAt(share)
  const growthMetres = (tuning.farErrorMetres - tuning.nearErrorMetres) * looseness
  const beyond = Math.max(0, distance - tuning.aoi)
  const outsideMetres = Math.min(OUTSIDE_SLOPE * beyond, OUTSIDE_BASE * tuning.aoi + OUTSIDE_FAR_SLOPE * beyond)
  const allowedMetres = tuning.nearErrorMetres + growthMetres + tuning.distanceScaling * outsideMetres
  const arrival = now + (link.clock.roundTripMs >> 1) + (tuning.tickMs >> 1)
  const errorMetres = Math.sqrt(pose.squareErrorAt(sent, arrival))
  const excess = Math.max(
    errorMetres / allowedMetres,
    share < 1 ? pose.angleErrorAt(sent, arrival) / (NEAR_ANGLE + FAR_ANGLE * looseness) : 0
  )
  if (excess >= 1) return pose.time - report.reliableAt >= 1.5 * tuning.heartbeatMs ? VITAL : DUE

  // The error grows as fast as the two predictions part, and the allowance shrinks as fast as the two peers can close in.
  const isStraight = pose.isStraight && sent.isStraight
  const partingSpeed = isStraight
    ? pose.speedApartFrom(sent)
    : (1000 * Math.abs(Math.sqrt(pose.squareErrorAt(sent, arrival + CURVE_MS)) - errorMetres)) / CURVE_MS
  const slope = share < 1 ? (2 * growthMetres) / Math.max(distance, 0.01) : OUTSIDE_SLOPE
  const calmMs = (1000 * (allowedMetres - errorMetres)) / (partingSpeed + slope * 2 * tuning.maxSpeed + 1e-6)
  const mostMs = (pose.stance.spin | sent.stance.spin) !== 0 ? 0 : isStraight ? tuning.heartbeatMs : CURVE_MS
  report.weighAt = Math.min(report.weighAt, now + (Math.min(calmMs, mostMs) | 0))
  const rides = excess >= RIDE_SHARE || pose.time - sent.time >= RIDE_AGE_SHARE * tuning.heartbeatMs
  return rides && tuning.piggyback && link.reports.length <= BUSY_LINK_REPORTS ? RIDES_ALONG : WAITING
}
