// How this peer appears to others: the pose sampled from its avatar, and the site that trails it.
import type { PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { Place, VERSIONS } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import type { KnownPeer } from '../peers/known.js'
import { NEAR_ANGLE } from '../reports/dead-reckoning.js'
import type { Motion } from '../types.js'
import type { Referral } from '../wire/messages.js'
import { SpeedLimiter } from '../guards/speed-limiter.js'

/** A new site is put this share of `strayMetres` ahead of a moving avatar, so that it lasts longer. */
const AHEAD_SHARE = 0.9
/** No further ahead than the avatar will get in this time, since it may turn. */
const AHEAD_SECONDS = 1

/** Rounding a position, a velocity and a turn moves a pose by less. */
const COURSE_SLACK_METRES = 0.025
/** How far ahead two courses are compared. */
const COURSE_MS = 300

const latest = new Pose()

export class Presence {
  /** The pose at the last change of course. While the avatar keeps to it, its reports need no second look. */
  private readonly course = new Pose()
  private readonly limiter: SpeedLimiter
  /** The application has asked for a teleport, which waits for the rate limit. */
  isTeleportOwed = false
  jumps = 0

  constructor(private readonly core: Core) {
    this.limiter = new SpeedLimiter(core)
  }

  /** Whether the avatar has left the last sample's course by so much that those nearest should hear of it at once. */
  get isSurprising(): boolean {
    const { avatar, now, self, tuning } = this.core
    const soon = now + tuning.tickMs
    avatar.sample(now, latest)
    return (
      latest.stance.animation !== self.pose.stance.animation ||
      latest.squareErrorAt(self.pose, soon) > tuning.nearErrorMetres ** 2 ||
      latest.angleErrorAt(self.pose, soon) > NEAR_ANGLE
    )
  }

  /** Says whether the move was a jump. */
  move(motion: Motion, isTeleport: boolean): boolean {
    const { avatar, now } = this.core
    const isJump = isTeleport || avatar.isJump(now, motion.position)
    if (isJump) this.leap(motion, isTeleport)
    else avatar.move(now, motion)
    return isJump
  }

  sample(): void {
    const { avatar, now, self, tuning } = this.core
    if (self.pose.time !== now) {
      avatar.sample(now, self.pose)
      const isTooFast = self.hasPlace && !this.limiter.isWithinLimit(self.pose)
      if ((isTooFast || this.isTeleportOwed) && this.mayJump()) this.jump()
      else {
        if (isTooFast) this.limiter.holdBack(self.pose)
        this.limiter.tell(self.pose, !self.hasPlace)
      }
    }
    if (!this.isOnCourse()) {
      this.course.copy(self.pose)
      for (const report of self.reports) report.touch()
    }
    const straySquare = (self.pose.x / 100 - self.siteX) ** 2 + (self.pose.z / 100 - self.siteZ) ** 2
    if (!(straySquare <= tuning.strayMetres ** 2)) this.moveSite()
  }

  setPlaced(isPlaced: boolean): void {
    this.core.self.place.isPlaced = isPlaced
    this.publish()
  }

  setRole(zone: number, willingness: number): void {
    const { place } = this.core.self
    if (place.zone === zone && place.willingness === willingness) return
    place.zone = zone
    place.willingness = willingness
    this.publish()
    this.core.hurry()
  }

  announceProps(): void {
    const { place } = this.core.self
    if (place.hasProps) return
    place.hasProps = true
    this.publish()
  }

  /** After a revision. Links learn from the new place which rules this peer keeps from here on. */
  obeyRules(): void {
    const { avatar, now, self, tuning, host } = this.core
    if (self.place.rulesTag === tuning.rulesTag) return
    self.place.rulesTag = tuning.rulesTag
    avatar.setSpeedLimit(now, tuning.maxSpeed)
    this.limiter.forgive()
    if (this.isTeleportOwed && !tuning.teleports) {
      this.isTeleportOwed = false
      if (self.place.isPlaced) host.placed(0)
    }
    this.publish()
    this.core.hurry()
  }

  setPeerRecord(peerRecord: PeerRecord): void {
    const { core } = this
    core.peerRecord = core.self.peerRecord = peerRecord
    core.self.place.peerRecordRevision = peerRecord.revision
    this.publish()
  }

  /** A snapshot, since it may wait in a queue. */
  referral(known: KnownPeer = this.core.self): Referral {
    const place = new Place()
    place.copy(known.place)
    return { peerRecord: known.peerRecord ?? this.core.peerRecord, pose: known.pose.clone(), place }
  }

  private leap(motion: Motion, isTeleport: boolean): void {
    const { avatar, now, self, tuning, host } = this.core
    if (isTeleport && !tuning.teleports && this.isWatched) return self.place.isPlaced ? host.placed(0) : undefined
    avatar.forgetPath()
    avatar.move(now, motion)
    this.isTeleportOwed ||= isTeleport
    if (!this.mayJump()) return
    avatar.sample(now, self.pose)
    this.jump()
  }

  /** Whether anyone has been told where this peer is. */
  private get isWatched(): boolean {
    return this.core.links.all.some(link => link.state !== 'dialling')
  }

  private mayJump(): boolean {
    return !this.isWatched || this.limiter.mayTeleport(this.core.now)
  }

  /** Announces that the avatar is now at `self.pose`, under a new revision of the peer record. */
  private jump(): void {
    const { self, tuning, links, join, host } = this.core
    const distance = Math.hypot(self.pose.x / 100 - self.siteX, self.pose.z / 100 - self.siteZ)
    const wasAskedFor = this.isTeleportOwed
    this.isTeleportOwed = false
    this.jumps++
    this.limiter.tell(self.pose, true)
    self.place.teleports = (self.place.teleports + 1) & 7
    if (this.isWatched) this.setPeerRecord(host.revisePeerRecord())
    for (const report of self.reports) report.owesPeerRecord ||= report.isOpen
    this.moveSite()
    this.publish()
    if (distance > tuning.rangeMetres && links.active.length > 0) join.begin()
    // Whoever asked for the jump waits to hear that it is over, however short it was.
    else if (wasAskedFor && self.place.isPlaced) host.placed(0)
  }

  private isOnCourse(): boolean {
    const { course } = this
    const { pose } = this.core.self
    return (
      pose.stance.spin === 0 &&
      course.stance.spin === 0 &&
      pose.stance.orientation === course.stance.orientation &&
      pose.stance.animation === course.stance.animation &&
      pose.squareErrorAt(course, pose.time) <= COURSE_SLACK_METRES ** 2 &&
      pose.squareErrorAt(course, pose.time + COURSE_MS) <= COURSE_SLACK_METRES ** 2
    )
  }

  private moveSite(): void {
    const { self, tuning, reportTable } = this.core
    const { x, z, vx, vz } = self.pose
    const speed = Math.hypot(vx, vz) / 100
    const seconds = speed === 0 ? 0 : Math.min(AHEAD_SECONDS, (AHEAD_SHARE * tuning.strayMetres) / speed)
    self.place.gridX = Math.floor((x + vx * seconds) / 100 / tuning.gridMetres) | 0
    self.place.gridZ = Math.floor((z + vz * seconds) / 100 / tuning.gridMetres) | 0
    self.locate(tuning.gridMetres)
    reportTable.ownSiteChanged()
    this.publish(true)
  }

  private publish(isOnlyNewSite = false): void {
    const { place, reports } = this.core.self
    place.version = (place.version + 1) % VERSIONS
    for (const report of reports) report.repeat(isOnlyNewSite)
  }
}
