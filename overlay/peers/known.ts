import type { PeerRecord } from '../peer-record.js'
import { siteX, siteZ } from '../geometry/site.js'
import type { Bucket } from '../guards/bucket.js'
import type { Link } from '../links/link.js'
import { NONE } from '../lists.js'
import type { Fade } from '../motion/fade.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import type { Reusable } from '../pool.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'

export const NO_SHORT_ID = -1
export const MAX_SHORT_ID = 0xffffff

/** The low 24 bits of an incarnation id: enough to pick a peer out of one roster. */
export function shortIdOf(incarnation: number): number {
  return incarnation & MAX_SHORT_ID
}

/** One start of one peer, as far as this peer knows it. This peer has such a record of itself too. */
export class Known implements Reusable<Known> {
  readonly pose = new Pose()
  readonly place = new Place()
  /** Fresh, and still reported by someone: it counts in cells and may be reported onward. */
  isCurrent = false
  /** Its link, once the greeting is over. */
  link: Link | undefined = undefined
  /** Its position in the roster. */
  index = -1
  siteX = NaN
  siteZ = NaN
  /** The links that tell of it, its own included. */
  sources: readonly Link[] = NONE
  /** The links that this peer tells of it. */
  reports: readonly Report[] = NONE

  /** The source of `pose`. */
  speaker: Link | undefined = undefined
  /** Sources whose word was refused, and which have not sent a place since. */
  unheard: readonly Link[] = NONE
  /** Most witnesses have contradicted `pose`, so a trusted source may replace it with any other. */
  isRefuted = false
  /** How far `pose` has run ahead of the speed limit. */
  metresAhead = 0
  /** The only link that has named it, until another does. */
  introducer: Link | undefined = undefined
  /** Its introducer has named too many, so nothing that it says of this one is taken. */
  isWithheld = false
  /** When its last source stopped on purpose, else `NEVER`. */
  releasedAt = NEVER
  /** Poses from before this moment are late news of someone who has left. */
  goneAt = NEVER
  /** The peer record's revision stands here too, since each pose asks for it. */
  private heldRevision = -1
  private heldPeerRecord: PeerRecord | undefined = undefined
  /** Waits for the next review of who reports whom. */
  isChanged = false
  isAdjacent = false
  fade: Fade | undefined = undefined

  /** The time of the pose that the place came with. */
  placeAt = NEVER
  metAt = NEVER
  jumpedAt = NEVER
  repeatAskedAt = NEVER
  /** What has been relayed of its shouts. */
  shouts: { all: Bucket; modest: Bucket } | undefined = undefined
  /** The link that said that it has left, if that was not its own. */
  buriedBy: LinkId | undefined = undefined

  /** Since when its peer record has been asked for in vain, else `NEVER`. */
  lackedSince = NEVER
  peerRecordAskedAt = NEVER
  peerRecordAskedOf: Link | undefined = undefined
  relayAskedAt = NEVER
  isBeingDialled = false
  wantedSince = NEVER
  failedDials = 0
  retryAt = NEVER

  readonly shortId: number
  /** The next record in its chain of the roster's index. */
  nextInChain: Known | undefined = undefined

  constructor(readonly incarnation: number) {
    this.shortId = shortIdOf(incarnation)
  }

  get hasPlace(): boolean {
    return !Number.isNaN(this.siteX)
  }

  /** Its link, while that can be relied on. */
  get listedLink(): Link | undefined {
    return this.link?.isListed ? this.link : undefined
  }

  get peerRecord(): PeerRecord | undefined {
    return this.heldPeerRecord
  }

  set peerRecord(peerRecord: PeerRecord | undefined) {
    this.heldPeerRecord = peerRecord
    this.heldRevision = peerRecord?.revision ?? -1
  }

  /** Whether its peer record is of the revision that it last announced, or of a later one. */
  get isPeerRecordCurrent(): boolean {
    return this.heldRevision >= this.place.peerRecordRevision
  }

  /** Some link has asked for its peer record, and waits. */
  get isPeerRecordOwed(): boolean {
    return this.reports.some(report => report.owesPeerRecord)
  }

  /** For a record that has no reports. */
  become(fresh: Known): void {
    const { pose, place } = this
    pose.copy(fresh.pose)
    place.copy(fresh.place)
    Object.assign(this, Object.assign(fresh, { pose, place }))
  }

  /** Call after a change to `place`. */
  locate(gridMetres: number): void {
    this.siteX = siteX(this.place.gridX, this.incarnation, gridMetres)
    this.siteZ = siteZ(this.place.gridZ, this.incarnation, gridMetres)
  }
}
