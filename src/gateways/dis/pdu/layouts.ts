// The fixed part of each PDU: which of open-dis's fields holds each of ours. Decoding and encoding both follow these
// tables. Its classes for version 6 serve version 7 too, whose PDUs of these types have the same layout.
import type { Vector3 } from '../../../model/objects.js'
import { loadOpenDis } from '../../../net/patches/open-dis.js'
import { decodeText } from '../../../formats/text/text.js'
import * as pdu from './types.js'

export const HEADER_BYTES = 12
export const RECORD_BYTES = 16
const MARKING_BYTES = 11
const ASCII = 1

/** A PDU of open-dis, or a record within one. */
type Raw = Record<string, unknown>
type RawPdu = Raw & { initFromBinary(input: object): void; encodeToBinary(output: object): void }
type Streams = Record<'InputStream' | 'OutputStream', new (bytes: ArrayBuffer) => object>

const dis = loadOpenDis() as Streams & Record<`${string}Pdu`, new () => RawPdu>

export class Damaged extends Error {}

interface Field<Value> {
  get(raw: Raw): Value
  set(raw: Raw, value: Value): void
}

type Fields<Value> = { [Key in keyof Value]-?: Field<Value[Key]> }
type Fixed<One> = Omit<One, keyof pdu.Header | 'type' | 'records' | 'explosion'>

/** Senders leave fields that they do not use as they found them in memory. */
export const finite = (value: number): number => (Number.isFinite(value) ? value : 0)

/** Up to its first zero. */
export function textOf(bytes: Uint8Array): string {
  const text = bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes
  const isPlain = text.length < 100 && text.every(byte => byte < 128)
  return (isPlain ? String.fromCharCode(...text) : decodeText(text)).trim()
}

function number(name: string, clean = finite): Field<number> {
  return { get: raw => clean(raw[name] as number), set: (raw, value) => (raw[name] = value) }
}

function inside<Value>(name: string, field: Field<Value>): Field<Value> {
  return { get: raw => field.get(raw[name] as Raw), set: (raw, value) => field.set(raw[name] as Raw, value) }
}

function tuple<Value extends number[]>(name: string, parts: string[], clean = finite): Field<Value> {
  return inside(name, {
    get: raw => parts.map(part => clean(raw[part] as number)) as Value,
    set: (raw, value) => parts.forEach((part, index) => (raw[part] = value[index]))
  })
}

function struct<Value extends object>(fields: Fields<Value>): Field<Value> {
  const keys = Object.keys(fields) as Array<keyof Value>
  return {
    get(raw) {
      const value = {} as Value
      for (const key of keys) value[key] = fields[key].get(raw)
      return value
    },
    set: (raw, value) => keys.forEach(key => fields[key].set(raw, value[key]))
  }
}

const unsigned = (name: string): Field<number> => number(name, value => value >>> 0)
const vector = (name: string): Field<Vector3> => tuple(name, ['x', 'y', 'z'])
const id = (name: string, last = 'entity'): Field<pdu.Id> => tuple(name, ['site', 'application', last])
const entityType = (name: string): Field<pdu.EntityType> =>
  tuple(name, ['entityKind', 'domain', 'country', 'category', 'subcategory', 'spec', 'extra'])

function location(name: string): Field<Vector3> {
  return tuple(name, ['x', 'y', 'z'], value => {
    if (!Number.isFinite(value)) throw new Damaged('its location is not a number')
    return value
  })
}

const marking = inside<string>('marking', {
  get: raw => textOf(Uint8Array.from(raw.characters as number[])),
  set(raw, text) {
    const plain = text.normalize('NFKD').replace(/\p{M}/gu, '')
    const ascii = plain.replace(/[^ -~]/gu, '?')
    raw.characterSet = ASCII
    raw.characters = Array.from({ length: MARKING_BYTES }, (_, at) => ascii.charCodeAt(at) || 0)
  }
})

/** Of a PDU's type. `countAt` is the place of the length of the list of records that follows its `bytes`. */
export class Layout<Value extends object = object> {
  private readonly fields: Field<Value>
  // Making one of these redefines all of its class's methods, so each is made once.
  private readonly incoming: RawPdu
  private readonly outgoing: RawPdu

