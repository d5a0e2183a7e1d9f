// Decides which updates about a peer are accepted. Its own link takes precedence over hearsay, a trusted link over a
// distrusted one, and all are held to the speed limit.
import type { Core } from '../core.js'
import { siteOf } from '../geometry/site.js'
import { strayOf } from '../guards/movement-check.js'
import { CLOCK_MARGIN } from '../guards/rates.js'
import { askForPeerRecord } from './fetch-peer-record.js'
import type { Link } from '../links/link.js'
import { minus, plus } from '../lists.js'
import { aheadAfter, withRounding } from '../motion/speed-limit.js'
import type { Place } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { patienceUntilSight } from '../reports/patience.js'
import { REPEAT } from '../wire/codes.js'
import type { KnownPeer } from './known.js'

/** How far ahead of the speed limit an update may be: the sender's own slack, plus errors in estimates of clocks. */
const SLACK_SECONDS = 3.5
/** Two honest sources differ by what an avatar does while the news is on its way. */
const LAG_SECONDS = 0.5
/** A place that comes with a pose this much later wins whatever the versions say, since they wrap. */
const PLACE_DOUBT_MS = 3000
/** The longest that a new link is taken to be opening, since its far end could withhold the echo that ends that. */
const OPENING_MS = 600
const REPEAT_GAP_MS = 500

export class UpdateFilter {
  constructor(private readonly core: Core) {}

  /** Within the radius, two honest accounts of an avatar are no further apart than this. */
  get toleranceMetres(): number {
    const { tuning, budget } = this.core
    return tuning.farErrorMetres * budget.stretchAt(1) + tuning.maxSpeed * LAG_SECONDS
  }

  /** `isLatest` is false for a frame that another has overtaken. */
  receive(known: KnownPeer, pose: Pose, place: Place | undefined, from: Link, isLatest = true): void {
    if (from === known.link) this.receiveFirstHand(known, pose, place, from)
    else if (!this.receiveSecondHand(known, pose, place, from, isLatest)) {
      // The source assumes that its update was accepted, so it must be asked to repeat it before it is relied on.
      if (!known.refusedSources.includes(from)) known.refusedSources = plus(known.refusedSources, from)
    } else if (known.refusedSources.includes(from)) {
      if (place) known.refusedSources = minus(known.refusedSources, from)
      else this.askToRepeat(known, from)
    }
  }

  /** Anyone can send a referral, so it yields to any report. */
  receiveReferral(known: KnownPeer, pose: Pose, place: Place): void {
    if (known.listedLink || known.isWithheld || (known.isCurrent && known.sources.length > 0)) return
    if (!known.hasPlace || place.isNewerThan(known.place) || pose.time - known.placeAt > PLACE_DOUBT_MS) {
      if (!known.place.equals(place)) known.refusedSources = known.sources
      this.core.peerTable.takePlace(known, place, pose.time)
    }
    if (pose.isNewerThan(known.pose)) this.take(known, pose, undefined, 0, true)
  }

  /** When the primary source has stopped or is distrusted, asks a source that was refused to repeat its update. */
  failOver(known: KnownPeer): void {
    if (known.refusedSources.length === 0 || known.isWithheld || known.listedLink) return
    const hasPrimary = known.primary !== undefined && known.sources.includes(known.primary) && known.isCurrent
    const source =
      known.refusedSources.findLast(link => link.isTrusted) ??
      (hasPrimary ? undefined : known.refusedSources.findLast(link => !link.isDiscredited))
    if (source) this.askToRepeat(known, source)
  }

  /** For a peer with a refused source. */
  sweep(known: KnownPeer): void {
    const { primary, sources, pose } = known
    const isServed =
      primary?.isTrusted && sources.includes(primary) && this.core.now - pose.time < this.core.tuning.overdueMs
    if (!isServed || known.refusedSources.includes(primary)) this.failOver(known)
  }

