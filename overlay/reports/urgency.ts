// Dead reckoning from the sender's side: how badly a receiver needs the latest pose.
import type { Core } from '../core.js'
import { squareApart } from '../geometry/site.js'
import { HEARTBEAT_MS, STALE_MS } from '../tuning.js'
import type { Report } from './report.js'

/** The receiver has the latest. */
export const SETTLED = 0
/** Not now, but look again. */
export const WAITING = 1
/** Worth its bytes if a frame goes anyway. */
export const RIDES_ALONG = 2
export const DUE = 3
/** Due, and must not be lost. */
export const VITAL = 4

const NEAR_ANGLE = 0.06
const FAR_ANGLE = 0.4
/** Beyond the radius only the moment of entry matters, so the error may be this share of the way still to go. */
const OUTSIDE_SLOPE = 0.25
/** A change this near to its threshold will cross it soon, and is cheaper now than in a frame of its own. */
const RIDE_SHARE = 0.6
const RIDE_AFTER_MS = 0.6 * HEARTBEAT_MS

export function urgencyOf(core: Core, report: Report): number {
  const { now, tuning } = core
  const { sent, subject, link } = report
  const { pose } = subject
  if (now < report.opensAt) return WAITING
  if (report.sentPlace !== subject.place.version) return now - pose.time > STALE_MS ? WAITING : VITAL
  if (pose.sequence === sent.sequence && pose.time === sent.time) return SETTLED
  // Every hop renews a copy at the same age, so ages do not add up along a path.
  if (now - sent.time >= HEARTBEAT_MS) return VITAL
  if (pose.animation !== sent.animation) return VITAL

  // The receiver may pass this on to someone who is near the subject's site, so the nearer distance counts.
  const viewer = link.peer.pose
  const avatarSquare = (pose.xAt(now) - viewer.xAt(now)) ** 2 + (pose.zAt(now) - viewer.zAt(now)) ** 2
  const distance = Math.sqrt(Math.min(avatarSquare, squareApart(subject, link.peer)))
  const share = Math.min(1, distance / tuning.aoi)
  const looseness = share * core.budget.stretchAt(share)
  const allowedMetres =
    tuning.nearErrorMetres +
    (tuning.farErrorMetres - tuning.nearErrorMetres) * looseness +
    OUTSIDE_SLOPE * Math.max(0, distance - tuning.aoi)
  const arrival = now + (link.clock.roundTripMs >> 1) + (tuning.tickMs >> 1)
  const excess = Math.max(
    Math.sqrt(pose.squareErrorAt(sent, arrival)) / allowedMetres,
    share < 1 ? pose.angleErrorAt(sent, arrival) / (NEAR_ANGLE + FAR_ANGLE * looseness) : 0
  )
  if (excess >= 1) return pose.time - report.reliableAt >= 1.5 * HEARTBEAT_MS ? VITAL : DUE
  return excess >= RIDE_SHARE || pose.time - sent.time >= RIDE_AFTER_MS ? RIDES_ALONG : WAITING
}
