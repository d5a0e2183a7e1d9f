import type { ActiveLink } from '../links/link.js'
import { Pose } from '../motion/pose.js'
import type { KnownPeer } from '../peers/known.js'
import type { Reusable } from '../pool.js'
import { NEVER } from '../tuning.js'

/** No place has this version. */
const NO_VERSION = 256

/** A subscription: this peer keeps one link informed of one peer, the subject, which may be itself. */
export class Report implements Reusable<Report> {
  /** Its urgency as last weighed, and until when that cannot rise unless it is touched. `NEVER` once it is settled. */
  urgency = 0
  weighAt = NEVER
  weighedAt = NEVER
  /** The last pose sent, from which the other end extrapolates. */
  readonly sent = new Pose()
  /** The version of the last place sent; -1 before the first pose. */
  sentPlace = -1
  /** The time of the last pose that went on the reliable channel. */
  reliableAt = NEVER
  /** Until then, a place waits for a frame to ride on; `NEVER` before it is first weighed. */
  placeDueAt = NEVER
  /** The other end has asked for the place again. */
  isRepeated = false
  /** Nothing is sent before then. */
  opensAt = 0
  /** When a report that is no longer required ends; `NEVER` while it is required. */
  endsAt = NEVER
  /** The number of the last review that found it required. */
  confirmed = 0
  owesPeerRecord = false
  /** Until then, that waits for a frame to ride on. */
  peerRecordDueAt = NEVER
  /** The version of the subject's properties that the other end holds; -1 unless it has asked for them. */
  sentProps = -1
  sentPropsAt = NEVER
  /** Until when the other end passes these poses on to someone in the subject's zone. */
  relayedUntil = NEVER

  constructor(
    readonly link: ActiveLink,
    readonly subject: KnownPeer,
    readonly reference: number
  ) {}

  /** Whether the other end has been told of it. */
  get isOpen(): boolean {
    return this.sentPlace >= 0
  }

  become(fresh: Report): void {
    const { sent } = this
    sent.copy(fresh.sent)
    Object.assign(this, Object.assign(fresh, { sent }))
  }

  /** Has the place and the pose sent again. Only a new site can wait for long. */
  repeat(isOnlyNewSite = false): void {
    if (this.isOpen) this.sentPlace = NO_VERSION
    if (!isOnlyNewSite) [this.isRepeated, this.placeDueAt] = [true, NEVER]
    this.touch()
  }

  /** The subject's pose and place have been written. */
  markSent(isReliable: boolean): void {
    const { pose, place } = this.subject
    this.sent.copy(pose)
    this.sentPlace = place.version
    this.placeDueAt = NEVER
    this.isRepeated = false
    if (isReliable) this.reliableAt = pose.time
  }

  /** There may be something to send. */
  touch(): void {
    this.weighAt = this.urgency = this.link.weighAt = 0
  }
}
