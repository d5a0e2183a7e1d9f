// The codecs of referrals, area broadcasts, routed messages and link messages.
import { MAX_PEER_RECORD_BYTES, type PeerRecord } from '../peer-record.js'
import { OffenceError } from '../guards/offence-error.js'
import { MAX_COORDINATE, MAX_PAYLOAD_BYTES } from '../limits.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import type { Tuning } from '../tuning.js'
import type { OverlayHost } from '../types.js'
import type { Reader, Writer } from './bytes.js'
import { BROADCAST, LINK_MESSAGE, ROUTED } from './codes.js'
import { MAX_POSE_BYTES, readPose, writePose } from './pose.js'

/** A walk across a million peers takes about a thousand. */
export const MAX_HOPS = 2000
export const SHORT_HOPS = 14
export const MAX_HELD_MS = 16_383

/** All that it takes to dial a peer and to add it to the peer table. Unlike a report, it is sent only once. */
export interface Referral {
  peerRecord: PeerRecord
  pose: Pose
  place: Place
}

/** For everyone in range of its sender. */
export interface Broadcast {
  kind: 'broadcast'
  from: number
  serial: number
  hops: number
  payload: Uint8Array
}

/** For one peer, or for whoever is nearest to a point. */
export interface RoutedMessage {
  kind: 'routed'
  from: number
  serial: number
  hops: number
  /** It is dropped after `SHORT_HOPS`. */
  isShort: boolean
  originX: number
  originZ: number
  /** A peer's incarnation id, with its last known site as the target; undefined when the target is a point. */
  to: number | undefined
  targetX: number
  targetZ: number
  content: Uint8Array | Referral
  /** How often this peer has sent it another way. It is not on the wire. */
  detours?: number
}

/** As read, before the signature of its peer record is checked. The peer record is a view into the frame. */
type UncheckedReferral = Omit<Referral, 'peerRecord'> & { peerRecord: Uint8Array }
export type UncheckedRouted = Omit<RoutedMessage, 'content'> & { content: Uint8Array | UncheckedReferral }

/** For the other end of one link. */
interface LinkMessage {
  kind: 'link'
  queuedAt: number
  payload: Uint8Array
}

export type Message = Broadcast | RoutedMessage | LinkMessage

const TO_PEER = 1
const HOLDS_REFERRAL = 2
const IS_SHORT = 4

export function sizeOf(message: Message): number {
  const content = message.kind === 'routed' ? message.content : message.payload
  return 48 + (content instanceof Uint8Array ? content.length : content.peerRecord.bytes.length + MAX_POSE_BYTES)
}

/** The bytes that the overlay only copies. */
export function payloadBytesOf(message: Message | UncheckedRouted): number {
  const content = message.kind === 'routed' ? message.content : message.payload
  return content instanceof Uint8Array ? content.length : 0
}

export function writeReferral(writer: Writer, tuning: Tuning, now: number, referral: Referral): void {
  writer.sized(referral.peerRecord.bytes)
  writePose(writer, tuning, now, referral.pose, referral.place)
}

export function readReferral(reader: Reader, tuning: Tuning, sentAt: number): UncheckedReferral {
  const referral = { peerRecord: reader.sized(MAX_PEER_RECORD_BYTES), pose: new Pose(), place: new Place() }
  readPose(reader, tuning, sentAt, referral.pose, referral.place, undefined)
  return referral
}

/** Honest peers verify a peer record before they pass it on, so a bad one is the sender's own offence. */
export function checkPeerRecord(bytes: Uint8Array, host: OverlayHost): PeerRecord {
  const peerRecord = host.readPeerRecord(bytes)
  if (!peerRecord) throw new OffenceError('forgery', 'a peer record that does not verify')
  return peerRecord
}

/** With its code in front. */
export function writeMessage(writer: Writer, tuning: Tuning, now: number, message: Message): void {
  if (message.kind === 'routed') return writeRouted(writer, tuning, now, message)
  if (message.kind === 'link') {
    writer.u8(LINK_MESSAGE)
    writer.varint(Math.min(MAX_HELD_MS, now - message.queuedAt))
  } else {
    writer.u8(BROADCAST)
    writer.u48(message.from)
    writer.u24(message.serial)
    writer.varint(message.hops)
  }
  writer.sized(message.payload)
}

export function readBroadcast(reader: Reader): Broadcast {
  return {
    kind: 'broadcast',
    from: reader.u48(),
    serial: reader.u24(),
    hops: reader.varint(MAX_HOPS) + 1,
    payload: new Uint8Array(reader.sized(MAX_PAYLOAD_BYTES))
  }
}

function writeRouted(writer: Writer, tuning: Tuning, now: number, message: RoutedMessage): void {
  const { content, to } = message
  writer.u8(ROUTED)
  writer.u8(
    (to === undefined ? 0 : TO_PEER) |
      (content instanceof Uint8Array ? 0 : HOLDS_REFERRAL) |
      (message.isShort ? IS_SHORT : 0)
  )
  writer.u48(message.from)
  writer.u24(message.serial)
  writer.varint(message.hops)
  for (const metres of [message.originX, message.originZ, message.targetX, message.targetZ]) {
    writer.zigzag(Math.round(100 * Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, metres))))
  }
  if (to !== undefined) writer.u48(to)
  if (content instanceof Uint8Array) writer.sized(content)
  else writeReferral(writer, tuning, now, content)
}

export function readRouted(reader: Reader, tuning: Tuning, sentAt: number): UncheckedRouted {
  const flags = reader.u8()
  const metres = (): number => reader.zigzag(100 * MAX_COORDINATE) / 100
  return {
    kind: 'routed',
    from: reader.u48(),
    serial: reader.u24(),
    hops: reader.varint(MAX_HOPS) + 1,
    isShort: (flags & IS_SHORT) !== 0,
    originX: metres(),
    originZ: metres(),
    targetX: metres(),
    targetZ: metres(),
    to: flags & TO_PEER ? reader.u48() : undefined,
    content:
      flags & HOLDS_REFERRAL ? readReferral(reader, tuning, sentAt) : new Uint8Array(reader.sized(MAX_PAYLOAD_BYTES))
  }
}
