import { Bucket } from '../guards/token-bucket.js'
import { MovementCheck } from '../guards/movement-check.js'
import { Score } from '../guards/reputation.js'
import { RateLimits, TOLERATED_WORK, WORK } from '../guards/rates.js'
import { clear, NONE, withRoom, type Listable } from '../lists.js'
import type { Square } from '../motion/place.js'
import { NO_SHORT_ID, type KnownPeer } from '../peers/known.js'
import type { Reusable } from '../pool.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { LinkId } from '../types.js'
import { USEFUL } from '../wire/codes.js'
import type { Message, RoutedMessage } from '../wire/messages.js'
import { LinkClock } from './clock.js'
import { References } from './references.js'

export type LinkState = 'dialling' | 'handshake' | 'active' | 'closed'

/** Bits of `Link.owed`: messages that go into the next frame. */
export const OWES_PING = 1
export const OWES_ECHO = 2
export const OWES_ACK = 4
export const OWES_HELLO = 8

/** A routed message that the next hop has not acknowledged yet. */
interface Unacknowledged {
  message: RoutedMessage
  sentAt: number
  isRerouted: boolean
}

/** Few links need more. */
const USUAL_SLOTS = 24
const USUAL_BINDINGS = 6

/** One link, from its dial to its close. The most used fields come first, to share a cache line. */
export class Link implements Listable<Link>, Reusable<Link> {
  /** When a frame must go, even if no pose is due; `NEVER` when nothing waits. */
  flushAt = NEVER
  /** The earliest `weighAt` of its reports, or earlier. */
  weighAt = 0
  /** When the latest frame from the other end was sent. */
  heardAt = 0
  isBackedUp = false
  /** Whom the link leads to: from the dial if that was known, else from the handshake. */
  peer: KnownPeer | undefined = undefined
  readonly reports = withRoom<Report>(6)
  readonly clock = new LinkClock()
  /** The peers that the other end reports, indexed by reference. */
  bindings = new Array<KnownPeer | undefined>(USUAL_BINDINGS).fill(undefined)
  readonly workOut = new Bucket(WORK)
  readonly workIn = new Bucket(TOLERATED_WORK)

  /** This end sends heartbeats less often; see quiet.ts. */
  isQuiet = false
  /** When the other end last pinged this one. */
  missedAt = NEVER
  isPinged = false
  isSuspect = false
  /** Active, and neither suspect nor spare. */
  isListed = false
  /** Other links have been asked to take over its cell, and their reports take precedence. */
  isDistrusted = false
  /** It stayed over its Sybil quota: other links did not confirm the peers that it alone has named. */
  hasFailedTrial = false

  need = USEFUL
  toldNeed = USEFUL
  owed = 0
  /** Pending messages with one argument, such as `UNBIND` and `ASK_PEER_RECORD`, as pairs of code and argument. */
  notices: number[] | undefined = undefined
  /** The peers of which it is due a sample. */
  samples: readonly KnownPeer[] = NONE
  queuedBytes = 0
  /** It may have `propsAsks`, or reports whose properties it lacks. */
  owesProps = false
  propsAsks: ReadonlyArray<readonly [reference: number, version: number]> = NONE
  /** The link list that the other end was last sent: its version, its slots, and the latest link id at that time. */
  toldVersion = -1
  toldLowSlots = 0
  toldHighSlots = 0
  toldLatestId = 0
  /** Each end's own square, as it last wrote it. All squares on the link are written relative to their sender's. */
  readonly toldSquare: Square = { gridX: 0, gridZ: 0 }
  readonly theirSquare: Square = { gridX: 0, gridZ: 0 }

  /** Something that its cell or its `hints` depend on has changed. */
  isCellStale = true
  /** Peers in range whose sites lie in the other end's own cell: it is nearer to them than any of its links is. */
  upstream: readonly KnownPeer[] = NONE
  /** Peers that are reported at any distance, to complete the other end's triangulation or to guide its join. */
  hints: readonly KnownPeer[] = NONE
  /** The other end's links, by its slots. */
  neighbourShortIds = new Array<number>(USUAL_SLOTS).fill(NO_SHORT_ID)
  /** When that list last lost one. */
  shrankAt = NEVER
  theirNeed = USEFUL
  /** Since when neither end has needed it, else `NEVER`. */
  spareSince = NEVER
  boundCount = 0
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
  peerRecordChecks: Bucket | undefined = undefined
  private ownScore: Score | undefined = undefined
  private ownLimits: RateLimits | undefined = undefined
  readonly movement = new MovementCheck()

  /** Like `notices`, these two exist only while they hold something, which on most links is seldom. */
  queue: Message[] | undefined = undefined
  unacknowledged: Unacknowledged[] | undefined = undefined
  unacknowledgedBytes = 0
  routedAcknowledged = 0
  routedReceived = 0

  constructor(
    readonly id: LinkId,
    readonly slot: number,
    readonly key: Uint8Array,
    readonly isOutgoing: boolean,
    public state: LinkState,
    /** When it entered its state. */
    public since: number
  ) {}

  /** Made on demand, since few links are ever wrong. */
  get score(): Score {
    return (this.ownScore ??= new Score())
  }

  get limits(): RateLimits {
    return (this.ownLimits ??= new RateLimits())
  }

  /** Whether it is in this peer's link list, so that the other links leave its cell to it. */
  get isTrusted(): boolean {
    return this.isListed && !this.isDistrusted
  }

  /** All of its hearsay is refused. */
  get isDiscredited(): boolean {
    return this.hasFailedTrial || this.ownScore?.isProvenLiar === true
  }

  reportUnder(reference: number): Report | undefined {
    return this.reports.find(report => report.reference === reference)
  }

  notify(code: number, argument: number): void {
    this.notices ??= []
    this.notices.push(code, argument)
  }

  /** Peer entries may refer to a closed link for a while, and must not keep other objects alive through it. */
  empty(): void {
    if (this.bindings.length > 2 * USUAL_BINDINGS) this.bindings.length = USUAL_BINDINGS
    this.bindings.fill(undefined)
    this.neighbourShortIds.fill(NO_SHORT_ID)
    clear(this.reports)
    this.upstream = NONE
  }

  become(fresh: Link): void {
    const { reports, clock, bindings, workOut, workIn, neighbourShortIds, references, alone } = this
    const parts = { reports, clock, bindings, workOut, workIn, neighbourShortIds, references, alone }
    this.empty()
    references.reset()
    for (const part of ['clock', 'workOut', 'workIn'] as const) Object.assign(this[part], fresh[part])
    Object.assign(this, Object.assign(fresh, parts))
  }
}

/** A link whose handshake is over. */
export type ActiveLink = Link & { peer: KnownPeer }
