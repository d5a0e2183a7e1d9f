// Writes PDUs. As in reading, open-dis does the fixed part of each, and the lists are done here.
import { concatBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import type { Vector3 } from '../../../world/index.js'
import { dis, FIXED, RECORD_BYTES, type RawPdu, type RawType, type RawWarfare, type Triple } from './open-dis.js'
import * as pdu from './types.js'

const MARKING_BYTES = 11
const ASCII = 1
const EVERYONE: pdu.Id = [0xffff, 0xffff, 0xffff]
const HOUR_MS = 3_600_000

const raws = {
  state: new dis.EntityStatePdu(),
  fire: new dis.FirePdu(),
  detonation: new dis.DetonationPdu(),
  collision: new dis.CollisionPdu(),
  comment: new dis.CommentPdu()
}

/** A relative one, for a clock of the sender's own. */
export function timestampOf(ms: number): number {
  return 2 * Math.floor(((ms % HOUR_MS) / HOUR_MS) * 2 ** 31)
}

export function writePdu(one: Exclude<pdu.Pdu, pdu.EntityUpdate>): Uint8Array {
  switch (one.type) {
    case pdu.ENTITY_STATE:
      return writeState(one)
    case pdu.FIRE:
      putWarfare(raws.fire, one)
      Object.assign(raws.fire, { fireMissionIndex: one.mission, rangeToTarget: one.range })
      return encoded(raws.fire, one, FIXED.fire.bytes)
    case pdu.DETONATION:
      putWarfare(raws.detonation, one)
      putVector(raws.detonation.locationInEntityCoordinates, one.offset)
      raws.detonation.detonationResult = one.result
      return withRecords(raws.detonation, one, FIXED.detonation)
    case pdu.COLLISION:
      return writeCollision(one)
    case pdu.COMMENT:
      return writeComment(one)
  }
}

function writeState(state: pdu.EntityState): Uint8Array {
  const raw = raws.state
  const [[psi, theta, phi], reckoning] = [state.orientation, raw.deadReckoningParameters]
  putId(raw.entityID, state.entity)
  putType(raw.entityType, state.entityType)
  putType(raw.alternativeEntityType, state.alternativeType)
  putVector(raw.entityLocation, state.location)
  putVector(raw.entityLinearVelocity, state.velocity)
  putVector(reckoning.entityLinearAcceleration, state.acceleration)
  putVector(reckoning.entityAngularVelocity, state.angularVelocity)
  Object.assign(raw.entityOrientation, { psi, theta, phi })
  Object.assign(reckoning, { deadReckoningAlgorithm: state.algorithm, otherParameters: state.parameters })
  Object.assign(raw, { forceId: state.force, entityAppearance: state.appearance, capabilities: state.capabilities })
  const marking = state.marking
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^ -~]/gu, '?')
  raw.marking.characterSet = ASCII
  raw.marking.characters = Array.from({ length: MARKING_BYTES }, (_, at) => marking.charCodeAt(at) || 0)
  return withRecords(raw, state, FIXED.state)
}

function writeCollision(collision: pdu.Collision): Uint8Array {
  const raw = raws.collision
  putId(raw.issuingEntityID, collision.entity)
  putId(raw.collidingEntityID, collision.target)
  putId(raw.eventID, collision.event)
  putVector(raw.velocity, collision.velocity)
  putVector(raw.location, collision.offset)
  Object.assign(raw, { collisionType: collision.collision, mass: collision.mass })
  return encoded(raw, collision, FIXED.collision.bytes)
}

function writeComment(comment: pdu.Comment): Uint8Array {
  const text = utf8ToBytes(`${comment.text}\0`)
  const datum = new Uint8Array(8 + 8 * Math.ceil(text.length / 8))
  const view = new DataView(datum.buffer)
  view.setUint32(4, 8 * text.length)
  datum.set(text, 8)
  putId(raws.comment.originatingEntityID, comment.entity)
  putId(raws.comment.receivingEntityID, EVERYONE)
  const bytes = encoded(raws.comment, comment, FIXED.comment.bytes, datum)
  bytes[FIXED.comment.bytes - 1] = 1
  return bytes
}

function withRecords(
  raw: RawPdu,
  one: pdu.EntityState | pdu.Detonation,
  fixed: { bytes: number; countAt: number }
): Uint8Array {
  const parts = one.records.filter(pdu.isArticulation)
  const list = new DataView(new ArrayBuffer(RECORD_BYTES * parts.length))
  for (const [index, { change, attachedTo, type, value }] of parts.entries()) {
    list.setUint8(RECORD_BYTES * index + 1, change)
    list.setUint16(RECORD_BYTES * index + 2, attachedTo)
    list.setUint32(RECORD_BYTES * index + 4, type)
    list.setFloat32(RECORD_BYTES * index + 8, value)
  }
  const bytes = encoded(raw, one, fixed.bytes, new Uint8Array(list.buffer))
  bytes[fixed.countAt] = parts.length
  return bytes
}

function encoded(raw: RawPdu, header: pdu.Header, fixedBytes: number, list = new Uint8Array()): Uint8Array {
  const { version, exercise, timestamp, status } = header
  Object.assign(raw, { protocolVersion: version, exerciseID: exercise, timestamp, pduLength: fixedBytes + list.length })
  raw.padding = version < 7 ? 0 : status << 8
  const fixed = new Uint8Array(fixedBytes)
  raw.encodeToBinary(new dis.OutputStream(fixed.buffer))
  return concatBytes(fixed, list)
}

function putWarfare(raw: RawWarfare, one: pdu.Fire | pdu.Detonation): void {
  const { type, ...burst } = one.descriptor
  putId(raw.firingEntityID, one.entity)
  putId(raw.targetEntityID, one.target)
  putId(raw.munitionID, one.munition)
  putId(raw.eventID, one.event)
  putVector(raw.locationInWorldCoordinates, one.location)
  putVector(raw.velocity, one.velocity)
  putType(Object.assign(raw.burstDescriptor, burst).munition, type)
}

function putVector(raw: Triple, [x, y, z]: Readonly<Vector3>): void {
  Object.assign(raw, { x, y, z })
}

/** Of an entity or an event. */
function putId(raw: object, [site, application, number]: pdu.Id): void {
  Object.assign(raw, { site, application, ['entity' in raw ? 'entity' : 'eventNumber']: number })
}

function putType(
  raw: RawType,
  [entityKind, domain, country, category, subcategory, spec, extra]: pdu.EntityType
): void {
  Object.assign(raw, { entityKind, domain, country, category, subcategory, spec, extra })
}
