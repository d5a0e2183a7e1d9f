// The first exchange on a link. The dialler says hello; the other end answers with its own, or refuses.
import { MAX_CARD_BYTES, type Card } from '../card.js'
import type { Core } from '../core.js'
import { checkSite } from '../guards/conduct.js'
import { Offended } from '../guards/offended.js'
import { PROTOCOL_VERSION } from '../limits.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { equalBytes, Malformed, type Reader, type Writer } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import { checkCard } from '../wire/parcel.js'
import { readPose, writePose } from '../wire/pose.js'
import { OWES_ECHO, OWES_HELLO, type ActiveLink, type Link } from './link.js'

/** Two links to one peer that open within this time are dials that crossed. */
const CROSSING_MS = 3000

const pose = new Pose()
const place = new Place()

export function writeHello(core: Core, link: Link, writer: Writer): void {
  const { card, self, now } = core
  // Neither a joiner nor the target of a probe is likely to have heard of this peer.
  const isStranger = link.isOutgoing && !link.peer?.place.isPlaced
  const flags =
    (link.theirCardIsOld || isStranger ? code.HELLO_HAS_CARD : 0) |
    (link.peer?.isCardCurrent ? 0 : code.HELLO_WANTS_CARD) |
    (link.isOutgoing ? 0 : code.HELLO_HAS_ECHO) |
    (link.need << code.HELLO_NEED_SHIFT)
  writer.u8(code.HELLO)
  writer.u8(PROTOCOL_VERSION)
  writer.u8(flags)
  if (flags & code.HELLO_HAS_CARD) writer.sized(card.bytes)
  else {
    writer.u48(card.tag)
    writer.u48(card.fingerprint)
  }
  if (link.isOutgoing && !(flags & code.HELLO_WANTS_CARD)) writer.u16(link.peer?.card?.fingerprint ?? 0)
  if (flags & code.HELLO_HAS_ECHO) writeEcho(link, now, writer)
  writePose(writer, core.tuning, now, self.pose, self.place)
  link.toldNeed = link.need
  link.toldLowSlots = link.toldHighSlots = 0
  link.toldVersion = -1
}

export function writeEcho(link: Link, now: number, writer: Writer): void {
  writer.u16(link.clock.lastStamp)
  writer.varint(Math.min(60_000, now - link.clock.lastArrivedAt))
  link.clock.echoSent(now)
}

/** Returns the link if it is now active. If not, the rest of the frame is not to be read. */
export function readHello(core: Core, link: Link, reader: Reader, delayMs: number): ActiveLink | undefined {
  const { links, roster, now } = core
  if (reader.u8() !== PROTOCOL_VERSION) {
    links.close(link, 'version')
    return undefined
  }
  const flags = reader.u8()
  const card =
    flags & code.HELLO_HAS_CARD ? checkCard(reader.sized(MAX_CARD_BYTES), core.host) : recallCard(core, reader)
  if (!link.isOutgoing) {
    link.theirCardIsOld = (flags & code.HELLO_WANTS_CARD) !== 0 || reader.u16() !== (core.card.fingerprint & 0xffff)
  }
  if (!card) {
    if (link.isOutgoing) links.close(link, 'unneeded')
    else if (link.meters.whos++ > 0) throw new Malformed('a second hello without a card')
    else core.outbox.sendWho(link)
    return undefined
  }
  if (!equalBytes(card.key, link.key)) throw new Offended('forgery', 'a card for another key')
  if (core.shunning.refuses(card)) {
    core.shunning.turnAway(link, card)
    return undefined
  }
  if (flags & code.HELLO_HAS_ECHO) link.clock.echoed(now, reader.u16(), reader.varint())
  readPose(reader, core.tuning, now - delayMs - (link.clock.roundTripMs >> 1), pose, place, undefined)
  checkSite(core.tuning, pose, place)
  link.theirNeed = (flags >> code.HELLO_NEED_SHIFT) & 3

  const peer = settleRivals(core, link, card) ? roster.meet(card.tag, true) : undefined
  if (!peer || peer.link) {
    links.close(link, 'unneeded')
    return undefined
  }
  if (!link.isOutgoing && !core.linking.admit(link, peer)) {
    if (link.theirNeed === code.ESSENTIAL) core.outbox.sendLeads(link, { siteX: pose.x / 100, siteZ: pose.z / 100 })
    links.close(link, 'full')
    return undefined
  }
  roster.takeCard(peer, card, true)
  const active = links.activate(link, peer)
  link.conduct.begin(pose, place)
  core.hearing.hear(peer, pose, place, link)
  link.owed |= link.isOutgoing ? OWES_ECHO : OWES_HELLO
  core.outbox.flushWithin(link, 0)
  core.joining.linked(active)
  return active
}

function recallCard({ roster }: Core, reader: Reader): Card | undefined {
  const tag = reader.u48()
  const fingerprint = reader.u48()
  const card = roster.get(tag)?.card ?? roster.acquaintances.cardOf(tag)
  return card?.fingerprint === fingerprint ? card : undefined
}

/** Closes other links to the same key, unless one of them wins: then it returns false. */
function settleRivals(core: Core, link: Link, card: Card): boolean {
  const { links, roster } = core
  for (const other of links.all.filter(other => other !== link && equalBytes(other.key, link.key))) {
    // Until its hello comes, an incoming link is not yet a rival.
    if (!other.isOutgoing && other.state === 'greeting') continue
    if (other.state === 'active' && other.peer?.tag !== card.tag) {
      links.close(other, 'left')
      continue
    }
    const hasCrossed =
      other.isOutgoing !== link.isOutgoing && other.state !== 'dialling' && core.now - other.since < CROSSING_MS
    // Both ends keep the dial of the lower tag.
    if (hasCrossed && other.isOutgoing === core.self.tag < card.tag) return false
    links.close(other, 'unneeded')
  }
  // The peer that was dialled has restarted since.
  if (link.peer && link.peer.tag !== card.tag) roster.bury(link.peer)
  return true
}
