// Writes frames. Nothing is encoded before it is sent, so a link that is backed up holds no old poses.
import type { Card } from '../card.js'
import type { Core } from '../core.js'
import { squareApart, type Sited } from '../geometry/site.js'
import { WORK, workOf } from '../guards/rates.js'
import { MAX_FRAME_BYTES, MAX_UNRELIABLE_FRAME_BYTES } from '../limits.js'
import { NONE } from '../lists.js'
import { CARDS, DETAIL, PRESENCE, STRUCTURE } from '../reports/budget.js'
import type { Report } from '../reports/report.js'
import { DUE, RIDES_ALONG, SETTLED, urgencyOf, VITAL } from '../reports/urgency.js'
import { HEARTBEAT_MS, NEVER } from '../tuning.js'
import type { CloseReason } from '../types.js'
import { Writer } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import { payloadBytesOf, sizeOf, writeLead, writeNote, writeParcel, writeShout } from '../wire/parcel.js'
import { MAX_POSE_BYTES, writePose } from '../wire/pose.js'
import { MAX_SAMPLE_BYTES, writeSample } from '../wire/sample.js'
import { writeEcho, writeHello } from './greeting.js'
import { OWES_ACK, OWES_ECHO, OWES_HELLO, OWES_PING, type ActiveLink, type Link } from './link.js'

const STAMP_BYTES = 2
const MAX_LEADS = 4
const MAIL_CODES = { shout: code.SHOUT, parcel: code.PARCEL, note: code.NOTE }
/** Under a budget, one link gets this much before the credit is looked at again. */
const BUDGETED_FRAME_BYTES = 1500
const CONGESTED_SHARE = 1 / 4
const CONGESTED_MS = 5000

/** Frames are written and sent within one call, so all the overlays of a process share this. */
const writer = new Writer(MAX_FRAME_BYTES)

const isGuide = ({ link, subject }: Report): boolean => link.guides.includes(subject)

export class Outbox {
  /** Some link has a frame that should not wait for the next tick. */
  isPressed = false
  private isReliable = true
  private payloadBytes = 0
  private turn = 0
  private congestedAt = NEVER

  constructor(private readonly core: Core) {}

  /** Many links were backed up just now, so it is this peer's uplink that is short. */
  get isCongested(): boolean {
    return this.core.now - this.congestedAt < CONGESTED_MS
  }

  flushWithin(link: Link, delayMs: number): void {
    const at = this.core.now + delayMs
    if (link.flushAt === NEVER || at < link.flushAt) link.flushAt = at
    if (delayMs === 0) this.isPressed = true
  }

