// Reads PDUs that stand back to back. open-dis reads each one's fixed part. Its lists are read here: it leaves records
// as opaque numbers, and misses the padding between a comment's texts.
import { decodeText } from '../../../formats/text/text.js'
import type { Vector3 } from '../../../world/index.js'
import { dis, FIXED, HEADER_BYTES, RECORD_BYTES } from './open-dis.js'
import type { RawEvent, RawId, RawPdu, RawType, RawUpdate, RawWarfare, Triple } from './open-dis.js'
import * as pdu from './types.js'

/** With the bytes at which it begins and ends. One that is damaged may still have its `head`. */
export type Reading = { at: number } & (
  | { kind: 'known'; pdu: pdu.Pdu; end: number }
  | { kind: 'unknown'; pdu: pdu.Unknown; end: number }
  | { kind: 'damaged'; problem: string; head?: pdu.Unknown }
)

const VERSIONS = { oldest: 4, newest: 7 }
/** Emissions, designators and radios, which begin with their entity. */
const OF_AN_ENTITY = { first: 23, last: 28 }
const SIGNAL_BYTES = 32
const EXPLOSION = 2
/** Of those that the standard defines. */
const LAST = { type: 72, family: 13 }
const LAYOUTS = new Map<number, { bytes: number; countAt?: number }>([
  [pdu.ENTITY_STATE, FIXED.state],
  [pdu.ENTITY_UPDATE, FIXED.update],
  [pdu.FIRE, FIXED.fire],
  [pdu.DETONATION, FIXED.detonation],
  [pdu.COLLISION, FIXED.collision]
])

// Making one of these redefines all of its class's methods, so each is made once.
const raws = {
  state: new dis.EntityStatePdu(),
  update: new dis.EntityStateUpdatePdu(),
  fire: new dis.FirePdu(),
  detonation: new dis.DetonationPdu(),
  collision: new dis.CollisionPdu()
}

class Damaged extends Error {}

export function* readPdus(bytes: Uint8Array): Generator<Reading> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  for (let at = 0; at < bytes.length;) {
    // Version 7 pads between the PDUs of one datagram.
    if (at > 0 && bytes[at] === 0) {
      at++
      continue
    }
    const [left, version] = [bytes.length - at, bytes[at]]
    if (version < VERSIONS.oldest || version > VERSIONS.newest)
      return yield {
        kind: 'damaged',
        at,
        problem: `it is no DIS PDU of versions ${VERSIONS.oldest} to ${VERSIONS.newest}`
      }
    const length = left < HEADER_BYTES ? HEADER_BYTES : view.getUint16(at + 8) || impliedLength(bytes.subarray(at))
    if (length < HEADER_BYTES) return yield { kind: 'damaged', at, problem: `it claims a length of ${length} bytes` }
    const own = new DataView(bytes.buffer, bytes.byteOffset + at, Math.min(length, left))
    if (length > left) {
      const head = left < HEADER_BYTES ? undefined : headOf(own)
      return yield { kind: 'damaged', at, head, problem: `it is cut off after ${left} of ${length} bytes` }
    }
    yield readOne(own, at)
    at += length
  }
}

export function isStandard(type: number, family: number): boolean {
  return type > 0 && type <= LAST.type && family > 0 && family <= LAST.family
}

/** Some senders leave the length at 0. A PDU then ends where its layout says, or else at its sender's next header. */
function impliedLength(bytes: Uint8Array): number {
  const layout = LAYOUTS.get(bytes[2])
  if (layout) return layout.bytes + RECORD_BYTES * (layout.countAt ? (bytes[layout.countAt] ?? 0) : 0)
  for (let at = HEADER_BYTES; at + HEADER_BYTES <= bytes.length; at++) {
    const isAlike = bytes[at] === bytes[0] && bytes[at + 1] === bytes[1] && bytes[at + 8] + bytes[at + 9] === 0
    if (isAlike && isStandard(bytes[at + 2], bytes[at + 3])) return at
  }
  return bytes.length
}

function headOf(view: DataView): pdu.Unknown {
  const [version, exercise, type] = [view.getUint8(0), view.getUint8(1), view.getUint8(2)]
  return { type, version, exercise, timestamp: view.getUint32(4), status: version < 7 ? 0 : view.getUint8(10) }
}

