// Reads frames. Whatever is wrong in one costs its sender the link, and nothing else.
import { MAX_PEER_RECORD_BYTES } from '../peer-record.js'
import type { Core } from '../core.js'
import { Bucket } from '../guards/bucket.js'
import { Offended } from '../guards/offended.js'
import { PEER_RECORDS, MAX_LEADS_PER_LINK, workOf } from '../guards/rates.js'
import { MAX_FRAME_BYTES, MAX_LINKS, MAX_PAYLOAD_BYTES, MAX_REPORTS } from '../limits.js'
import { reaching } from '../lists.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { MAX_SHORT_ID, NO_SHORT_ID } from '../peers/known.js'
import { relayAsked } from '../reports/zones.js'
import { PING_AFTER_MS, SUSPECT_AFTER_MS } from '../tuning.js'
import { equalBytes, Malformed, Reader } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import { checkPeerRecord, MAX_HELD_MS, payloadBytesOf, readLead, readParcel, readShout } from '../wire/parcel.js'
import { readPose } from '../wire/pose.js'
import { MAX_SAMPLES, readSample } from '../wire/sample.js'
import { considerPeerRecord } from './asking.js'
import { readHello } from './greeting.js'
import { OWES_ACK, OWES_ECHO, type ActiveLink, type Link } from './link.js'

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
    if (isActive(link)) readMessages(core, link, delayMs)
    else readGreeting(core, link, delayMs)
    if (!link.workIn.take(core.now, workOf(frame.length, payloadBytes))) throw new Offended('flood', 'too much')
  } catch (error) {
    if (!(error instanceof Malformed)) throw error
    core.shunning.blame(link.key, error instanceof Offended ? error.offence : 'garbage')
  }
}

function isActive(link: Link): link is ActiveLink {
  return link.state === 'active'
}

