// One record to bytes and back. docs/internals/objects.md names the fields.
import { concatBytes, hexToBytes } from '@noble/hashes/utils.js'
import { z } from 'zod'
import { Malformed, type Reader, type Writer } from '../../overlay/index.js'
import { checkedBlueprint, checkedChanges, checkKey } from '../model/blueprint.js'
import { checkedData, checkedJson, frozen, jsonBytes, parseJson } from '../model/json.js'
import * as limits from '../model/limits.js'
import type { Json } from '../model/objects.js'
import { Refusal } from '../model/refusal.js'
import * as field from './fields.js'
import { ID_BYTES, idFrom, readId, writeId } from './ids.js'
import { MODES, VERBS, type Memory, type OwnRecord, type State } from './records.js'
import * as s from './schema.js'

export const MAX_SERVED = 80
export const MAX_DECLINED = 16
export const MAX_AFTER = 16
/** A counter past this could not rise any more. */
export const MAX_COUNT = 0xffffffff

/** Of an object's own clock. */
export const MAX_SECONDS = 1e12

const KINDS = ['definition', 'edit', 'removal', 'state', 'event', 'request'] as const
const MAX_TEXT_BYTES = 4 * limits.MAX_KEY_LENGTH
const MAX_JSON_BYTES = limits.MAX_RECORD_BYTES + 1000

/** In a record's first byte: it is about the same object as the one before, and leaves out the id. */
const HAS_SAME_ID = 128
/** In an edit's first byte. */
const HAS_PURGE = 64
const IS_REPEAT = 32
const EDIT_FLAGS = HAS_PURGE | IS_REPEAT

const MODE_BITS = 3
const IS_ASLEEP = 4
const IS_EXPIRED = 8
const HAS_PLACE = 16
const HAS_VELOCITY = 32
const HAS_MEMORY = 64
const NAMES_ANOTHER = 128

const json = z.custom<Json>()
const MAX_INCARNATION = 2 ** 48
const incarnation = z.int().min(0).max(MAX_INCARNATION)
const version = z.int().min(1).max(limits.MAX_BEHAVIOUR_VERSION)
const memorySchema = z
  .strictObject({
    time: z.number().min(0).max(MAX_SECONDS),
    states: z.array(json).max(limits.MAX_BEHAVIOURS),
    roles: z.array(z.tuple([z.string(), version, z.int32()])).max(limits.MAX_BEHAVIOURS),
    placement: z.int32(),
    props: z.record(z.string(), z.tuple([z.int32(), json])),
    served: z.array(z.tuple([incarnation, z.uint32()])).max(MAX_SERVED),
    rehoused: z.tuple([z.int32(), z.int32()]),
    declined: z.array(incarnation).max(MAX_DECLINED)
  })
  .partial()
const purgeShape = s.struct({ clock: s.count, spared: s.list(s.i32, limits.MAX_PROPS) })
const NO_MEMORY: Memory = Object.freeze({})

const encoder = new TextEncoder()
const decoder = new TextDecoder()

export interface Signer {
  /** The batch's format, key and incarnation id. */
  readonly header: Uint8Array
  readonly person: string
  readonly incarnation: number
}

/** A record as its author puts it: the rest follows from the batch. A definition's id follows from all of it. */
export type Draft = OwnRecord extends infer R
  ? R extends OwnRecord
    ? Omit<R, 'person' | 'incarnation' | 'proof' | (R['kind'] extends 'definition' ? 'id' : never)>
    : never
  : never