  constructor(
    name: `${string}Pdu`,
    readonly bytes: number,
    readonly countAt: number | undefined,
    fields: Fields<Value>
  ) {
    this.fields = struct(fields)
    this.incoming = new dis[name]()
    this.outgoing = new dis[name]()
  }

  read(fixed: Uint8Array): Value {
    const copy = new Uint8Array(fixed)
    // Otherwise open-dis would go on to read the records.
    if (this.countAt) copy[this.countAt] = 0
    this.incoming.initFromBinary(new dis.InputStream(copy.buffer))
    return this.fields.get(this.incoming)
  }

  /** With room for `moreBytes` after the fixed part. */
  write(one: pdu.Header & Value, moreBytes: number): Uint8Array {
    const { version, exercise, timestamp, status } = one
    const bytes = new Uint8Array(this.bytes + moreBytes)
    const header = { protocolVersion: version, exerciseID: exercise, timestamp, pduLength: bytes.length }
    this.fields.set(Object.assign(this.outgoing, header, { padding: version < 7 ? 0 : status << 8 }), one)
    this.outgoing.encodeToBinary(new dis.OutputStream(bytes.buffer))
    return bytes
  }
}

const UPDATE: Fields<Fixed<pdu.EntityUpdate>> = {
  entity: id('entityID'),
  location: location('entityLocation'),
  orientation: tuple('entityOrientation', ['psi', 'theta', 'phi']),
  velocity: vector('entityLinearVelocity'),
  appearance: unsigned('entityAppearance')
}
const STATE: Fields<Fixed<pdu.EntityState>> = {
  ...UPDATE,
  force: number('forceId'),
  entityType: entityType('entityType'),
  alternativeType: entityType('alternativeEntityType'),
  algorithm: inside('deadReckoningParameters', number('deadReckoningAlgorithm')),
  parameters: inside('deadReckoningParameters', {
    get: raw => (raw.otherParameters as number[]).map(byte => byte & 255),
    set: (raw, bytes) => (raw.otherParameters = bytes)
  }),
  acceleration: inside('deadReckoningParameters', vector('entityLinearAcceleration')),
  angularVelocity: inside('deadReckoningParameters', vector('entityAngularVelocity')),
  marking,
  capabilities: unsigned('capabilities')
}
const DESCRIPTOR = struct<pdu.Fire['descriptor']>({
  type: entityType('munition'),
  warhead: number('warhead'),
  fuse: number('fuse'),
  quantity: number('quantity'),
  rate: number('rate')
})
const WARFARE = {
  entity: id('firingEntityID'),
  target: id('targetEntityID'),
  munition: id('munitionID'),
  event: id('eventID', 'eventNumber'),
  location: location('locationInWorldCoordinates'),
  velocity: vector('velocity'),
  descriptor: inside('burstDescriptor', DESCRIPTOR)
}
const FIRE: Fields<Fixed<pdu.Fire>> = {
  ...WARFARE,
  mission: unsigned('fireMissionIndex'),
  range: number('rangeToTarget')
}
const DETONATION: Fields<Fixed<pdu.Detonation>> = {
  ...WARFARE,
  offset: vector('locationInEntityCoordinates'),
  result: number('detonationResult')
}
const COLLISION: Fields<Fixed<pdu.Collision>> = {
  entity: id('issuingEntityID'),
  target: id('collidingEntityID'),
  event: id('eventID', 'eventNumber'),
  collision: number('collisionType'),
  velocity: vector('velocity'),
  mass: number('mass'),
  offset: vector('location')
}

export const LAYOUTS = new Map<number, Layout>([
  [pdu.ENTITY_STATE, new Layout('EntityStatePdu', 144, 19, STATE)],
  [pdu.ENTITY_UPDATE, new Layout('EntityStateUpdatePdu', 72, 19, UPDATE)],
  [pdu.FIRE, new Layout('FirePdu', 96, undefined, FIRE)],
  [pdu.DETONATION, new Layout('DetonationPdu', 104, 101, DETONATION)],
  [pdu.COLLISION, new Layout('CollisionPdu', 60, undefined, COLLISION)]
])

/** Its length follows from its texts, so it is not among the others. */
export const COMMENT_LAYOUT = new Layout<{ entity: pdu.Id; receiver: pdu.Id }>('CommentPdu', 32, undefined, {
  entity: id('originatingEntityID'),
  receiver: id('receivingEntityID')
})
