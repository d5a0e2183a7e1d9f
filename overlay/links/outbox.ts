// Writes frames. Nothing is encoded before it is sent, so a link that is backed up holds no old poses.
import type { PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import { WORK, workOf } from '../guards/rates.js'
import { MAX_FRAME_BYTES, MAX_UNRELIABLE_FRAME_BYTES } from '../limits.js'
import { NONE, without } from '../lists.js'
import { copySquare } from '../motion/place.js'
import { NO_SHORT_ID } from '../peers/known.js'
import { DETAIL, UPKEEP, PRESENCE, STRUCTURE } from '../reports/budget.js'
import type { Report } from '../reports/report.js'
import { agesAt, BUSY_LINK_REPORTS, DUE, RIDES_ALONG, SETTLED, urgencyOf, VITAL } from '../reports/dead-reckoning.js'
import { NEVER } from '../tuning.js'
import type { CloseReason } from '../types.js'
import { Writer } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import * as kind from '../wire/kinds.js'
import { LinkListWriter } from '../wire/link-list.js'
import { payloadBytesOf, sizeOf, writeMessage, writeReferral } from '../wire/messages.js'
import { MAX_POSE_BYTES, writePose } from '../wire/pose.js'
import { MAX_SAMPLE_BYTES, writeSample } from '../wire/sample.js'
import { writeEcho, writeHello } from './handshake.js'
import { OWES_ACK, OWES_ECHO, OWES_HELLO, OWES_PING, type ActiveLink, type Link } from './link.js'
import { bitOf, wordOf } from './link-lists.js'

const STAMP_BYTES = 2
const MAX_REFERRALS = 4
/** Under a budget, one link gets this much before the credit is looked at again. */
const BUDGETED_FRAME_BYTES = 1500
const CONGESTED_SHARE = 1 / 4
const CONGESTED_MS = 5000

/** Frames are written and sent within one call, so all the overlays of a process share this. */
const writer = new Writer(MAX_FRAME_BYTES)
const shortFrames = Array.from({ length: 128 }, (_, length) => writer.bytes.subarray(0, length))

const isHint = ({ link, subject }: Report): boolean => link.hints.includes(subject)
const needsReliable = ({ placeDueAt, owesPeerRecord }: Report): boolean => placeDueAt !== NEVER || owesPeerRecord

export class Outbox {
  /** Some link has a frame that should not wait for the next tick. */
  needsFlush = false
  private isUrgent = false
  private isReliable = true
  private payloadBytes = 0
  /** How much of the frame has been put down to a kind. */
  private counted = 0
  private turn = 0
  private congestedAt = NEVER

  constructor(private readonly core: Core) {}

  /** Many links were backed up just now, so the bottleneck is this peer's uplink. */
  get isCongested(): boolean {
    return this.core.now - this.congestedAt < CONGESTED_MS
  }

  flushWithin(link: Link, delayMs: number): void {
    const at = this.core.now + delayMs
    if (link.flushAt === NEVER || at < link.flushAt) link.flushAt = at
    if (delayMs === 0) this.needsFlush = true
    else if (delayMs < this.core.tuning.tickMs) this.core.tickSoon()
  }

  /** A tick looks at every link; between ticks, only those whose `flushAt` has come are flushed. */
  flushAll(isTick: boolean): void {
    const { now, links, budget } = this.core
    budget.earn(now)
    // Links take turns to go first, so that a short budget starves none of them.
    this.turn++
    let backedUp = 0
    for (let i = 0; i < links.active.length; i++) {
      const link = links.active[(i + this.turn) % links.active.length]
      if (!link.isBackedUp && (isTick || (link.flushAt !== NEVER && link.flushAt <= now))) this.flush(link)
      if (link.isBackedUp) backedUp++
    }
    if (backedUp > 2 && backedUp > CONGESTED_SHARE * links.active.length) {
      this.congestedAt = now
      this.core.uplink.doubt()
    }
    this.needsFlush = false
  }

  sendHello(link: Link): void {
    this.begin(true)
    writeHello(this.core, link, writer)
    this.countAs(kind.HANDSHAKES)
    this.writeLinkList(link)
    this.send(link)
  }

  sendWho(link: Link): void {
    this.begin(true)
    writer.u8(code.WHO)
    this.countAs(kind.HANDSHAKES)
    this.send(link)
  }

  sendBye(link: Link, reason: CloseReason): void {
    this.begin(true)
    writer.u8(code.BYE)
    writer.u8(code.CLOSE_REASONS.indexOf(reason))
    this.countAs(kind.HANDSHAKES)
    this.send(link)
  }

  /** Refers the other end to the nearest of this peer's enclosing neighbours that it is not linked to. */
  sendReferrals(link: Link, receiver: Sited): void {
    const { reportTable, tuning, now } = this.core
    const strangers = reportTable.enclosing
      .filter(known => known.peerRecord && known.isCurrent && known.shortId !== link.peer?.shortId)
      .filter(known => !link.neighbourShortIds.includes(known.shortId))
      .sort((a, b) => squareApart(a, receiver) - squareApart(b, receiver))
    this.begin(true)
    for (const known of strangers.slice(0, MAX_REFERRALS)) {
      writer.u8(code.REFERRAL)
      writeReferral(writer, tuning, now, this.core.presence.referral(known))
    }
    this.countAs(kind.REFERRALS)
    this.send(link)
  }

  private flush(link: ActiveLink): void {
    const { now, links } = this.core
    const needsFlush = link.flushAt !== NEVER && link.flushAt <= now
    const urgency = now < link.weighAt ? SETTLED : this.weighReports(link, false)
    const hasProps = link.owesProps && this.core.propsPublisher.isDue(link)
    if ((!needsFlush && !hasProps && urgency < DUE) || link.workOut.left(now) <= 0) return
    // What is not due is weighed for a ride only now that there is one.
    if (link.reports.length <= BUSY_LINK_REPORTS) this.weighReports(link, true)
    const asks = hasProps || link.owed !== 0 || link.need !== link.toldNeed || link.queuedBytes > 0
    const hasNews =
      asks ||
      link.toldVersion !== links.listVersion ||
      link.notices !== undefined ||
      link.samples.length > 0 ||
      link.reports.some(needsReliable)
    link.flushAt = NEVER
    this.begin(hasNews || urgency === VITAL, asks || !this.core.self.place.isPlaced || !link.peer.place.isPlaced)
    this.writeControl(link)
    // Poses go before messages, so that a flood of messages cannot starve them.
    const isComplete = this.writeNotices(link) && this.writeReports(link) && this.writeQueue(link)
    if (isComplete && hasProps) this.writeProps(link)
    if (isComplete) this.writeSamples(link)
    if (!isComplete) this.flushWithin(link, 1)
    this.send(link)
  }

  /** Weighs the reports whose time has come, or for a ride the rest. Ends those that are over, and returns the highest urgency. */
  private weighReports(link: ActiveLink, isForRide: boolean): number {
    const { core } = this
    const { now, self, reportTable } = core
    const { reports } = link
    let highest = SETTLED
    let nextAt = now + core.tuning.heartbeatMs
    for (let i = reports.length - 1; i >= 0; i--) {
      const report = reports[i]
      if (report.weighAt === NEVER) continue
      if (isForRide ? report.weighedAt !== now : report.weighAt <= now) {
        report.weighedAt = now
        const isEnding = report.endsAt !== NEVER
        if (isEnding && report.endsAt <= now) {
          reportTable.end(report)
          continue
        }
        const least = !this.peerRecordFor(report) ? SETTLED : now < report.peerRecordDueAt ? RIDES_ALONG : VITAL
        const urgency = (report.urgency = least === VITAL ? VITAL : Math.max(least, urgencyOf(core, report)))
        if (urgency === SETTLED && !report.owesPeerRecord && report.subject !== self) report.weighAt = report.endsAt
        else if (urgency >= DUE || report.owesPeerRecord) report.weighAt = now
        else if (isEnding) report.weighAt = Math.min(report.endsAt, report.weighAt)
        if (urgency > highest && this.affords(report, urgency)) highest = urgency
      }
      if (report.weighAt !== NEVER) nextAt = Math.min(nextAt, report.weighAt)
    }
    link.weighAt = nextAt
    return highest
  }

  private writeControl(link: ActiveLink): void {
    const { now } = this.core
    if (link.owed & OWES_HELLO) {
      writeHello(this.core, link, writer)
      this.countAs(kind.HANDSHAKES)
    } else if (link.owed & OWES_ECHO || now >= link.clock.nextEchoAt) {
      writer.u8(code.ECHO)
      writeEcho(link, now, writer)
    }
    if (link.owed & OWES_PING) writer.u8(code.PING)
    if (link.owed & OWES_ACK) {
      writer.u8(code.ACK)
      writer.u16(link.routedReceived)
    }
    link.owed = 0
    if (link.need !== link.toldNeed) {
      writer.u8(code.NEED)
      writer.u8((link.toldNeed = link.need))
    }
    this.countAs(kind.UPKEEP)
    this.writeLinkList(link)
  }

  private writeLinkList(link: Link): void {
    const { links } = this.core
    if (link.toldVersion === links.listVersion) return
    const list = new LinkListWriter(writer)
    let [lowSlots, highSlots] = [0, 0]
    for (let slot = 0; slot < links.bySlot.length; slot++) {
      const other = links.bySlot[slot]
      const peer = other?.isTrusted && other !== link ? other.peer : undefined
      const wasTaken = ((wordOf(slot) === 0 ? link.toldLowSlots : link.toldHighSlots) & bitOf(slot)) !== 0
      if (peer && wordOf(slot) === 0) lowSlots |= bitOf(slot)
      else if (peer) highSlots |= bitOf(slot)
      if (peer ? !wasTaken || other!.id > link.toldLatestId : wasTaken) list.add(slot, peer?.shortId ?? NO_SHORT_ID)
    }
    this.countAs(kind.LINK_LISTS)
    link.toldVersion = links.listVersion
    link.toldLowSlots = lowSlots
    link.toldHighSlots = highSlots
    link.toldLatestId = links.latestId
  }

  private writeNotices(link: Link): boolean {
    const { notices } = link
    if (!notices) return true
    let done = 0
    for (; done < notices.length && this.makeRoom(link, 5); done += 2) {
      writer.u8(notices[done])
      this.isUrgent ||= notices[done] !== code.UNBIND
      writer.varint(notices[done + 1])
      this.countAs(kind.NOTICES)
      if (notices[done] === code.UNBIND || notices[done] === code.GONE)
        link.references.free(this.core.now, notices[done + 1])
    }
    link.notices = without(notices, done)
    return !link.notices
  }

  private writeQueue(link: Link): boolean {
    if (!link.queue) return true
    const { now, tuning, budget } = this.core
    for (let message = link.queue.at(0); message; message = link.queue?.at(0)) {
      if (!this.makeRoom(link, sizeOf(message))) return false
      const isReferral = message.kind === 'routed' && !(message.content instanceof Uint8Array)
      // Half of the link's rate is kept for what is not a message.
      if (!(isReferral ? budget.affords(DETAIL) : budget.affordsMessages) || link.workOut.left(now) < WORK.burst / 2) {
        this.flushWithin(link, tuning.tickMs)
        break
      }
      const start = writer.length
      link.queue = without(link.queue!, 1)
      link.queuedBytes -= sizeOf(message)
      writeMessage(writer, tuning, now, message)
      this.countAs(isReferral ? kind.REFERRALS : kind.MESSAGES)
      if (message.kind === 'routed') this.core.router.sent(link, message)
      this.payloadBytes += payloadBytesOf(message)
      if (!isReferral) budget.defer(writer.length - start)
    }
    return true
  }

  private writeReports(link: ActiveLink): boolean {
    const { reports } = link
    let nextAt = this.core.now + this.core.tuning.heartbeatMs
    for (let i = reports.length - 1; i >= 0; i--) {
      const report = reports[i]
      if (report.urgency >= RIDES_ALONG && !this.tell(report)) return false
      if (report.weighAt !== NEVER) nextAt = Math.min(nextAt, report.weighAt)
    }
    link.weighAt = nextAt
    return true
  }

  /** False when the link takes no more. */
  private tell(report: Report): boolean {
    const peerRecord = this.peerRecordFor(report)
    if (!this.makeRoom(report.link, MAX_POSE_BYTES + 16 + (peerRecord?.bytes.length ?? 0))) return false
    if (!this.affords(report, peerRecord ? VITAL : report.urgency)) return true
    // A peer record needs its reference to be bound, and a teleport needs its peer record.
    if (!report.isOpen || !peerRecord) this.writeReport(report)
    if (peerRecord) {
      this.isUrgent = true
      writer.u8(code.PEER_RECORD)
      writer.varint(report.reference)
      writer.sized(peerRecord.bytes)
      this.countAs(kind.PEER_RECORDS)
      report.owesPeerRecord = false
      this.core.budget.notePeerRecord(peerRecord.bytes.length)
      if (report.sentPlace !== report.subject.place.version) this.writeReport(report)
    }
    report.urgency = SETTLED
    if (peerRecord || report.owesPeerRecord) report.touch()
    else report.weighAt = report.subject === this.core.self ? agesAt(this.core, report) : report.endsAt
    return true
  }

  private writeProps(link: ActiveLink): void {
    this.core.propsPublisher.write(link, writer, bytes => {
      this.countAs(kind.PROPS)
      return this.makeRoom(link, bytes)
    })
    this.countAs(kind.PROPS)
  }

  private writeSamples(link: ActiveLink): void {
    const { samples } = link
    if (samples.length === 0) return
    const { tuning, now, budget } = this.core
    link.samples = NONE
    if (!budget.affords(DETAIL)) return
    for (const known of samples) {
      if (!known.isCurrent || !this.makeRoom(link, MAX_SAMPLE_BYTES)) continue
      writer.u8(code.SAMPLE)
      // As the other end will have it when the frame arrives.
      writeSample(writer, tuning, now + (link.clock.roundTripMs >> 1), known, link.toldSquare)
      this.countAs(kind.SPOT_CHECKS)
    }
  }

  private affords(report: Report, urgency: number): boolean {
    const { self, budget } = this.core
    if (!budget.isLimited) return true
    if (report.subject === self) return urgency === VITAL || budget.affords(UPKEEP)
    return budget.affords(urgency < VITAL ? DETAIL : isHint(report) ? STRUCTURE : report.isOpen ? UPKEEP : PRESENCE)
  }

  /** The peer record that was asked for, if it can go now. */
  private peerRecordFor(report: Report): PeerRecord | undefined {
    if (!report.owesPeerRecord || !this.core.budget.affords(isHint(report) ? STRUCTURE : PRESENCE)) return undefined
    return report.subject.isPeerRecordCurrent ? report.subject.peerRecord : undefined
  }

  private writeReport(report: Report): void {
    const { pose, place, incarnation } = report.subject
    if (!report.isOpen && report.reference !== code.OWN_REFERENCE) {
      this.isUrgent = true
      writer.u8(code.BIND)
      writer.varint(report.reference)
      writer.u48(incarnation)
    } else writer.varint(code.FIRST_POSE + report.reference)
    const { toldSquare } = report.link
    const newPlace = report.sentPlace === place.version ? undefined : place
    writePose(writer, this.core.tuning, this.core.now, pose, newPlace, toldSquare)
    this.countAs(report.reference === code.OWN_REFERENCE ? kind.OWN_POSES : kind.RELAYED_POSES)
    if (report.reference === code.OWN_REFERENCE) copySquare(toldSquare, place)
    report.markSent(this.isReliable)
  }

  /** Sends the frame and starts another if `bytes` would not fit. False when the link takes no more. */
  private makeRoom(link: Link, bytes: number): boolean {
    const reliableLimit = this.core.budget.isLimited ? BUDGETED_FRAME_BYTES : MAX_FRAME_BYTES
    const limit = this.isReliable ? reliableLimit : MAX_UNRELIABLE_FRAME_BYTES
    if (writer.length + bytes > limit && writer.length > STAMP_BYTES) {
      this.send(link)
      this.begin(this.isReliable, this.isUrgent)
    }
    return !link.isBackedUp && link.workOut.left(this.core.now) > 0
  }

  private begin(isReliable: boolean, isUrgent = true): void {
    this.isUrgent = isUrgent
    this.isReliable = isReliable
    writer.length = this.payloadBytes = 0
    writer.u16(this.core.now)
    this.counted = STAMP_BYTES
  }

  /** What has been written since the last call. */
  private countAs(what: number): void {
    const { bytesByKind } = this.core.host
    if (bytesByKind) bytesByKind[what] += writer.length - this.counted
    this.counted = writer.length
  }

  private send(link: Link): void {
    if (writer.length === STAMP_BYTES) return
    const { stats, budget, host } = this.core
    stats.bytesSent += writer.length
    stats.framesSent++
    if (host.bytesByKind) host.bytesByKind[kind.FRAMING] += STAMP_BYTES
    budget.spend(writer.length)
    link.workOut.charge(this.core.now, workOf(writer.length, this.payloadBytes))
    const frame = writer.length < shortFrames.length ? shortFrames[writer.length] : writer.view()
    if (!host.send(link.id, frame, this.isReliable, this.isUrgent)) link.isBackedUp = true
  }
}