function readGreeting(core: Core, link: Link, delayMs: number): void {
  while (!reader.isDone) {
    const kind = reader.varint()
    if (kind === code.HELLO) {
      const active = readHello(core, link, reader, delayMs)
      return active && readMessages(core, active, delayMs, true)
    }
    if (kind === code.BYE) return readBye(core, link)
    if (kind === code.LEAD) followLead(core, link, core.now)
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
  const sentAt = core.now - delayMs - (link.clock.roundTripMs >> 1)
  if (sentAt > link.heardAt) link.heardAt = sentAt
  if (link.isPinged && delayMs < SUSPECT_AFTER_MS) {
    link.isPinged = link.isSuspect = false
    core.links.relist(link)
  }
  while (!reader.isDone && isActive(link)) {
    const kind = reader.varint(code.FIRST_POSE + code.MAX_REFERENCE)
    if (kind >= code.FIRST_POSE) readReport(core, link, kind - code.FIRST_POSE, sentAt, false)
    else readControl(core, link, kind, sentAt)
  }
  // A joiner takes the answer to this frame as the last word on who is nearer, so its guides must be in it.
  if (isActive(link) && (isHello || !link.peer.place.isPlaced)) core.duties.reviewLink(link)
}

function readControl(core: Core, link: ActiveLink, kind: number, sentAt: number): void {
  switch (kind) {
    case code.BYE:
      return readBye(core, link)
    case code.PING:
      link.owed |= OWES_ECHO
      return core.outbox.flushWithin(link, 0)
    case code.ECHO:
      return link.clock.echoed(core.now, reader.u16(), reader.varint())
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
    case code.LEAD:
      return followLead(core, link, sentAt)
    case code.SHOUT: {
      const shout = readShout(reader)
      payloadBytes += shout.payload.length
      return core.shouting.receive(shout, link)
    }
    case code.PARCEL: {
      const parcel = readParcel(reader, core.tuning, sentAt)
      payloadBytes += payloadBytesOf(parcel)
      link.parcelsReceived = (link.parcelsReceived + 1) & 0xffff
      link.owed |= OWES_ACK
      core.outbox.flushWithin(link, 1)
      return core.routing.receive(parcel, link)
    }
    case code.REPEAT:
      return link.reportUnder(reader.varint(code.MAX_REFERENCE))?.repeat()
    case code.ASK_SAMPLES:
      return core.sampling.draw(link, reader.varint(MAX_SAMPLES))
    case code.ASK_ABOUT:
      return core.sampling.answer(link, reader.varint(MAX_SHORT_ID))
    case code.DISPUTE: {
      const shortId = reader.varint(MAX_SHORT_ID)
      if (link.isTrusted) core.inquiries.open(shortId, core.roster.byShortId(shortId), link)
      return
    }
    case code.SAMPLE:
      return core.sampling.receive(link, readSample(reader, core.tuning, link.peer.place))
    case code.ACK:
      return core.routing.acknowledged(link, reader.u16())
    case code.NOTE:
      return readNote(core, link, sentAt)
    case code.RELAYING:
      return relayAsked(core, link, reader.varint(code.MAX_REFERENCE))
    case code.EXTENSION:
      reader.sized(MAX_FRAME_BYTES)
      return
    default:
      throw new Malformed('an unknown message')
  }
}

function readBye(core: Core, link: Link): void {
  core.links.drop(link, code.CLOSE_REASONS[reader.varint(code.CLOSE_REASONS.length - 1)])
}

function readNote(core: Core, { peer }: ActiveLink, sentAt: number): void {
  const ageMs = core.now - sentAt + reader.varint(MAX_HELD_MS)
  const payload = reader.sized(MAX_PAYLOAD_BYTES)
  payloadBytes += payload.length
  const { incarnation: from, peerRecord, siteX, siteZ } = peer
  core.host.deliver({ scope: 'peer', from, peerRecord, origin: [siteX, siteZ], payload, hops: 1, ageMs })
}

function readLinks(core: Core, link: ActiveLink): void {
  link.isCellStale = true
  let entry
  do {
    entry = reader.u8()
    const slot = entry & code.SLOT_MASK
    if (slot >= MAX_LINKS) throw new Malformed('a slot beyond the cap')
    const shortId = entry & code.SLOT_IS_TAKEN ? reader.u24() : NO_SHORT_ID
    const known = core.listings.set(link, slot, shortId)
    if (known) core.introductions.confirm(known, link)
  } while (entry & code.SLOT_HAS_NEXT)
}

function readBind(core: Core, link: ActiveLink, sentAt: number): void {
  const reference = readOthersReference()
  if (link.heard[reference]) throw new Malformed('a reference that is in use')
  if (link.heardCount >= MAX_REPORTS) throw new Offended('phantom', 'too many peers')
  const incarnation = reader.u48()
  const isStranger = !core.roster.get(incarnation)
  const known = core.roster.meet(incarnation)
  if (known?.sources.includes(link)) throw new Malformed('a peer bound twice')
  link.heard = reaching(link.heard, reference, undefined)
  link.heard[reference] = known
  if (known) {
    if (known.buriedBy === link.id) core.roster.revive(known, link)
    core.roster.addSource(known, link)
    core.introductions.bound(known, link, isStranger)
  }
  readReport(core, link, reference, sentAt, true)
}

function readUnbind(core: Core, link: ActiveLink, hasLeft: boolean): void {
  const reference = readOthersReference()
  const known = link.heard[reference]
  if (!known) return
  link.heard[reference] = undefined
  core.roster.removeSource(known, link, true)
  // A goodbye is hearsay too, and yields to whoever still has news.
  const isServed = known.listedLink !== undefined || known.sources.some(source => source.isTrusted)
  if (hasLeft && isServed) core.doubts.slipped(link)
  if (isServed) return
  if (hasLeft && !link.isDoubted) core.roster.bury(known, link)
  // Another link should have taken over by now.
  else if (core.now - known.pose.time < PING_AFTER_MS && core.sampling.isInSight(known))
    core.inquiries.open(known.shortId, known)
}

function readOthersReference(): number {
  const reference = reader.varint(code.MAX_REFERENCE)
  if (reference === code.OWN_REFERENCE) throw new Malformed("the sender's own reference")
  return reference
}

/** A signature is dear, so only a peer record that could be of use is checked, and only so many. */
function readPeerRecord(core: Core, link: ActiveLink): void {
  const known = link.heard[reader.varint(code.MAX_REFERENCE)]
  const bytes = reader.sized(MAX_PEER_RECORD_BYTES)
  if (!known || known.isWithheld || (known.peerRecord && equalBytes(known.peerRecord.bytes, bytes))) return
  if (!(link.meters.peerRecords ??= new Bucket(PEER_RECORDS)).take(core.now)) return
  const peerRecord = checkPeerRecord(bytes, core.host)
  if (peerRecord.incarnation !== known.incarnation) throw new Offended('forgery', 'a card for another tag')
  core.roster.takePeerRecord(known, peerRecord, known === link.peer)
}

function followLead(core: Core, link: Link, sentAt: number): void {
  if (++link.meters.leads > MAX_LEADS_PER_LINK) throw new Offended('flood', 'too many leads')
  const lead = readLead(reader, core.tuning, sentAt)
  core.roster.follow({ ...lead, peerRecord: checkPeerRecord(lead.peerRecord, core.host) })
}

function readAskPeerRecord(core: Core, link: ActiveLink): void {
  const reference = reader.varint(code.MAX_REFERENCE)
  const report = link.reportUnder(reference)
  if (!report) return
  report.owesPeerRecord = true
  report.touch()
  if (report.subject.isPeerRecordCurrent) core.outbox.flushWithin(link, 0)
  else considerPeerRecord(core, report.subject)
}

function readReport(core: Core, link: ActiveLink, reference: number, sentAt: number, isFirst: boolean): void {
  // A pose can overtake its binding, or trail its end; then it is read past.
  const known = reference < link.heard.length ? link.heard[reference] : undefined
  const anchor = isFirst ? undefined : (known ?? core.self).place
  const hasPlace = readPose(reader, core.tuning, sentAt, pose, place, anchor)
  if (!known) return
  if (hasPlace && known === link.peer) link.conduct.check(core.now, core.tuning, pose, place)
  core.hearing.hear(known, pose, hasPlace ? place : undefined, link, sentAt >= link.heardAt)
  considerPeerRecord(core, known, link)
}
