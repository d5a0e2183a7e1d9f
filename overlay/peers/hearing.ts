// Whose word on a peer is taken. Its own link goes before hearsay, a trusted link before a doubted one, and all are
// held to the speed limit.
import type { Core } from '../core.js'
import { siteOf } from '../geometry/site.js'
import { strayOf } from '../guards/conduct.js'
import { CLOCK_MARGIN } from '../guards/rates.js'
import { askForPeerRecord } from '../links/asking.js'
import type { Link } from '../links/link.js'
import { minus, plus } from '../lists.js'
import { aheadAfter, withRounding } from '../motion/leash.js'
import type { Place } from '../motion/place.js'
import type { Pose } from '../motion/pose.js'
import { HEARTBEAT_MS, STALE_MS } from '../tuning.js'
import { REPEAT } from '../wire/codes.js'
import type { Known } from './known.js'

/** How far ahead of the speed limit news may run: what its sender allows itself, and errors in estimates of clocks. */
const LEASH_SECONDS = 3.5
/** Two honest sources differ by what an avatar does while the news is on its way. */
const LAG_SECONDS = 0.5
/** A place that comes with a pose this much later wins whatever the versions say, since they wrap. */
const PLACE_DOUBT_MS = 3000
/** A speaker whose heartbeat is overdue has lost track. */
const OVERDUE_MS = HEARTBEAT_MS + 500
const REPEAT_GAP_MS = 500

export class Hearing {
  constructor(private readonly core: Core) {}

  /** Within the radius, two honest accounts of an avatar are no further apart than this. */
  get toleranceMetres(): number {
    const { tuning, budget } = this.core
    return tuning.farErrorMetres * budget.stretchAt(1) + tuning.maxSpeed * LAG_SECONDS
  }

  /** `isLatest` is false for a frame that another has overtaken. */
  hear(known: Known, pose: Pose, place: Place | undefined, from: Link, isLatest = true): void {
    if (from === known.link) this.hearOwner(known, pose, place, from)
    else if (!this.hearOther(known, pose, place, from, isLatest)) {
      // The source takes it that its word has arrived, so it must be asked again before it is relied on.
      if (!known.unheard.includes(from)) known.unheard = plus(known.unheard, from)
    } else if (known.unheard.includes(from)) {
      if (place) known.unheard = minus(known.unheard, from)
      else this.askToRepeat(known, from)
    }
  }

  /** A lead is told once and by anyone, so it yields to any report. */
  hearLead(known: Known, pose: Pose, place: Place): void {
    if (known.listedLink || known.isWithheld || (known.isCurrent && known.sources.length > 0)) return
    if (!known.hasPlace || place.isNewerThan(known.place) || pose.time - known.placeAt > PLACE_DOUBT_MS) {
      if (!known.place.equals(place)) known.unheard = known.sources
      this.core.roster.takePlace(known, place, pose.time)
    }
    if (pose.isNewerThan(known.pose)) this.take(known, pose, undefined, 0, true)
  }

  /** The speaker has stopped or is in doubt: a source that was passed over is asked to say it again. */
  turnToAnother(known: Known): void {
    if (known.unheard.length === 0 || known.isWithheld || known.listedLink) return
    const hasSpeaker = known.speaker !== undefined && known.sources.includes(known.speaker) && known.isCurrent
    const source =
      known.unheard.findLast(link => link.isTrusted) ??
      (hasSpeaker ? undefined : known.unheard.findLast(link => !link.isDiscredited))
    if (source) this.askToRepeat(known, source)
  }

  /** For a peer with a source that was passed over. */
  sweep(known: Known): void {
    const { speaker, sources, pose } = known
    const isServed = speaker?.isTrusted && sources.includes(speaker) && this.core.now - pose.time < OVERDUE_MS
    if (!isServed || known.unheard.includes(speaker)) this.turnToAnother(known)
  }

  private hearOwner(known: Known, pose: Pose, place: Place | undefined, link: Link): void {
    const { roster } = this.core
    const isJump = place !== undefined && known.hasPlace && place.teleports !== known.place.teleports
    // A place comes on the reliable channel, so it is the latest, and `Conduct` has passed it.
    if (place) roster.takePlace(known, place, pose.time)
    const correctsHearsay = known.speaker !== link && !this.agrees(known, pose)
    if (!isJump && !correctsHearsay && !pose.isNewerThan(known.pose)) return
    const ahead = place || correctsHearsay ? 0 : this.aheadWith(known, pose)
    // It may have overtaken a teleport, so it is no offence.
    if (ahead <= this.leashMetres) this.take(known, pose, link, ahead, isJump)
  }