export function writeRecord(writer: Writer, record: Draft, signer: Signer): void {
  const flags = record.kind === 'edit' ? (record.purge ? HAS_PURGE : 0) | (record.isRepeat ? IS_REPEAT : 0) : 0
  writer.u8(KINDS.indexOf(record.kind) | flags)
  if (record.kind !== 'definition') writeId(writer, record.id)
  switch (record.kind) {
    case 'definition':
      writer.varint(record.serial)
      writer.zigzag(record.zone)
      return writer.sized(jsonBytes(record.blueprint))
    case 'edit':
      writer.varint(record.clock)
      writer.zigzag(record.zone)
      writer.sized(jsonBytes(record.changes))
      if (record.purge) purgeShape.write(writer, record.purge)
      return field.writeList(writer, record.deleted, name => writer.sized(encoder.encode(name)))
    case 'removal':
      return field.writeTileId(writer, record.tileId)
    case 'state':
      return writeState(writer, record, signer)
    case 'event':
      writer.varint(record.sequence)
      field.writeTileId(writer, record.tileId)
      field.writeList(writer, record.after, ({ tileId, sequence, agoMs }) => {
        field.writeTileId(writer, tileId)
        writer.varint(record.sequence - sequence)
        writer.varint(agoMs)
      })
      writer.u8(Number(record.isOfBehaviour))
      return writer.sized(jsonBytes([record.name, record.data, record.by]))
    case 'request':
      writer.varint(record.serial)
      writer.u8(VERBS.indexOf(record.verb))
      writer.varint(record.chain)
      return writer.sized(jsonBytes([record.message, record.data, record.by]))
  }
}

/** A written record, for the place after one about the same object. */
export function withoutId(bytes: Uint8Array): Uint8Array {
  const shorter = bytes.slice(ID_BYTES)
  shorter[0] = bytes[0] | HAS_SAME_ID
  return shorter
}

/** A record as it would stand by itself. */
export function withId(bytes: Uint8Array, id: string): Uint8Array {
  if (!(bytes[0] & HAS_SAME_ID)) return bytes
  return concatBytes(Uint8Array.of(bytes[0] & ~HAS_SAME_ID), hexToBytes(id), bytes.subarray(1))
}

/** Throws `Malformed`, or the `Refusal` that its author should have got. */
export function readRecord(reader: Reader, { header, person, incarnation }: Signer, previous?: OwnRecord): OwnRecord {
  const code = reader.u8()
  const kind = KINDS.at(code & ~HAS_SAME_ID & ~EDIT_FLAGS)
  if (!kind || (code & EDIT_FLAGS && kind !== 'edit') || (code & HAS_SAME_ID && (!previous || kind === 'definition')))
    throw new Malformed('an unknown record')
  if (kind === 'definition') {
    const [serial, zone, json] = [reader.varint(), field.readSigned(reader), reader.sized(MAX_JSON_BYTES)]
    const birth = concatBytes(header, encoder.encode(`${serial}/${zone}/`), json)
    const blueprint = checkedBlueprint(parseJson(json))
    return { kind, id: idFrom(birth), person, incarnation, serial, zone, birth, blueprint }
  }
  const id = code & HAS_SAME_ID ? previous!.id : readId(reader)
  switch (kind) {
    case 'edit': {
      const [clock, zone] = [reader.varint(), field.readSigned(reader)]
      const changes = checkedChanges(readJson(reader))
      const purge = code & HAS_PURGE ? purgeShape.read(reader) : undefined
      if (purge && purge.clock >= clock) throw new Malformed('a purge of later edits')
      const deleted = field.readList(reader, limits.MAX_PROPS, () => decoder.decode(reader.sized(MAX_TEXT_BYTES)))
      for (const name of deleted) checkKey('A property', name)
      return { kind, id, person, incarnation, clock, zone, changes, deleted, purge, isRepeat: (code & IS_REPEAT) !== 0 }
    }
    case 'removal':
      return { kind, id, person, incarnation, tileId: field.readTileId(reader) }
    case 'state':
      return readState(reader, id, person, incarnation)
    case 'event': {
      const [sequence, tileId] = [reader.varint(), field.readTileId(reader)]
      const after = field.readList(reader, MAX_AFTER, () => ({
        tileId: field.readTileId(reader),
        sequence: sequence - reader.varint(sequence),
        agoMs: reader.varint()
      }))
      const isOfBehaviour = reader.varint(1) === 1
      const [name, data, by] = readSaying(reader)
      return { kind, id, person, incarnation, sequence, tileId, after, isOfBehaviour, name, data, by }
    }
    case 'request': {
      const [serial, verb, chain] = [
        reader.varint(),
        VERBS[reader.varint(VERBS.length - 1)],
        reader.varint(limits.MAX_CHAIN)
      ]
      const [message, data, by] = readSaying(reader)
      return { kind, id, person, incarnation, serial, verb, chain, message, data, by }
    }
  }
}

