import { Bucket } from '../guards/bucket.js'
import { Conduct } from '../guards/conduct.js'
import { Standing } from '../guards/doubts.js'
import { Meters } from '../guards/meters.js'
import { TOLERATED_WORK, WORK } from '../guards/rates.js'
import { clear, NONE, withRoom, type Listable } from '../lists.js'
import { NO_SHORT_ID, type Known } from '../peers/known.js'
import type { Reusable } from '../pool.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'
import { USEFUL } from '../wire/codes.js'
import type { Mail, Parcel } from '../wire/parcel.js'
import { LinkClock } from './clock.js'
import { References } from './references.js'

export type LinkState = 'dialling' | 'greeting' | 'active' | 'closed'

/** Bits of `Link.owed`: messages that go into the next frame. */
export const OWES_PING = 1
export const OWES_ECHO = 2
export const OWES_ACK = 4
export const OWES_HELLO = 8

/** A parcel that the next hop has not acknowledged yet. */
export interface Unacknowledged {
  parcel: Parcel
  sentAt: number
  isRerouted: boolean
}

/** Few links need more. */
const USUAL_SLOTS = 24
const USUAL_HEARD = 6
const USUAL_NOTICES = 4

/** One link, from its dial to its close. What each tick and each frame looks at comes first. */
export class Link implements Listable<Link>, Reusable<Link> {
  /** When a frame must go, even if no pose is due; `NEVER` when nothing waits. */
  flushAt = NEVER
  /** The earliest `weighAt` of its reports, or earlier. */
  weighAt = 0
  /** When the latest frame from the other end was sent. */
  heardAt = 0
  isBackedUp = false
  /** Whom the link leads to: from the dial if that was known, else from the greeting. */
  peer: Known | undefined = undefined
  readonly reports = withRoom<Report>(6)
  readonly clock = new LinkClock()
  /** Whom the other end tells of, by its references. */
  heard = new Array<Known | undefined>(USUAL_HEARD).fill(undefined)
  readonly workOut = new Bucket(WORK)
  readonly workIn = new Bucket(TOLERATED_WORK)

  isPinged = false
  isSuspect = false
  /** Active, and neither suspect nor spare. */
  isListed = false
  /** Others have been asked to take over its cell, and their word goes before its own. */
  isDoubted = false
  /** Others have failed to confirm the peers that it alone has named. */
  hasFailedTrial = false

  need = USEFUL
  toldNeed = USEFUL
  owed = 0
  /** Messages of one number, such as `UNBIND` and `ASK_PEER_RECORD`, as pairs of code and number, waiting for a frame. */
  notices = withRoom<number>(USUAL_NOTICES)
  /** Those that wait to be sent to it. */
  samples: readonly Known[] = NONE
  mailBytes = 0
  /** This peer's list of links as the other end was last told it: its version, its slots, and the latest id by then. */
  toldVersion = -1
  toldLowSlots = 0
  toldHighSlots = 0
  toldLatestId = 0

  /** Something that its cells or `guides` rest on has changed. */
  isCellStale = true
  /** Those in range whose sites lie in the other end's own cell: none of its links is nearer to them than it is. */
  upstream: readonly Known[] = NONE
  /** Peers that the other end is told of for the sake of its triangulation or its walk, wherever they are. */
  guides: readonly Known[] = NONE
  /** The other end's links, by its slots. */
  neighbourShortIds = new Array<number>(USUAL_SLOTS).fill(NO_SHORT_ID)
  theirNeed = USEFUL
  /** Since when neither end has needed it, else `NEVER`. */
  spareSince = NEVER
  heardCount = 0
  readonly references = new References()
  readonly alone: readonly Link[] = [this]

  /** Whether the dial was a blind one: to an invite, a DHT record or a peer that was lost. */
  isProbe = false
  theirPeerRecordIsOld = false
  /** Peers that it alone has named, and since when those are too many. */
  introduced = 0
  excessiveSince = NEVER
  /** Samples that it may still send. */
  samplesAsked = 0
  private ownStanding: Standing | undefined = undefined
  readonly meters = new Meters()
  readonly conduct = new Conduct()

  readonly mail: Mail[] = []
  readonly unacknowledged: Unacknowledged[] = []
  unacknowledgedBytes = 0
  parcelsAcknowledged = 0
  parcelsReceived = 0

  constructor(
    readonly id: LinkId,
    readonly slot: number,
    readonly key: Uint8Array,
    readonly isOutgoing: boolean,
    public state: LinkState,
    /** When it entered its state. */
    public since: number
  ) {}

  /** Few links ever slip. */
  get standing(): Standing {
    return (this.ownStanding ??= new Standing())
  }

  /** Whether this peer tells its links that it has this one, so that they leave this one's cell alone. */
  get isTrusted(): boolean {
    return this.isListed && !this.isDoubted
  }

  /** None of its hearsay is taken. */
  get isDiscredited(): boolean {
    return this.hasFailedTrial || this.ownStanding?.isProven === true
  }

  reportUnder(reference: number): Report | undefined {
    return this.reports.find(report => report.reference === reference)
  }

  /** The first so many numbers, which have been sent. */
  dropNotices(count: number): void {
    const { notices } = this
    if (count < notices.length) this.notices = notices.slice(count)
    else if (count > USUAL_NOTICES) this.notices = withRoom(USUAL_NOTICES)
    else clear(notices)
  }

  /** Records may point at a closed link for a while yet, and must not keep a chain of others alive through it. */
  empty(): void {
    if (this.heard.length > 2 * USUAL_HEARD) this.heard.length = USUAL_HEARD
    this.heard.fill(undefined)
    this.neighbourShortIds.fill(NO_SHORT_ID)
    clear(this.reports)
    this.upstream = NONE
  }

  become(fresh: Link): void {
    const { reports, clock, heard, workOut, workIn, notices, neighbourShortIds, references, alone } = this
    const parts = { reports, clock, heard, workOut, workIn, notices, neighbourShortIds, references, alone }
    this.empty()
    clear(notices)
    references.reset()
    for (const part of ['clock', 'workOut', 'workIn'] as const) Object.assign(this[part], fresh[part])
    Object.assign(this, Object.assign(fresh, parts))
  }
}

/** A link whose greeting is over. */
export type ActiveLink = Link & { peer: Known }
