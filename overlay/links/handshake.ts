// The first exchange on a link. The dialler says hello; the other end answers with its own, or refuses.
import { MAX_PEER_RECORD_BYTES, type PeerRecord } from '../peer-record.js'
import type { Core } from '../core.js'
import { checkSite } from '../guards/movement-check.js'
import { OffenceError } from '../guards/offence-error.js'
import { PROTOCOL_VERSION } from '../limits.js'
import { copySquare, Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { equalBytes, Malformed, type Reader, type Writer } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import { checkPeerRecord } from '../wire/messages.js'
import { readPose, writePose } from '../wire/pose.js'
import { OWES_ECHO, OWES_HELLO, type ActiveLink, type Link } from './link.js'

/** Two links to one peer that open within this time are dials that crossed. */
const CROSSING_MS = 3000

const pose = new Pose()
const place = new Place()

export function writeHello(core: Core, link: Link, writer: Writer): void {
  const { peerRecord, self, now } = core
  // Neither a joiner nor the target of a probe is likely to have heard of this peer.
  const isStranger = link.isOutgoing && !link.peer?.place.isPlaced
  const flags =
    (link.theirPeerRecordIsOld || isStranger ? code.HELLO_HAS_PEER_RECORD : 0) |
    (link.peer?.isPeerRecordCurrent ? 0 : code.HELLO_WANTS_PEER_RECORD) |
    (link.isOutgoing ? 0 : code.HELLO_HAS_ECHO) |
    (link.need << code.HELLO_NEED_SHIFT)
  writer.u8(code.HELLO)
  writer.u8(PROTOCOL_VERSION)
  writer.u8(flags)
  if (flags & code.HELLO_HAS_PEER_RECORD) writer.sized(peerRecord.bytes)
  else {
    writer.u48(peerRecord.incarnation)
    writer.u48(peerRecord.fingerprint)
  }
  if (link.isOutgoing && !(flags & code.HELLO_WANTS_PEER_RECORD)) writer.u16(link.peer?.peerRecord?.fingerprint ?? 0)
  if (flags & code.HELLO_HAS_ECHO) writeEcho(link, now, writer)
  writePose(writer, core.tuning, now, self.pose, self.place)
  core.uplink.sentHello()
  copySquare(link.toldSquare, self.place)
  link.reportUnder(code.OWN_REFERENCE)?.markSent(true)
  link.toldNeed = link.need
  link.toldLowSlots = link.toldHighSlots = 0
  link.toldVersion = -1
}

export function writeEcho(link: Link, now: number, writer: Writer): void {
  writer.u16(link.clock.lastStamp)
  writer.varint(Math.min(60_000, now - link.clock.lastArrivedAt))
  link.clock.echoSent(now)
}

export function readEcho({ now, uplink }: Core, link: Link, reader: Reader): void {
  link.clock.echoed(now, reader.u16(), reader.varint())
  uplink.echoed(link)
}

/** Returns the link if it is now active. If not, the rest of the frame is not to be read. */
export function readHello(core: Core, link: Link, reader: Reader, delayMs: number): ActiveLink | undefined {
  const { links, peerTable, now } = core
  if (reader.u8() !== PROTOCOL_VERSION) {
    links.close(link, 'version')
    return undefined
  }
  const flags = reader.u8()
  const peerRecord =
    flags & code.HELLO_HAS_PEER_RECORD
      ? checkPeerRecord(reader.sized(MAX_PEER_RECORD_BYTES), core.host)
      : recallPeerRecord(core, reader)
  if (!link.isOutgoing) {
    link.theirPeerRecordIsOld =
      (flags & code.HELLO_WANTS_PEER_RECORD) !== 0 || reader.u16() !== (core.peerRecord.fingerprint & 0xffff)
  }
  if (!peerRecord) {
    if (link.isOutgoing) links.close(link, 'unneeded')
    else if (link.limits.whos++ > 0) throw new Malformed('a second hello without a peer record')
    else core.outbox.sendWho(link)
    return undefined
  }
  if (!equalBytes(peerRecord.key, link.key)) throw new OffenceError('forgery', 'a peer record for another key')
  if (core.quarantine.refuses(peerRecord)) {
    core.quarantine.turnAway(link, peerRecord)
    return undefined
  }
  if (flags & code.HELLO_HAS_ECHO) readEcho(core, link, reader)
  readPose(reader, core.tuning, link.clock.sentAt(now, delayMs), pose, place, undefined)
  checkSite(core.tuning, pose, place)
  link.theirNeed = (flags >> code.HELLO_NEED_SHIFT) & 3

  const peer = closeDuplicates(core, link, peerRecord) ? peerTable.getOrAdd(peerRecord.incarnation, true) : undefined
  if (!peer || peer.link) {
    links.close(link, 'unneeded')
    return undefined
  }
  if (!link.isOutgoing && !core.selector.admit(link, peer)) {
    if (link.theirNeed === code.ESSENTIAL) core.outbox.sendReferrals(link, { siteX: pose.x / 100, siteZ: pose.z / 100 })
    links.close(link, 'full')
    return undefined
  }
  peerTable.takePeerRecord(peer, peerRecord, true)
  const active = links.activate(link, peer)
  link.movement.begin(pose, place)
  copySquare(link.theirSquare, place)
  // With no round trip measured yet, this pose is dated worse than one that is held. The dialler's next frame has another.
  if (link.isOutgoing || !peer.isCurrent || !peer.place.isPlaced || !place.isPlaced)
    core.updateFilter.receive(peer, pose, place, link)
  link.owed |= link.isOutgoing ? OWES_ECHO : OWES_HELLO
  core.outbox.flushWithin(link, 0)
  core.propsSubscriber.consider(peer)
  core.join.linked(active)
  return active
}

function recallPeerRecord({ peerTable }: Core, reader: Reader): PeerRecord | undefined {
  const incarnation = reader.u48()
  const fingerprint = reader.u48()
  const peerRecord = peerTable.get(incarnation)?.peerRecord ?? peerTable.cache.peerRecordOf(incarnation)
  return peerRecord?.fingerprint === fingerprint ? peerRecord : undefined
}

/** Closes other links to the same key, unless one of them wins: then it returns false. */
function closeDuplicates(core: Core, link: Link, peerRecord: PeerRecord): boolean {
  const { links, peerTable } = core
  for (const other of links.all.filter(other => other !== link && equalBytes(other.key, link.key))) {
    // An incoming link does not count as a duplicate until its hello arrives.
    if (!other.isOutgoing && other.state === 'handshake') continue
    if (other.state === 'active' && other.peer?.incarnation !== peerRecord.incarnation) {
      links.close(other, 'left')
      continue
    }
    const hasCrossed =
      other.isOutgoing !== link.isOutgoing && other.state !== 'dialling' && core.now - other.since < CROSSING_MS
    // Both ends keep the dial of the lower incarnation id.
    if (hasCrossed && other.isOutgoing === core.self.incarnation < peerRecord.incarnation) return false
    links.close(other, 'unneeded')
  }
  // The peer that was dialled has restarted since.
  if (link.peer && link.peer.incarnation !== peerRecord.incarnation) peerTable.markGone(link.peer)
  return true
}