function readOne(view: DataView, at: number): Reading {
  const { type, ...header } = headOf(view)
  try {
    const known = readKnown(type, header, view)
    const end = at + view.byteLength
    return known
      ? { kind: 'known', pdu: known, at, end }
      : { kind: 'unknown', pdu: readUnknown(type, header, view), at, end }
  } catch (error) {
    if (!(error instanceof Damaged || error instanceof RangeError)) throw error
    const problem =
      error instanceof Damaged ? error.message : `its ${view.byteLength} bytes are too few for type ${type}`
    return { kind: 'damaged', at, problem, head: { type, ...header } }
  }
}

function readKnown(type: number, header: pdu.Header, view: DataView): pdu.Pdu | undefined {
  switch (type) {
    case pdu.ENTITY_STATE: {
      const raw = filled(raws.state, view, FIXED.state)
      const reckoning = raw.deadReckoningParameters
      return {
        type,
        ...header,
        ...updateOf(raw),
        force: raw.forceId,
        entityType: typeOf(raw.entityType),
        alternativeType: typeOf(raw.alternativeEntityType),
        algorithm: reckoning.deadReckoningAlgorithm,
        parameters: reckoning.otherParameters.map(byte => byte & 255),
        acceleration: rateOf(reckoning.entityLinearAcceleration),
        angularVelocity: rateOf(reckoning.entityAngularVelocity),
        marking: textOf(Uint8Array.from(raw.marking.characters)),
        capabilities: raw.capabilities >>> 0,
        records: recordsOf(view, FIXED.state)
      }
    }
    case pdu.ENTITY_UPDATE:
      return {
        type,
        ...header,
        ...updateOf(filled(raws.update, view, FIXED.update)),
        records: recordsOf(view, FIXED.update)
      }
    case pdu.FIRE: {
      const raw = filled(raws.fire, view, FIXED.fire)
      return {
        type,
        ...header,
        ...warfareOf(raw),
        mission: raw.fireMissionIndex >>> 0,
        range: finite(raw.rangeToTarget)
      }
    }
    case pdu.DETONATION: {
      const raw = filled(raws.detonation, view, FIXED.detonation)
      const isExplosion = ((header.status >> 4) & 3) === EXPLOSION
      return {
        type,
        ...header,
        ...warfareOf(raw),
        ...(isExplosion && {
          explosion: { material: raw.burstDescriptor.warhead, force: finite(view.getFloat32(84)) }
        }),
        offset: rateOf(raw.locationInEntityCoordinates),
        result: raw.detonationResult,
        records: recordsOf(view, FIXED.detonation)
      }
    }
    case pdu.COLLISION: {
      const raw = filled(raws.collision, view, FIXED.collision)
      const ids = {
        entity: idOf(raw.issuingEntityID),
        target: idOf(raw.collidingEntityID),
        event: eventOf(raw.eventID)
      }
      const motion = { velocity: rateOf(raw.velocity), mass: finite(raw.mass), offset: rateOf(raw.location) }
      return { type, ...header, ...ids, collision: raw.collisionType, ...motion }
    }
    case pdu.COMMENT:
      return { type, ...header, entity: idAt(view, HEADER_BYTES), text: commentOf(view) }
    default:
      return undefined
  }
}

function readUnknown(type: number, header: pdu.Header, view: DataView): pdu.Unknown {
  if (type < OF_AN_ENTITY.first || type > OF_AN_ENTITY.last) return { type, ...header }
  const named = { type, ...header, entity: idAt(view, HEADER_BYTES) }
  if (type !== pdu.SIGNAL || view.byteLength < SIGNAL_BYTES) return named
  const [radio, encoding, link, bits, samples] = [18, 20, 22, 28, 30].map(at => view.getUint16(at))
  return { ...named, signal: { radio, encoding, link, sampleRate: view.getUint32(24), bits, samples } }
}

function filled<Raw extends RawPdu>(raw: Raw, view: DataView, fixed: { bytes: number; countAt?: number }): Raw {
  const bytes = new Uint8Array(bytesAt(view, 0, fixed.bytes))
  if (fixed.countAt) bytes[fixed.countAt] = 0
  raw.initFromBinary(new dis.InputStream(bytes.buffer))
  return raw
}

function bytesAt(view: DataView, at: number, length: number): Uint8Array {
  if (at + length > view.byteLength) throw new RangeError()
  return new Uint8Array(view.buffer, view.byteOffset + at, length)
}

