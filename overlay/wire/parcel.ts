// Messages that carry something for others: leads, shouts, parcels and notes.
import { MAX_PEER_RECORD_BYTES, type PeerRecord } from '../peer-record.js'
import { Offended } from '../guards/offended.js'
import { MAX_COORDINATE, MAX_PAYLOAD_BYTES } from '../limits.js'
import { Place } from '../motion/place.js'
import { Pose } from '../motion/pose.js'
import type { Tuning } from '../tuning.js'
import type { OverlayHost } from '../types.js'
import type { Reader, Writer } from './bytes.js'
import { MAX_POSE_BYTES, readPose, writePose } from './pose.js'

/** A walk across a million peers takes about a thousand. */
export const MAX_HOPS = 2000
export const SHORT_HOPS = 14
export const MAX_HELD_MS = 16_383

/** All that it takes to dial a peer and to put it on the map, told once. */
export interface Lead {
  peerRecord: PeerRecord
  pose: Pose
  place: Place
}

/** For everyone in range of its sender. */
export interface Shout {
  kind: 'shout'
  from: number
  serial: number
  hops: number
  payload: Uint8Array
}

/** For one peer, or for whoever is nearest to a point. */
export interface Parcel {
  kind: 'parcel'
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
  content: Uint8Array | Lead
  /** How often this peer has sent it another way. It is not on the wire. */
  detours?: number
}

/** As read, before the signature of its peer record is checked. The peer record is a view into the frame. */
export type UncheckedLead = Omit<Lead, 'peerRecord'> & { peerRecord: Uint8Array }
export type UncheckedParcel = Omit<Parcel, 'content'> & { content: Uint8Array | UncheckedLead }

/** For the other end of one link. */
export interface Note {
  kind: 'note'
  queuedAt: number
  payload: Uint8Array
}

export type Mail = Shout | Parcel | Note

const TO_PEER = 1
const HOLDS_LEAD = 2
const IS_SHORT = 4

export function sizeOf(mail: Mail): number {
  const content = mail.kind === 'parcel' ? mail.content : mail.payload
  return 48 + (content instanceof Uint8Array ? content.length : content.peerRecord.bytes.length + MAX_POSE_BYTES)
}

/** The bytes that the overlay only copies. */
export function payloadBytesOf(mail: Mail | UncheckedParcel): number {
  const content = mail.kind === 'parcel' ? mail.content : mail.payload
  return content instanceof Uint8Array ? content.length : 0
}

export function writeLead(writer: Writer, tuning: Tuning, now: number, lead: Lead): void {
  writer.sized(lead.peerRecord.bytes)
  writePose(writer, tuning, now, lead.pose, lead.place)
}

export function readLead(reader: Reader, tuning: Tuning, sentAt: number): UncheckedLead {
  const lead = { peerRecord: reader.sized(MAX_PEER_RECORD_BYTES), pose: new Pose(), place: new Place() }
  readPose(reader, tuning, sentAt, lead.pose, lead.place, undefined)
  return lead
}

/** Honest peers verify a peer record before they pass it on, so a bad one is the sender's own doing. */
export function checkPeerRecord(bytes: Uint8Array, host: OverlayHost): PeerRecord {
  const peerRecord = host.readPeerRecord(bytes)
  if (!peerRecord) throw new Offended('forgery', 'a card that does not verify')
  return peerRecord
}

export function writeNote(writer: Writer, now: number, note: Note): void {
  writer.varint(Math.min(MAX_HELD_MS, now - note.queuedAt))
  writer.sized(note.payload)
}

export function writeShout(writer: Writer, shout: Shout): void {
  writer.u48(shout.from)
  writer.u24(shout.serial)
  writer.varint(shout.hops)
  writer.sized(shout.payload)
}

export function readShout(reader: Reader): Shout {
  return {
    kind: 'shout',
    from: reader.u48(),
    serial: reader.u24(),
    hops: reader.varint(MAX_HOPS) + 1,
    payload: new Uint8Array(reader.sized(MAX_PAYLOAD_BYTES))
  }
}

export function writeParcel(writer: Writer, tuning: Tuning, now: number, parcel: Parcel): void {
  const { content, to } = parcel
  writer.u8(
    (to === undefined ? 0 : TO_PEER) |
      (content instanceof Uint8Array ? 0 : HOLDS_LEAD) |
      (parcel.isShort ? IS_SHORT : 0)
  )
  writer.u48(parcel.from)
  writer.u24(parcel.serial)
  writer.varint(parcel.hops)
  for (const metres of [parcel.originX, parcel.originZ, parcel.targetX, parcel.targetZ]) {
    writer.zigzag(Math.round(100 * Math.max(-MAX_COORDINATE, Math.min(MAX_COORDINATE, metres))))
  }
  if (to !== undefined) writer.u48(to)
  if (content instanceof Uint8Array) writer.sized(content)
  else writeLead(writer, tuning, now, content)
}

export function readParcel(reader: Reader, tuning: Tuning, sentAt: number): UncheckedParcel {
  const flags = reader.u8()
  const metres = (): number => reader.zigzag(100 * MAX_COORDINATE) / 100
  return {
    kind: 'parcel',
    from: reader.u48(),
    serial: reader.u24(),
    hops: reader.varint(MAX_HOPS) + 1,
    isShort: (flags & IS_SHORT) !== 0,
    originX: metres(),
    originZ: metres(),
    targetX: metres(),
    targetZ: metres(),
    to: flags & TO_PEER ? reader.u48() : undefined,
    content: flags & HOLDS_LEAD ? readLead(reader, tuning, sentAt) : new Uint8Array(reader.sized(MAX_PAYLOAD_BYTES))
  }
}