function writeState(writer: Writer, state: Extract<Draft, { kind: 'state' }>, signer: Signer): void {
  const { place, memory, mode, authority } = state
  const hasMemory = Object.values(memory).some(part => part !== undefined)
  const namesAnother = mode !== 'free' && authority !== signer.incarnation
  writer.varint(state.epoch)
  writer.varint(state.sequence)
  writer.u8(
    MODES.indexOf(mode) |
      (state.isAsleep ? IS_ASLEEP : 0) |
      (state.isExpired ? IS_EXPIRED : 0) |
      (place ? HAS_PLACE : 0) |
      (place && field.isMoving(place) ? HAS_VELOCITY : 0) |
      (hasMemory ? HAS_MEMORY : 0) |
      (namesAnother ? NAMES_ANOTHER : 0)
  )
  if (namesAnother) writer.u48(authority)
  if (place) {
    writer.zigzag(place.zone)
    writer.zigzag(place.basis)
    field.writePose(writer, place)
  }
  if (hasMemory) writer.sized(jsonBytes(memory))
}

function readState(reader: Reader, id: string, person: string, incarnation: number): State {
  const [epoch, sequence, flags] = [reader.varint(), reader.varint(), reader.u8()]
  const mode = MODES[flags & MODE_BITS]
  const named = flags & NAMES_ANOTHER ? reader.u48() : incarnation
  const place = flags & HAS_PLACE ? readPlace(reader, (flags & HAS_VELOCITY) !== 0) : undefined
  return {
    kind: 'state',
    id,
    person,
    incarnation,
    epoch,
    sequence,
    mode,
    authority: mode === 'free' ? 0 : named,
    isAsleep: (flags & IS_ASLEEP) !== 0,
    isExpired: (flags & IS_EXPIRED) !== 0,
    place,
    memory: flags & HAS_MEMORY ? readMemory(reader) : NO_MEMORY
  }
}

function readPlace(reader: Reader, hasVelocity: boolean): State['place'] {
  return { zone: field.readSigned(reader), basis: field.readSigned(reader), ...field.readPose(reader, hasVelocity) }
}

function readMemory(reader: Reader): Memory {
  const { data } = memorySchema.safeParse(checkedJson('The state', readJson(reader)))
  if (!data) throw new Malformed('a running state of another form')
  checkStateSize(data)
  return frozen(data)
}

/** This leaves room in a record for all else that a memory can hold. */
export function checkStateSize({ states, props, roles }: Memory): void {
  if (jsonBytes([states, props, ...(roles ?? [])]).length <= limits.MAX_STATE_BYTES) return
  throw new Refusal('too-large', `The state takes over ${limits.MAX_STATE_BYTES} bytes as JSON.`)
}

function readSaying(reader: Reader): [name: string, data: Json, by: string | null] {
  const saying = readJson(reader)
  if (!Array.isArray(saying)) throw new Malformed('no name and data')
  const [name, data, by]: unknown[] = saying
  checkKey('A name', name)
  if (by !== null) checkKey('An avatar', by)
  return [name, frozen(checkedData(data)), by]
}

function readJson(reader: Reader): unknown {
  return parseJson(reader.sized(MAX_JSON_BYTES))
}
