// Reads PDUs that stand back to back. open-dis reads each one's fixed part. Its lists are read here: it leaves records
// as opaque numbers, and misses the padding between a comment's texts.
import { COMMENT_LAYOUT, Damaged, finite, HEADER_BYTES, LAYOUTS, RECORD_BYTES, textOf } from './layouts.js'
import * as pdu from './types.js'

/** With the bytes at which it begins and ends. One that is damaged may still have its `head`. */
export type Reading = { at: number } & (
  | { kind: 'known'; pdu: pdu.Pdu; end: number }
  | { kind: 'unknown'; pdu: pdu.Unknown; end: number }
  | { kind: 'damaged'; problem: string; head?: pdu.Unknown }
)

const VERSIONS = { oldest: 4, newest: 7 }
const NO_PDU = `it is no DIS PDU of versions ${VERSIONS.oldest} to ${VERSIONS.newest}`
/** Emissions, designators and radios, which begin with their entity. */
const OF_AN_ENTITY = { first: 23, last: 28 }
const SIGNAL_BYTES = 32
const EXPLOSION = 2
/** Of those that the standard defines. */
const LAST = { type: 72, family: 13 }
/** The family of each standard type, from 1, as a hexadecimal digit. */
const FAMILIES = '122133333355555555555566444666447777888899999bbbbbaaaaaaaaaaaaaaa1122dd1'

export function* readPdus(bytes: Uint8Array): Generator<Reading> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  for (let at = 0; at < bytes.length;) {
    // Version 7 pads between the PDUs of one datagram.
    if (at > 0 && bytes[at] === 0) {
      at++
      continue
    }
    const [left, version] = [bytes.length - at, bytes[at]]
    if (!isVersion(version)) return yield { kind: 'damaged', at, problem: NO_PDU }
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

const isVersion = (byte: number): boolean => byte >= VERSIONS.oldest && byte <= VERSIONS.newest

export function isStandard(type: number, family: number): boolean {
  return type > 0 && type <= LAST.type && family > 0 && family <= LAST.family
}

/** Some senders leave the length at 0. A PDU then ends where its layout says, or else at the next header. */
function impliedLength(bytes: Uint8Array): number {
  const layout = LAYOUTS.get(bytes[2])
  if (layout) return layout.bytes + RECORD_BYTES * (layout.countAt ? (bytes[layout.countAt] ?? 0) : 0)
  const dataEnd = bytes[2] === pdu.SIGNAL ? SIGNAL_BYTES + Math.ceil((256 * bytes[28] + bytes[29]) / 8) : 0
  for (let at = HEADER_BYTES; at + HEADER_BYTES <= bytes.length; at++) {
    if (!isVersion(bytes[at]) || !isStandard(bytes[at + 2], bytes[at + 3])) continue
    const length = 256 * bytes[at + 8] + bytes[at + 9]
    if (bytes[at] === bytes[0] && bytes[at + 1] === bytes[1] && length === 0) return at
    // Data looks like another sender's header more easily, so that needs more evidence.
    const hasFamily = FAMILIES[bytes[at + 2] - 1] === bytes[at + 3].toString(16)
    const fits = length === 0 || (length >= HEADER_BYTES && at + length <= bytes.length)
    if (at >= dataEnd && hasFamily && fits) return at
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
  if (type === pdu.COMMENT) return { type, ...header, entity: idAt(view, HEADER_BYTES), text: commentOf(view) }
  const layout = LAYOUTS.get(type)
  if (!layout) return undefined
  const { bytes, countAt } = layout
  const fixed = layout.read(bytesAt(view, 0, bytes))
  const isExplosion = type === pdu.DETONATION && ((header.status >> 4) & 3) === EXPLOSION
  return {
    type,
    ...header,
    ...fixed,
    ...(isExplosion && { explosion: { material: view.getUint16(80), force: finite(view.getFloat32(84)) } }),
    ...(countAt && { records: recordsOf(view, bytes, view.getUint8(countAt)) })
  } as pdu.Pdu
}

function readUnknown(type: number, header: pdu.Header, view: DataView): pdu.Unknown {
  if (type < OF_AN_ENTITY.first || type > OF_AN_ENTITY.last) return { type, ...header }
  const named = { type, ...header, entity: idAt(view, HEADER_BYTES) }
  if (type !== pdu.SIGNAL || view.byteLength < SIGNAL_BYTES) return named
  const [radio, encoding, link, bits, samples] = [18, 20, 22, 28, 30].map(at => view.getUint16(at))
  return { ...named, signal: { radio, encoding, link, sampleRate: view.getUint32(24), bits, samples } }
}

function bytesAt(view: DataView, at: number, length: number): Uint8Array {
  if (at + length > view.byteLength) throw new RangeError()
  return new Uint8Array(view.buffer, view.byteOffset + at, length)
}

function recordsOf(view: DataView, at: number, count: number): pdu.VariableRecord[] {
  return Array.from({ length: count }, (_, index) => {
    const { buffer, byteOffset } = bytesAt(view, at + index * RECORD_BYTES, RECORD_BYTES)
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
  let at = COMMENT_LAYOUT.bytes + 8 * view.getUint32(24)
  for (let left = view.getUint32(28); left > 0; left--) {
    const bytes = Math.ceil(view.getUint32(at + 4) / 8)
    texts.push(textOf(bytesAt(view, at + 8, bytes)))
    at += 8 + 8 * Math.ceil(bytes / 8)
  }
  return texts.join(' ').trim()
}

function idAt(view: DataView, at: number): pdu.Id {
  return [view.getUint16(at), view.getUint16(at + 2), view.getUint16(at + 4)]
}
