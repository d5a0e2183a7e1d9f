// Reads frames. Whatever is wrong in one costs its sender the link, and nothing else.
import { MAX_PEER_RECORD_BYTES } from '../peer-record.js'
import type { Core } from '../core.js'
import { Bucket } from '../guards/token-bucket.js'
import { OffenceError, RulesDiffer } from '../guards/offence-error.js'
import { PEER_RECORDS, MAX_REFERRALS_PER_LINK, workOf } from '../guards/rates.js'
import { MAX_FRAME_BYTES, MAX_PAYLOAD_BYTES, MAX_REPORTS } from '../limits.js'
import { reaching } from '../lists.js'
import { copySquare, Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { MAX_SHORT_ID, NO_SHORT_ID } from '../peers/known.js'
import { patienceOfPeerRecord } from '../reports/patience.js'
import { relayAsked } from '../reports/zones.js'
import { NEVER } from '../tuning.js'
import { equalBytes, Malformed, Reader } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import {
  checkPeerRecord,
  MAX_HELD_MS,
  payloadBytesOf,
  readReferral,
  readRouted,
  readBroadcast
} from '../wire/messages.js'
import { readLinkList } from '../wire/link-list.js'
import { readPose } from '../wire/pose.js'
import { MAX_SAMPLES, readSample } from '../wire/sample.js'
import { considerPeerRecord } from '../peers/fetch-peer-record.js'
import { readEcho, readHello } from './handshake.js'
import { OWES_ACK, OWES_ECHO, type ActiveLink, type Link } from './link.js'

/** The least that TCP waits. */
const RETRANSMIT_MS = 200

const reader = new Reader()
const pose = new Pose()
const place = new Place()
/** In the frame being read. */
let payloadBytes = 0

export function receive(core: Core, link: Link, frame: Uint8Array): void {
  core.stats.bytesReceived += frame.length
  core.stats.framesReceived++
  try {
    if (frame.length > MAX_FRAME_BYTES) throw new Malformed('a frame that is too long')
    reader.reset(frame)
    payloadBytes = 0
    const delayMs = link.clock.arrive(core.now, reader.u16())
    if (delayMs >= RETRANSMIT_MS) core.stats.framesLate++
    if (isActive(link)) readMessages(core, link, delayMs)
    else readHandshake(core, link, delayMs)
    if (!link.workIn.take(core.now, workOf(frame.length, payloadBytes))) throw new OffenceError('flood', 'too much')
  } catch (error) {
    if (!(error instanceof Malformed)) throw error
    if (error instanceof RulesDiffer) return core.links.close(link, 'unneeded')
    core.quarantine.blame(link.key, error instanceof OffenceError ? error.offence : 'garbage')
  }
}

function isActive(link: Link): link is ActiveLink {
  return link.state === 'active'
}

function readHandshake(core: Core, link: Link, delayMs: number): void {
  if (link.isOutgoing) core.uplink.confirm(link.since)
  while (!reader.isDone) {
    const kind = reader.varint()
    if (kind === code.HELLO) {
      const active = readHello(core, link, reader, delayMs)
      return active && readMessages(core, active, delayMs, true)
    }
    if (kind === code.BYE) return readBye(core, link)
    if (kind === code.REFERRAL) followReferral(core, link, core.now)
    else if (kind === code.WHO && link.isOutgoing && !link.theirPeerRecordIsOld) {
      link.theirPeerRecordIsOld = true
      core.outbox.sendHello(link)
    }
    // An unreliable frame can overtake the hello that it follows.
    else if (link.isOutgoing && (kind >= code.FIRST_POSE || kind === code.ECHO)) return
    else throw new Malformed('no hello')
  }
}

function readMessages(core: Core, link: ActiveLink, delayMs: number, isHello = false): void {
  let sentAt = link.clock.sentAt(core.now, delayMs)
  if (sentAt > link.heardAt) link.heardAt = sentAt
  if (link.isPinged && delayMs < core.tuning.suspectAfterMs) {
    link.isPinged = link.isSuspect = false
    core.links.relist(link)
    core.linkLists.outdateCells(link.peer)
  }
  while (!reader.isDone && isActive(link)) {
    const kind = reader.varint(code.FIRST_POSE + code.MAX_REFERENCE)
    if (kind >= code.FIRST_POSE) readReport(core, link, kind - code.FIRST_POSE, sentAt, false)
    else readControl(core, link, kind, sentAt)
    // A link's first echo comes with its first reports, which an assumed round trip would date wrongly.
    if (kind === code.ECHO) sentAt = link.clock.sentAt(core.now, delayMs)
  }
  // A joiner takes the reply to this frame as final on who is nearer, so the reply must hold its hints.
  if (isActive(link) && (isHello || !link.peer.place.isPlaced)) core.reportTable.reviewLink(link)
}

function readControl(core: Core, link: ActiveLink, kind: number, sentAt: number): void {
  switch (kind) {
    case code.BYE:
      return readBye(core, link)
    case code.PING:
      link.missedAt = core.now
      link.owed |= OWES_ECHO
      return core.outbox.flushWithin(link, 0)
    case code.ECHO:
      return readEcho(core, link, reader)
    case code.NEED:
      link.theirNeed = reader.varint(code.EVICTED)
      return core.links.relist(link)
    case code.LINKS:
      return readLinks(core, link)
    case code.BIND:
      return readBind(core, link, sentAt)
    case code.UNBIND:
    case code.GONE:
      return readUnbind(core, link, kind === code.GONE)
    case code.ASK_PEER_RECORD:
      return readAskPeerRecord(core, link)
    case code.PEER_RECORD:
      return readPeerRecord(core, link)
    case code.REFERRAL:
      return followReferral(core, link, sentAt)
    case code.BROADCAST: {
      const broadcast = readBroadcast(reader)
      payloadBytes += broadcast.payload.length
      return core.broadcaster.receive(broadcast, link)
    }
    case code.ROUTED: {
      const routed = readRouted(reader, core.tuning, sentAt)
      payloadBytes += payloadBytesOf(routed)
      link.routedReceived = (link.routedReceived + 1) & 0xffff
      link.owed |= OWES_ACK
      core.outbox.flushWithin(link, 1)
      return core.router.receive(routed, link)
    }
    case code.REPEAT:
      return link.reportUnder(reader.varint(code.MAX_REFERENCE))?.repeat()
    case code.ASK_SAMPLES:
      return core.spotChecks.draw(link, reader.varint(MAX_SAMPLES))
    case code.ASK_ABOUT:
      return core.spotChecks.answer(link, reader.varint(MAX_SHORT_ID))
    case code.DISPUTE: {
      const shortId = reader.varint(MAX_SHORT_ID)
      if (link.isTrusted) core.crossChecks.open(shortId, core.peerTable.byShortId(shortId), link)
      return
    }
    case code.SAMPLE:
      return core.spotChecks.receive(link, readSample(reader, core.tuning, link.theirSquare))
    case code.ACK:
      return core.router.acknowledged(link, reader.u16())
    case code.LINK_MESSAGE:
      return readLinkMessage(core, link, sentAt)
    case code.RELAYING:
      return relayAsked(core, link, reader.varint(code.MAX_REFERENCE))
    case code.EXTENSION:
      return core.propsSubscriber.read(link, reader.sized(MAX_FRAME_BYTES))
    default:
      throw new Malformed('an unknown message')
  }
}

function readBye(core: Core, link: Link): void {
  core.links.drop(link, code.CLOSE_REASONS[reader.varint(code.CLOSE_REASONS.length - 1)])
}

function readLinkMessage(core: Core, { peer }: ActiveLink, sentAt: number): void {
  const ageMs = core.now - sentAt + reader.varint(MAX_HELD_MS)
  const payload = reader.sized(MAX_PAYLOAD_BYTES)
  payloadBytes += payload.length
  const { incarnation: from, peerRecord, siteX, siteZ } = peer
  core.host.deliver({ scope: 'peer', from, peerRecord, origin: [siteX, siteZ], payload, hops: 1, ageMs })
}

function readLinks(core: Core, link: ActiveLink): void {
  link.isCellStale = true
  readLinkList(reader, (slot, shortId) => {
    if (shortId === NO_SHORT_ID) link.shrankAt = core.now
    const known = core.linkLists.set(link, slot, shortId)
    if (known) core.sybilQuota.confirm(known, link)
  })
}

function readBind(core: Core, link: ActiveLink, sentAt: number): void {
  const reference = readOthersReference()
  if (link.bindings[reference]) throw new Malformed('a reference that is in use')
  if (link.boundCount >= MAX_REPORTS) throw new OffenceError('phantom', 'too many peers')
  const incarnation = reader.u48()
  const isStranger = !core.peerTable.get(incarnation)
  const known = core.peerTable.getOrAdd(incarnation)
  if (known?.sources.includes(link)) throw new Malformed('a peer bound twice')
  link.bindings = reaching(link.bindings, reference, undefined)
  link.bindings[reference] = known
  if (known) {
    if (known.goneAccordingTo === link.id) core.peerTable.retractGone(known, link)
    core.peerTable.addSource(known, link)
    core.sybilQuota.bound(known, link, isStranger)
  }
  readReport(core, link, reference, sentAt, true)
}

function readUnbind(core: Core, link: ActiveLink, hasLeft: boolean): void {
  const reference = readOthersReference()
  const known = link.bindings[reference]
  if (!known) return
  link.bindings[reference] = undefined
  core.peerTable.removeSource(known, link, true)
  // `GONE` is hearsay, and is ignored while a trusted source still reports the peer.
  const isServed = known.listedLink !== undefined || known.sources.some(source => source.isTrusted)
  if (hasLeft && isServed) core.reputation.strike(link)
  if (isServed) return
  if (hasLeft && !link.isDistrusted) core.peerTable.markGone(known, link)
  // Another link should have taken over by now.
  else if (core.now - known.pose.time < core.tuning.pingAfterMs && core.spotChecks.isInSight(known))
    core.crossChecks.open(known.shortId, known)
}

function readOthersReference(): number {
  const reference = reader.varint(code.MAX_REFERENCE)
  if (reference === code.OWN_REFERENCE) throw new Malformed("the sender's own reference")
  return reference
}

/** Verifying a signature is expensive, so only a peer record that could be of use is checked, at a limited rate. */
function readPeerRecord(core: Core, link: ActiveLink): void {
  const known = link.bindings[reader.varint(code.MAX_REFERENCE)]
  const bytes = reader.sized(MAX_PEER_RECORD_BYTES)
  if (!known || known.isWithheld || (known.peerRecord && equalBytes(known.peerRecord.bytes, bytes))) return
  if (!(link.peerRecordChecks ??= new Bucket(PEER_RECORDS)).take(core.now)) return
  const peerRecord = checkPeerRecord(bytes, core.host)
  if (peerRecord.incarnation !== known.incarnation)
    throw new OffenceError('forgery', 'a peer record for another incarnation')
  core.peerTable.takePeerRecord(known, peerRecord, known === link.peer)
  core.propsSubscriber.consider(known)
}

function followReferral(core: Core, link: Link, sentAt: number): void {
  if (++link.limits.referrals > MAX_REFERRALS_PER_LINK) throw new OffenceError('flood', 'too many referrals')
  const referral = readReferral(reader, core.tuning, sentAt)
  core.peerTable.follow({ ...referral, peerRecord: checkPeerRecord(referral.peerRecord, core.host) })
}

function readAskPeerRecord(core: Core, link: ActiveLink): void {
  const reference = reader.varint(code.MAX_REFERENCE)
  const report = link.reportUnder(reference)
  if (!report) return
  const patienceMs = patienceOfPeerRecord(core, link.peer, report.subject, link)
  report.owesPeerRecord = true
  report.peerRecordDueAt = link.hints.includes(report.subject) ? NEVER : core.now + patienceMs
  report.touch()
  if (!report.subject.isPeerRecordCurrent) considerPeerRecord(core, report.subject)
  else if (report.peerRecordDueAt <= core.now) core.outbox.flushWithin(link, 0)
}

function readReport(core: Core, link: ActiveLink, reference: number, sentAt: number, isFirst: boolean): void {
  // An unreliable pose can arrive before its `BIND` or after its `UNBIND`; it is then skipped.
  const known = reference < link.bindings.length ? link.bindings[reference] : undefined
  const anchor = isFirst ? undefined : (known ?? core.self).place
  const hasPlace = readPose(reader, core.tuning, sentAt, pose, place, anchor, link.theirSquare)
  if (!known) return
  if (hasPlace && known === link.peer) {
    link.movement.check(core.now, core.tuning, pose, place)
    copySquare(link.theirSquare, place)
  }
  core.updateFilter.receive(known, pose, hasPlace ? place : undefined, link, sentAt >= link.heardAt)
  considerPeerRecord(core, known, link)
  core.propsSubscriber.consider(known)
}