  /** False if the news is refused, rather than taken or found to be old. */
  private hearOther(known: Known, pose: Pose, place: Place | undefined, from: Link, isLatest: boolean): boolean {
    const { now, tuning, roster, doubts, inquiries, sampling } = this.core
    const { speaker } = known
    const isHeld = known.hasPlace && now - known.pose.time <= STALE_MS
    const agrees = isHeld && this.agrees(known, pose) && (!place || place.zone === known.place.zone)
    const isDisputed = isHeld && !agrees && this.isComparable(known, place)
    if (from.isDoubted && speaker?.isDoubted === false && (agrees || isDisputed)) doubts.score(from, agrees)
    if (known.listedLink) {
      if (isDisputed) doubts.slipped(from)
      return agrees
    }
    if (!this.isWorthHearing(known, from) || (!place && !known.hasPlace)) return false
    if (place && strayOf(pose, place, tuning.gridMetres) > 2 * tuning.strayMetres + this.leashMetres) return false

    const isNewer = pose.isNewerThan(known.pose)
    const isSigned = place !== undefined && this.isSigned(known, place)
    // Nothing is held that the news could be measured against.
    const isLost =
      !isHeld || (from.isTrusted && known.isRefuted) || (from !== speaker && now - known.pose.time > OVERDUE_MS)
    const succeeds = from !== speaker && this.isVacant(known, from) && now - pose.time <= STALE_MS
    const isRival = from !== speaker && !isLost && !succeeds && !isSigned
    // A source's later word replaces its earlier one, which it may have had from a liar.
    const isCorrection =
      isHeld && !agrees && (from === speaker ? isLatest : !isRival && sampling.mayAsk && now - pose.time <= STALE_MS)
    const isJump = place !== undefined && place.teleports !== known.place.teleports
    const takesPose = isNewer || isCorrection || (isJump && isSigned)
    const ahead = takesPose && !isLost && !isSigned ? this.aheadWith(known, pose) : 0
    const isOutOfTurn = isRival && sampling.mayAsk && (isDisputed || !this.answersFor(known, place, from))
    if (isOutOfTurn || ahead > this.leashMetres) {
      if (isDisputed && !from.isDoubted) inquiries.contest(known, from, pose)
      if (place && place.peerRecordRevision > (known.peerRecord?.revision ?? Infinity))
        askForPeerRecord(this.core, known, from)
      return false
    }
    if (isDisputed && succeeds && !speaker?.isDoubted) inquiries.contest(known, from, pose)

    const isPlaceDue = takesPose || from === speaker || !known.hasPlace || (succeeds && known.unheard.includes(from))
    if (place && (isPlaceDue || place.isNewerThan(known.place))) roster.takePlace(known, place, pose.time)
    if (takesPose) this.take(known, pose, from, ahead, isJump)
    else if (isHeld && (succeeds || (agrees && isRival))) known.speaker = from
    return true
  }

  /** Whether a peer's site lies in a link's cell. While one link speaks of a peer, only such a one may take over. */
  private answersFor({ incarnation, place: held }: Known, place: Place | undefined, link: Link): boolean {
    const { gridX, gridZ } = place ?? held
    const { doubts, tuning } = this.core
    return doubts.answerableFor(siteOf(incarnation, gridX, gridZ, tuning.gridMetres)) === link
  }

  /** A doubted link is heard only for want of a better one. */
  private isWorthHearing(known: Known, from: Link): boolean {
    if (known.isWithheld || from.isDiscredited) return false
    if (!from.isDoubted || from === known.speaker) return true
    return this.core.now - known.pose.time > OVERDUE_MS
      ? !known.sources.some(link => link.isTrusted)
      : this.isOrphan(known)
  }

  /** Its speaker was doubted, and has stopped. */
  private isOrphan({ speaker, sources }: Known): boolean {
    return speaker?.isDoubted !== false && !sources.some(link => link === speaker || link.isTrusted)
  }

  /** Whether the speaker has stopped, or must give way to `from`. */
  private isVacant({ speaker, sources }: Known, from: Link): boolean {
    return !speaker || speaker.isSuspect || !sources.includes(speaker) || (speaker.isDoubted && !from.isDoubted)
  }

  /** A teleport comes with a new revision of the peer record, which only its owner can sign. */
  private isSigned({ peerRecord, place: former }: Known, place: Place): boolean {
    const { peerRecordRevision } = place
    return (
      this.core.tuning.teleports &&
      peerRecordRevision > former.peerRecordRevision &&
      peerRecordRevision <= (peerRecord?.revision ?? -1)
    )
  }

  /** Whether honest accounts must agree. After a teleport, one of two may simply not have heard of it yet. */
  private isComparable(known: Known, place: Place | undefined): boolean {
    const { now, sampling } = this.core
    return !(place && this.isSigned(known, place)) && now - known.jumpedAt > OVERDUE_MS && sampling.isInSight(known)
  }

  private get leashMetres(): number {
    const { tuning } = this.core
    return LEASH_SECONDS * tuning.maxSpeed + tuning.farErrorMetres
  }

  private aheadWith(known: Known, pose: Pose): number {
    return aheadAfter(known.metresAhead, known.pose, pose, CLOCK_MARGIN * withRounding(this.core.tuning.maxSpeed))
  }

  private agrees(known: Known, pose: Pose): boolean {
    return known.pose.squareErrorAt(pose, this.core.now) <= this.toleranceMetres ** 2
  }

  private take(known: Known, pose: Pose, speaker: Link | undefined, metresAhead: number, isJump: boolean): void {
    if (pose.time <= known.goneAt) return
    known.speaker = speaker
    known.isRefuted = false
    known.metresAhead = metresAhead
    this.core.roster.takePose(known, pose, isJump)
  }

  private askToRepeat(known: Known, source: Link): void {
    const { now, outbox } = this.core
    if (now - known.repeatAskedAt < REPEAT_GAP_MS || source.isBackedUp) return
    known.repeatAskedAt = now
    // To the back of the queue, or one whose word is refused each time would take every turn.
    known.unheard = [source, ...minus(known.unheard, source)]
    source.notices.push(REPEAT, source.heard.indexOf(known))
    outbox.flushWithin(source, 1)
  }
}
