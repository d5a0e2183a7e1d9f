// Checks a linked peer's own movement. Only poses with a place arrive reliably and in order, so only they are evidence.
import { aheadAfter, withRounding, type Fix } from '../motion/speed-limit.js'
import type { Place } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { NEVER, type Tuning } from '../tuning.js'
import { Bucket } from './token-bucket.js'
import { OffenceError, RulesDiffer } from './offence-error.js'
import { CLOCK_MARGIN, TOLERATED_TELEPORTS } from './rates.js'

/** Generous, since a new link's first frames may be seconds late, which shows only when a quicker one arrives. */
const LEEWAY_SECONDS = 10

/** It keeps its own copy of the last place, since hearsay may have changed the peer table's. */
export class MovementCheck implements Fix {
  time = NEVER
  x = 0
  y = 0
  z = 0
  private teleports = 0
  private peerRecordRevision = 0
  private rulesTag = 0
  private metresAhead = 0
  /** Some of `metresAhead` was gained while the two peers had different rules. */
  private isExcused = false
  private bucket: Bucket | undefined = undefined

  begin(pose: Pose, place: Place): void {
    this.time = Math.max(pose.time, this.time)
    this.x = pose.x
    this.y = pose.y
    this.z = pose.z
    this.teleports = place.teleports
    this.peerRecordRevision = place.peerRecordRevision
    this.rulesTag = place.rulesTag
  }

  /** For each place after the hello's. Throws `OffenceError` or `RulesDiffer`. */
  check(now: number, tuning: Tuning, pose: Pose, place: Place): void {
    checkSite(tuning, pose, place)
    this.metresAhead = aheadAfter(this.metresAhead, this, pose, CLOCK_MARGIN * withRounding(tuning.maxSpeed))
    const isTooFast = this.metresAhead > LEEWAY_SECONDS * tuning.maxSpeed + tuning.strayMetres
    const isRevised = place.peerRecordRevision > this.peerRecordRevision
    // The count wraps, so a jump with a new revision is a teleport whatever the count says.
    const isTeleport = place.teleports !== this.teleports || (isTooFast && isRevised)
    const isExcused = this.isExcused || this.rulesTag !== tuning.rulesTag || place.rulesTag !== tuning.rulesTag
    this.isExcused = isExcused && this.metresAhead > 0 && !isTeleport
    this.begin(pose, place)
    if (isExcused && (isTeleport ? !tuning.teleports : isTooFast)) throw new RulesDiffer('a move under other rules')
    if (!isTeleport && isTooFast) throw new OffenceError('speed', 'beyond the speed limit')
    if (!isTeleport) return
    this.metresAhead = 0
    if (!tuning.teleports) throw new OffenceError('teleport', 'a teleport where there are none')
    if (!isRevised) throw new OffenceError('teleport', 'a teleport without a new peer record')
    this.bucket ??= new Bucket(TOLERATED_TELEPORTS)
    if (!this.bucket.take(now)) throw new OffenceError('teleport', 'too many teleports')
  }
}

/** A peer that put its site far from its avatar could pick whose cells to cut into. Throws `OffenceError`. */
export function checkSite({ strayMetres, gridMetres }: Tuning, pose: Pose, place: Place): void {
  if (strayOf(pose, place, gridMetres) > strayMetres + 2 * gridMetres) {
    throw new OffenceError('speed', 'a site far from its avatar')
  }
}

/** Metres from the avatar to the corner of its site's square. */
export function strayOf(pose: Pose, place: Place, gridMetres: number): number {
  return Math.hypot(pose.x / 100 - place.gridX * gridMetres, pose.z / 100 - place.gridZ * gridMetres)
}