  private receiveFirstHand(known: KnownPeer, pose: Pose, place: Place | undefined, link: Link): void {
    const { peerTable } = this.core
    const isJump = place !== undefined && known.hasPlace && place.teleports !== known.place.teleports
    // A place comes on the reliable channel, so it is the latest, and `MovementCheck` has passed it.
    if (place) peerTable.takePlace(known, place, pose.time)
    const correctsHearsay = known.primary !== link && !this.agrees(known, pose)
    if (!isJump && !correctsHearsay && !pose.isNewerThan(known.pose)) return
    const ahead = place || correctsHearsay ? 0 : this.aheadWith(known, pose)
    // It may have overtaken a teleport, so it is no offence.
    if (ahead <= this.slackMetres) this.take(known, pose, link, ahead, isJump)
  }

  /** False if the update is refused, as opposed to accepted or merely old. */
  private receiveSecondHand(
    known: KnownPeer,
    pose: Pose,
    place: Place | undefined,
    from: Link,
    isLatest: boolean
  ): boolean {
    const { now, tuning, peerTable, reputation, crossChecks, spotChecks } = this.core
    const { primary } = known
    const isHeld = known.hasPlace && now - known.pose.time <= tuning.staleMs
    const agrees = isHeld && this.agrees(known, pose) && (!place || place.zone === known.place.zone)
    const isDisputed = isHeld && !agrees && this.isComparable(known, place)
    if (from.isDistrusted && primary?.isDistrusted === false && (agrees || isDisputed)) reputation.compare(from, agrees)
    // A dialler's own poses begin only a round trip after its hello, and until then the relays' still count.
    const own = known.listedLink
    if (own && (own.clock.hasRoundTrip || now - own.since > OPENING_MS)) {
      if (isDisputed) reputation.strike(from)
      return agrees
    }
    if (!this.isUsable(known, from) || (!place && !known.hasPlace)) return false
    if (place && strayOf(pose, place, tuning.gridMetres) > 2 * tuning.strayMetres + this.slackMetres) return false

    const isNewer = pose.isNewerThan(known.pose)
    const isSignedJump = place !== undefined && this.isSignedJump(known, place)
    // No usable pose is held to check the update against.
    const isLost =
      !isHeld || (from.isTrusted && known.isRefuted) || (from !== primary && now - known.pose.time > tuning.overdueMs)
    const succeeds = from !== primary && this.isVacant(known, from) && now - pose.time <= tuning.staleMs
    const isRival = from !== primary && !isLost && !succeeds && !isSignedJump
    // A source's later update replaces its earlier one, which it may have had from a liar.
    const isCorrection =
      isHeld &&
      !agrees &&
      (from === primary ? isLatest : !isRival && spotChecks.mayAsk && now - pose.time <= tuning.staleMs)
    const isJump = place !== undefined && place.teleports !== known.place.teleports
    const takesPose = isNewer || isCorrection || (isJump && isSignedJump)
    const ahead = takesPose && !isLost && !isSignedJump ? this.aheadWith(known, pose) : 0
    const isOutOfTurn = isRival && spotChecks.mayAsk && (isDisputed || !this.isResponsible(known, place, from))
    // It says nothing new, so its source need not be asked to repeat it.
    if (isOutOfTurn && agrees && !isNewer && (!place || place.equals(known.place))) return true
    if (isOutOfTurn || ahead > this.slackMetres) {
      if (isDisputed && !from.isDistrusted) crossChecks.contest(known, from, pose)
      if (place && place.peerRecordRevision > (known.peerRecord?.revision ?? Infinity))
        askForPeerRecord(this.core, known, from)
      return false
    }
    if (isDisputed && succeeds && !primary?.isDistrusted) crossChecks.contest(known, from, pose)

    const isPlaceDue =
      takesPose || from === primary || !known.hasPlace || (succeeds && known.refusedSources.includes(from))
    if (place && (isPlaceDue || place.isNewerThan(known.place))) peerTable.takePlace(known, place, pose.time)
    if (takesPose) this.take(known, pose, from, ahead, isJump)
    else if (isHeld && (succeeds || (agrees && isRival))) known.primary = from
    return true
  }