function updateOf(raw: RawUpdate): Omit<pdu.Update, 'records'> {
  const { psi, theta, phi } = raw.entityOrientation
  return {
    entity: idOf(raw.entityID),
    location: locationOf(raw.entityLocation),
    orientation: [finite(psi), finite(theta), finite(phi)],
    velocity: rateOf(raw.entityLinearVelocity),
    appearance: raw.entityAppearance >>> 0
  }
}

function warfareOf(raw: RawWarfare): Omit<pdu.Fire, keyof pdu.Header | 'type' | 'mission' | 'range'> {
  const { munition, warhead, fuse, quantity, rate } = raw.burstDescriptor
  return {
    entity: idOf(raw.firingEntityID),
    target: idOf(raw.targetEntityID),
    munition: idOf(raw.munitionID),
    event: eventOf(raw.eventID),
    location: locationOf(raw.locationInWorldCoordinates),
    velocity: rateOf(raw.velocity),
    descriptor: { type: typeOf(munition), warhead, fuse, quantity, rate }
  }
}

function recordsOf(view: DataView, fixed: { bytes: number; countAt: number }): pdu.VariableRecord[] {
  return Array.from({ length: view.getUint8(fixed.countAt) }, (_, index) => {
    const { buffer, byteOffset } = bytesAt(view, fixed.bytes + index * RECORD_BYTES, RECORD_BYTES)
    return recordOf(new DataView(buffer, byteOffset, RECORD_BYTES))
  })
}

function recordOf(view: DataView): pdu.VariableRecord {
  const [u8, u16] = [(at: number): number => view.getUint8(at), (at: number): number => view.getUint16(at)]
  const typeAt = (at: number): pdu.EntityType => [u8(at), u8(at + 1), u16(at + 2), ...bytesAt(view, at + 4, 4)]
  const [record, change, type] = [u8(0), u8(1), view.getUint32(4)]
  if (record === pdu.ARTICULATED) return { record, change, attachedTo: u16(2), type, value: finite(view.getFloat32(8)) }
  if (record === 1) return { record, detached: change, attachedTo: u16(2), type, partType: typeAt(8) }
  if (record === 2) return { record, reason: change, before: u8(2), parent: idAt(view, 4), station: [u16(12), u16(14)] }
  if (record === 3) return { record, change, entityType: typeAt(2) }
  if (record !== 4) return { record }
  const group = { member: u8(13), group: u16(14) }
  return { record, change, status: u8(2), association: u8(3), entity: idAt(view, 4), connection: u8(12), ...group }
}

function commentOf(view: DataView): string {
  const texts: string[] = []
  let at = FIXED.comment.bytes + 8 * view.getUint32(24)
  for (let left = view.getUint32(28); left > 0; left--) {
    const bytes = Math.ceil(view.getUint32(at + 4) / 8)
    texts.push(textOf(bytesAt(view, at + 8, bytes)))
    at += 8 + 8 * Math.ceil(bytes / 8)
  }
  return texts.join(' ').trim()
}

/** Up to its first zero. */
function textOf(bytes: Uint8Array): string {
  const text = bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes
  const isPlain = text.length < 100 && text.every(byte => byte < 128)
  return (isPlain ? String.fromCharCode(...text) : decodeText(text)).trim()
}

function locationOf({ x, y, z }: Triple): Vector3 {
  if (!Number.isFinite(x + y + z)) throw new Damaged('its location is not a number')
  return [x, y, z]
}

/** Senders leave fields that they do not use as they found them in memory. */
const finite = (value: number): number => (Number.isFinite(value) ? value : 0)
const rateOf = ({ x, y, z }: Triple): Vector3 => [finite(x), finite(y), finite(z)]
const idOf = ({ site, application, entity }: RawId): pdu.Id => [site, application, entity]
const eventOf = ({ site, application, eventNumber }: RawEvent): pdu.Id => [site, application, eventNumber]

function idAt(view: DataView, at: number): pdu.Id {
  return [view.getUint16(at), view.getUint16(at + 2), view.getUint16(at + 4)]
}

function typeOf({ entityKind, domain, country, category, subcategory, spec, extra }: RawType): pdu.EntityType {
  return [entityKind, domain, country, category, subcategory, spec, extra]
}