  /** A tick looks at every link; between ticks, only those that are pressed. */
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
    if (backedUp > 2 && backedUp > CONGESTED_SHARE * links.active.length) this.congestedAt = now
    this.isPressed = false
  }

  sendHello(link: Link): void {
    this.begin(true)
    writeHello(this.core, link, writer)
    this.writeLinkList(link)
    this.send(link)
  }

  sendWho(link: Link): void {
    this.begin(true)
    writer.u8(code.WHO)
    this.send(link)
  }

  sendBye(link: Link, reason: CloseReason): void {
    this.begin(true)
    writer.u8(code.BYE)
    writer.u8(code.CLOSE_REASONS.indexOf(reason))
    this.send(link)
  }

  /** Leaves the other end with someone to turn to: of this peer's neighbours that it lacks, the nearest to it. */
  sendLeads(link: Link, receiver: Sited): void {
    const { duties, tuning, now } = this.core
    const strangers = duties.ring
      .filter(known => known.card && known.isCurrent && known.stub !== link.peer?.stub)
      .filter(known => !link.neighbourStubs.includes(known.stub))
      .sort((a, b) => squareApart(a, receiver) - squareApart(b, receiver))
    this.begin(true)
    for (const known of strangers.slice(0, MAX_LEADS)) {
      writer.u8(code.LEAD)
      writeLead(writer, tuning, now, this.core.presence.lead(known))
    }
    this.send(link)
  }

  private flush(link: ActiveLink): void {
    const { now, links } = this.core
    const isPressed = link.flushAt !== NEVER && link.flushAt <= now
    const urgency = this.weighReports(link)
    if ((!isPressed && urgency < DUE) || link.meters.workOut.left(now) <= 0) return
    const hasNews =
      link.owed !== 0 ||
      link.need !== link.toldNeed ||
      link.toldLinksVersion !== links.listVersion ||
      link.notices.length > 0 ||
      link.samples.length > 0 ||
      link.mail.length > 0
    link.flushAt = NEVER
    this.begin(hasNews || urgency === VITAL)
    this.writeControl(link)
    // Poses go before messages, so that no flood of those can blind the other end.
    const isComplete = this.writeNotices(link) && this.writeReports(link) && this.writeMail(link)
    if (isComplete) this.writeSamples(link)
    if (!isComplete) this.flushWithin(link, 1)
    this.send(link)
  }

  /** Weighs the reports whose time has come, drops those with nothing to say, and returns the highest urgency. */
  private weighReports({ agenda }: ActiveLink): number {
    const { core } = this
    const { now, self, duties } = core
    if (now < agenda.nextAt) return SETTLED
    const { reports, weighAt, urgencies } = agenda
    let highest = SETTLED
    let nextAt = now + HEARTBEAT_MS
    for (let i = reports.length - 1; i >= 0; i--) {
      if (weighAt[i] > now) {
        nextAt = Math.min(nextAt, weighAt[i])
        continue
      }
      const report = reports[i]
      const isEnding = report.endsAt !== NEVER
      const urgency = this.cardFor(report) ? VITAL : urgencyOf(core, report)
      if (isEnding && report.endsAt <= now) duties.end(report)
      else if (urgency === SETTLED && !isEnding && !report.owesCard && report.subject !== self) agenda.remove(report)
      else {
        const calmMs = urgency >= DUE || report.owesCard ? 0 : report.calmMs
        urgencies[i] = urgency
        weighAt[i] = isEnding ? Math.min(report.endsAt, now + calmMs) : now + calmMs
        nextAt = Math.min(nextAt, weighAt[i])
        if (urgency > highest && this.affords(report, urgency)) highest = urgency
      }
    }
    agenda.nextAt = nextAt
    return highest
  }

  private writeControl(link: ActiveLink): void {
    const { now } = this.core
    if (link.owed & OWES_HELLO) writeHello(this.core, link, writer)
    else if (link.owed & OWES_ECHO || now >= link.clock.nextEchoAt) {
      writer.u8(code.ECHO)
      writeEcho(link, now, writer)
    }
    if (link.owed & OWES_PING) writer.u8(code.PING)
    if (link.owed & OWES_ACK) {
      writer.u8(code.ACK)
      writer.u16(link.parcelsReceived)
    }
    link.owed = 0
    if (link.need !== link.toldNeed) {
      writer.u8(code.NEED)
      writer.u8((link.toldNeed = link.need))
    }
    this.writeLinkList(link)
  }

  private writeLinkList(link: Link): void {
    const { bySlot, listVersion } = this.core.links
    if (link.toldLinksVersion === listVersion) return
    link.toldLinksVersion = listVersion
    let entryAt = -1
    for (let slot = 0; slot < bySlot.length; slot++) {
      const other = bySlot[slot]
      const peer = other?.isTrusted && other !== link ? other.peer : undefined
      const id = other && peer ? other.id : 0
      if (slot === link.toldLinks.length) link.toldLinks.push(0)
      if (link.toldLinks[slot] === id) continue
      link.toldLinks[slot] = id
      if (entryAt < 0) writer.u8(code.LINKS)
      else writer.bytes[entryAt] |= code.SLOT_HAS_NEXT
      entryAt = writer.length
      writer.u8(peer ? slot | code.SLOT_IS_TAKEN : slot)
      if (peer) writer.u24(peer.stub)
    }
  }

  private writeNotices(link: Link): boolean {
    const { notices } = link
    if (notices.length === 0) return true
    let done = 0
    for (; done < notices.length && this.makeRoom(link, 5); done += 2) {
      writer.u8(notices[done])
      writer.varint(notices[done + 1])
      if (notices[done] === code.UNBIND || notices[done] === code.GONE)
        link.references.free(this.core.now, notices[done + 1])
    }
    notices.splice(0, done)
    return notices.length === 0
  }

  private writeMail(link: Link): boolean {
    const { now, tuning, budget } = this.core
    for (let mail = link.mail.at(0); mail; mail = link.mail.at(0)) {
      if (!this.makeRoom(link, sizeOf(mail))) return false
      // Half of the link's rate is kept for what is not a message.
      if (!budget.affordsMail || link.meters.workOut.left(now) < WORK.burst / 2) {
        this.flushWithin(link, tuning.tickMs)
        break
      }
      const start = writer.length
      link.mail.shift()
      link.mailBytes -= sizeOf(mail)
      writer.u8(MAIL_CODES[mail.kind])
      if (mail.kind === 'note') writeNote(writer, now, mail)
      else if (mail.kind === 'shout') writeShout(writer, mail)
      else {
        writeParcel(writer, tuning, now, mail)
        this.core.routing.sent(link, mail)
      }
      this.payloadBytes += payloadBytesOf(mail)
      budget.defer(writer.length - start)
    }
    return true
  }

  private writeReports(link: ActiveLink): boolean {
    const { agenda } = link
    for (let i = agenda.reports.length - 1; i >= 0; i--) {
      if (agenda.urgencies[i] < RIDES_ALONG) continue
      const report = agenda.reports[i]
      const card = this.cardFor(report)
      if (!this.makeRoom(link, MAX_POSE_BYTES + 16 + (card?.bytes.length ?? 0))) return false
      if (!this.affords(report, agenda.urgencies[i])) continue
      // A card needs its reference to be bound, and a teleport needs its card.
      if (!report.isOpen || !card) this.writeReport(report)
      if (card) {
        writer.u8(code.CARD)
        writer.varint(report.reference)
        writer.sized(card.bytes)
        report.owesCard = false
        if (report.sentPlace !== report.subject.place.version) this.writeReport(report)
      }
      const isDone = !card && !report.owesCard && report.endsAt === NEVER && report.subject !== this.core.self
      if (isDone) agenda.remove(report)
      else agenda.touch(report)
    }
    return true
  }

  private writeSamples(link: ActiveLink): void {
    const { tuning, now, self, budget } = this.core
    const { samples } = link
    link.samples = NONE
    if (
      samples.length === 0 ||
      link.reportUnder(code.OWN_REFERENCE)?.sentPlace !== self.place.version ||
      !budget.affords(DETAIL)
    )
      return
    for (const known of samples) {
      if (!known.isCurrent || !this.makeRoom(link, MAX_SAMPLE_BYTES)) continue
      writer.u8(code.SAMPLE)
      // As the other end will have it when the frame arrives.
      writeSample(writer, tuning, now + (link.clock.roundTripMs >> 1), known, self.place)
    }
  }

  private affords(report: Report, urgency: number): boolean {
    const { self, budget } = this.core
    if (!budget.isLimited) return true
    if (report.subject === self) return urgency === VITAL || budget.affords(PRESENCE)
    return budget.affords(urgency < VITAL ? DETAIL : isGuide(report) ? STRUCTURE : PRESENCE)
  }

  /** The card that was asked for, if it can go now. */
  private cardFor(report: Report): Card | undefined {
    if (!report.owesCard || !this.core.budget.affords(isGuide(report) ? STRUCTURE : CARDS)) return undefined
    return report.subject.currentCard
  }

  private writeReport(report: Report): void {
    const { pose, place, tag } = report.subject
    if (!report.isOpen && report.reference !== code.OWN_REFERENCE) {
      writer.u8(code.BIND)
      writer.varint(report.reference)
      writer.u48(tag)
    } else writer.varint(code.FIRST_POSE + report.reference)
    writePose(writer, this.core.tuning, this.core.now, pose, report.sentPlace === place.version ? undefined : place)
    report.sent.copy(pose)
    report.sentPlace = place.version
    if (this.isReliable) report.reliableAt = pose.time
  }

  /** Sends the frame and starts another if `bytes` would not fit. False when the link takes no more. */
  private makeRoom(link: Link, bytes: number): boolean {
    const reliableLimit = this.core.budget.isLimited ? BUDGETED_FRAME_BYTES : MAX_FRAME_BYTES
    const limit = this.isReliable ? reliableLimit : MAX_UNRELIABLE_FRAME_BYTES
    if (writer.length + bytes > limit && writer.length > STAMP_BYTES) {
      this.send(link)
      this.begin(this.isReliable)
    }
    return !link.isBackedUp && link.meters.workOut.left(this.core.now) > 0
  }

  private begin(isReliable: boolean): void {
    this.isReliable = isReliable
    writer.length = this.payloadBytes = 0
    writer.u16(this.core.now)
  }

  private send(link: Link): void {
    if (writer.length === STAMP_BYTES) return
    const { stats, budget, host } = this.core
    stats.bytesSent += writer.length
    stats.framesSent++
    budget.spend(writer.length)
    link.meters.workOut.charge(this.core.now, workOf(writer.length, this.payloadBytes))
    if (!host.send(link.id, writer.view(), this.isReliable)) link.isBackedUp = true
  }
}
