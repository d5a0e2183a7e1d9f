import type { PeerRecord } from '../peer-record.js'
import { siteX, siteZ } from '../geometry/site.js'
import type { Bucket } from '../guards/token-bucket.js'
import type { Link } from '../links/link.js'
import { NONE } from '../lists.js'
import type { Fade } from '../motion/fade.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import type { Reusable } from '../pool.js'
import type { SignedProps } from '../props/signed-props.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'

export const NO_SHORT_ID = -1
export const MAX_SHORT_ID = 0xffffff

/** The low 24 bits of an incarnation id: enough to pick a peer out of one peer table. */
export function shortIdOf(incarnation: number): number {
  return incarnation & MAX_SHORT_ID
}

/** An entry of the peer table: what is known of one incarnation. This peer has one for itself too. */
export class KnownPeer implements Reusable<KnownPeer> {
  readonly pose = new Pose()
  readonly place = new Place()
  /** Fresh, and still reported by someone: it counts in cells and may be reported onward. */
  isCurrent = false
  /** Its link, once the handshake is over. */
  link: Link | undefined = undefined
  /** Its position in the peer table. */
  index = -1
  siteX = NaN
  siteZ = NaN
  /** The links that report it, its own included. */
  sources: readonly Link[] = NONE
  /** This peer's reports of it, one for each link. */
  reports: readonly Report[] = NONE

  /** The primary source: the link that `pose` came from. */
  primary: Link | undefined = undefined
  /** Sources whose update was refused, and which have not sent a place since. */
  refusedSources: readonly Link[] = NONE
  /** Most witnesses have contradicted `pose`, so a trusted source may replace it with any other. */
  isRefuted = false
  /** How far `pose` has run ahead of the speed limit. */
  metresAhead = 0
  /** The only link that has named it, until another does. */
  introducer: Link | undefined = undefined
  /** Its introducer is over its Sybil quota, so that link's reports of it are refused. */
  isWithheld = false
  /** When its last source stopped on purpose, else `NEVER`. */
  releasedAt = NEVER
  /** Poses from before this moment are late news of someone who has left. */
  goneAt = NEVER
  /** A copy of the peer record's revision, since every pose is checked against it. */
  private heldRevision = -1
  private heldPeerRecord: PeerRecord | undefined = undefined
  /** Waits for the next review of who reports whom. */
  isChanged = false
  isEnclosing = false
  fade: Fade | undefined = undefined

  /** The time of the pose that the place came with. */
  placeAt = NEVER
  addedAt = NEVER
  jumpedAt = NEVER
  repeatAskedAt = NEVER
  /** What has been relayed of its broadcasts. */
  broadcasts: { all: Bucket; modest: Bucket } | undefined = undefined
  /** The link that said that it has left, if that was not its own. */
  goneAccordingTo: LinkId | undefined = undefined

  /** Since when its peer record has been asked for in vain, else `NEVER`. */
  lackedSince = NEVER
  peerRecordDueAt = NEVER
  peerRecordAskedOf: Link | undefined = undefined
  relayAskedAt = NEVER

  props: SignedProps | undefined = undefined
  propsAt = NEVER
  /** The sources that have been asked for its properties, and when the first was. */
  propsSources: readonly Link[] = NONE
  propsAskedAt = NEVER
  /** It had properties when it was first heard of. */
  arrivedWithProps = false

  isBeingDialled = false
  wantedSince = NEVER
  failedDials = 0
  retryAt = NEVER

  readonly shortId: number
  /** The next entry in its chain of the `PeerIndex`. */
  nextInChain: KnownPeer | undefined = undefined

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

  /** For an entry that has no reports. */
  become(fresh: KnownPeer): void {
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
