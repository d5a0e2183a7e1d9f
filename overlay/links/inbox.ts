// Reads frames. Whatever is wrong in one costs its sender the link, and nothing else.
import type { Core } from '../core.js'
import { Offended } from '../guards/offended.js'
import { MAX_FRAME_BYTES, MAX_LINKS, MAX_PAYLOAD_BYTES } from '../limits.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import { NO_STUB } from '../peers/known.js'
import { relayAsked } from '../reports/zones.js'
import { SUSPECT_AFTER_MS } from '../tuning.js'
import { Malformed, Reader } from '../wire/bytes.js'
import * as code from '../wire/codes.js'
import { MAX_HELD_MS, readCard, readLead, readParcel, readShout } from '../wire/parcel.js'
import { readPose } from '../wire/pose.js'
import { considerCard } from './asking.js'
import { readHello } from './greeting.js'
import { OWES_ACK, OWES_ECHO, type ActiveLink, type Link } from './link.js'

const reader = new Reader()
const pose = new Pose()
const place = new Place()

export function receive(core: Core, link: Link, frame: Uint8Array): void {
  core.stats.bytesReceived += frame.length
  core.stats.framesReceived++
  try {
    if (frame.length > MAX_FRAME_BYTES) throw new Malformed('a frame that is too long')
    reader.reset(frame)
    const delayMs = link.clock.arrive(core.now, reader.u16())
    if (isActive(link)) readMessages(core, link, delayMs)
    else readGreeting(core, link, delayMs)
  } catch (error) {
    if (!(error instanceof Malformed)) throw error
    core.shunning.blame(link, error instanceof Offended ? error.offence : 'garbage')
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
      if (!active) return
      readMessages(core, active, delayMs)
      if (isActive(active)) core.duties.reviewLink(active)
      return
    }
    if (kind === code.BYE) return readBye(core, link)
    if (kind === code.LEAD) core.roster.follow(readLead(reader, core.tuning, core.now, core.host))
    else if (kind === code.WHO && link.isOutgoing && !link.theirCardIsOld) {
      link.theirCardIsOld = true
      core.outbox.sendHello(link)
    }
    // An unreliable frame can overtake the hello that it follows.
    else if (link.isOutgoing && (kind >= code.FIRST_POSE || kind === code.ECHO)) return
    else throw new Malformed('no hello')
  }
}

function readMessages(core: Core, link: ActiveLink, delayMs: number): void {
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
  if (isActive(link) && !link.peer.place.isPlaced) core.duties.reviewLink(link)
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
    case code.ASK_CARD:
      return readAskCard(core, link)
    case code.CARD: {
      const known = link.heard[reader.varint(code.MAX_REFERENCE)]
      const card = readCard(reader, core.host)
      if (known && card.tag !== known.tag) throw new Offended('forgery', 'a card for another tag')
      return known && core.roster.takeCard(known, card, known === link.peer)
    }
    case code.LEAD:
      core.roster.follow(readLead(reader, core.tuning, sentAt, core.host))
      return
    case code.SHOUT:
      return core.shouting.receive(readShout(reader), link)
    case code.PARCEL:
      link.parcelsReceived = (link.parcelsReceived + 1) & 0xffff
      link.owed |= OWES_ACK
      core.outbox.flushWithin(link, 1)
      return core.routing.receive(readParcel(reader, core.tuning, sentAt, core.host), link)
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
  const { tag: from, card, siteX, siteZ } = peer
  core.host.deliver({ scope: 'peer', from, card, origin: [siteX, siteZ], payload, hops: 1, ageMs })
}

function readLinks(core: Core, link: ActiveLink): void {
  link.isCellStale = true
  let entry
  do {
    entry = reader.u8()
    const slot = entry & code.SLOT_MASK
    if (slot >= MAX_LINKS) throw new Malformed('a slot beyond the cap')
    const stub = entry & code.SLOT_IS_TAKEN ? reader.u24() : NO_STUB
    link.setNeighbour(slot, stub, core.roster.byStub(stub))
  } while (entry & code.SLOT_HAS_NEXT)
}

function readBind(core: Core, link: ActiveLink, sentAt: number): void {
  const reference = readOthersReference()
  if (link.heard[reference]) throw new Malformed('a reference that is in use')
  const known = core.roster.meet(reader.u48())
  if (known?.sources.includes(link)) throw new Malformed('a peer bound twice')
  while (link.heard.length <= reference) link.heard.push(undefined)
  link.heard[reference] = known
  if (known) core.roster.addSource(known, link)
  readReport(core, link, reference, sentAt, true)
}

function readUnbind(core: Core, link: ActiveLink, hasLeft: boolean): void {
  const reference = readOthersReference()
  const known = link.heard[reference]
  if (!known) return
  link.heard[reference] = undefined
  core.roster.removeSource(known, link, true)
  if (hasLeft && !known.listedLink) core.roster.bury(known)
}

function readOthersReference(): number {
  const reference = reader.varint(code.MAX_REFERENCE)
  if (reference === code.OWN_REFERENCE) throw new Malformed("the sender's own reference")
  return reference
}

function readAskCard(core: Core, link: ActiveLink): void {
  const reference = reader.varint(code.MAX_REFERENCE)
  const report = link.reportUnder(reference)
  if (!report) return
  report.owesCard = true
  report.touch()
  if (report.subject.currentCard) core.outbox.flushWithin(link, 0)
  else considerCard(core, report.subject)
}

function readReport(core: Core, link: ActiveLink, reference: number, sentAt: number, isFirst: boolean): void {
  // A pose can overtake its binding, or trail its end; then it is read past.
  const known = reference < link.heard.length ? link.heard[reference] : undefined
  const anchor = isFirst ? undefined : (known ?? core.self).place
  const hasPlace = readPose(reader, core.tuning, sentAt, pose, place, anchor)
  if (!known) return
  core.roster.hear(known, pose, hasPlace ? place : undefined, link)
  considerCard(core, known, link)
}