  /** Whether a peer's site lies in a link's cell. Only such a link may take over from a working primary source. */
  private isResponsible({ incarnation, place: held }: KnownPeer, place: Place | undefined, link: Link): boolean {
    const { gridX, gridZ } = place ?? held
    const { reputation, tuning } = this.core
    return reputation.responsibleFor(siteOf(incarnation, gridX, gridZ, tuning.gridMetres)) === link
  }

  /** A distrusted link is used only when there is no better source. */
  private isUsable(known: KnownPeer, from: Link): boolean {
    if (known.isWithheld || from.isDiscredited) return false
    if (!from.isDistrusted || from === known.primary) return true
    return this.core.now - known.pose.time > this.core.tuning.overdueMs
      ? !known.sources.some(link => link.isTrusted)
      : this.isOrphan(known)
  }

  /** Its primary source was distrusted, and has stopped. */
  private isOrphan({ primary, sources }: KnownPeer): boolean {
    return primary?.isDistrusted !== false && !sources.some(link => link === primary || link.isTrusted)
  }

  /** Whether the primary source has stopped, or must give way to `from`. */
  private isVacant({ primary, sources }: KnownPeer, from: Link): boolean {
    return !primary || primary.isSuspect || !sources.includes(primary) || (primary.isDistrusted && !from.isDistrusted)
  }

  /** A teleport comes with a new revision of the peer record, which only its owner can sign. */
  private isSignedJump({ peerRecord, place: former }: KnownPeer, place: Place): boolean {
    const { peerRecordRevision } = place
    return (
      this.core.tuning.teleports &&
      peerRecordRevision > former.peerRecordRevision &&
      peerRecordRevision <= (peerRecord?.revision ?? -1)
    )
  }

  /** Whether honest sources must agree. After a teleport, one of them may not have heard of it yet. */
  private isComparable(known: KnownPeer, place: Place | undefined): boolean {
    const { now, spotChecks } = this.core
    return (
      !(place && this.isSignedJump(known, place)) &&
      now - known.jumpedAt > this.core.tuning.overdueMs &&
      spotChecks.isInSight(known)
    )
  }

  private get slackMetres(): number {
    const { tuning } = this.core
    return SLACK_SECONDS * tuning.maxSpeed + tuning.farErrorMetres
  }

  private aheadWith(known: KnownPeer, pose: Pose): number {
    return aheadAfter(known.metresAhead, known.pose, pose, CLOCK_MARGIN * withRounding(this.core.tuning.maxSpeed))
  }

  private agrees(known: KnownPeer, pose: Pose): boolean {
    return known.pose.squareErrorAt(pose, this.core.now) <= this.toleranceMetres ** 2
  }

  private take(known: KnownPeer, pose: Pose, primary: Link | undefined, metresAhead: number, isJump: boolean): void {
    if (pose.time <= known.goneAt) return
    known.primary = primary
    known.isRefuted = false
    known.metresAhead = metresAhead
    this.core.peerTable.takePose(known, pose, isJump)
  }

  private askToRepeat(known: KnownPeer, source: Link): void {
    const { now, outbox } = this.core
    if (now - known.repeatAskedAt < REPEAT_GAP_MS || source.isBackedUp) return
    const patienceMs = patienceUntilSight(this.core, this.core.self, known, REPEAT_GAP_MS)
    known.repeatAskedAt = now + patienceMs
    // Move it to the back of the queue, or a source that is refused each time would take every turn.
    known.refusedSources = [source, ...minus(known.refusedSources, source)]
    source.notify(REPEAT, source.bindings.indexOf(known))
    outbox.flushWithin(source, Math.max(1, patienceMs))
  }
}
