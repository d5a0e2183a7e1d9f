// Writes PDUs. open-dis writes the fixed part of each, and the lists are written here.
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { COMMENT_LAYOUT, LAYOUTS, RECORD_BYTES } from './layouts.js'
import * as pdu from './types.js'

const EVERYONE: pdu.Id = [0xffff, 0xffff, 0xffff]
const HOUR_MS = 3_600_000

/** A relative one, for a clock of the sender's own. */
export function timestampOf(ms: number): number {
  return 2 * Math.floor(((ms % HOUR_MS) / HOUR_MS) * 2 ** 31)
}

export function writePdu(one: Exclude<pdu.Pdu, pdu.EntityUpdate>): Uint8Array {
  if (one.type === pdu.COMMENT) return writeComment(one)
  const layout = LAYOUTS.get(one.type)!
  const parts = layout.countAt && 'records' in one ? one.records.filter(pdu.isArticulation) : []
  const bytes = layout.write(one, RECORD_BYTES * parts.length)
  if (layout.countAt) bytes[layout.countAt] = parts.length
  for (const [index, { change, attachedTo, type, value }] of parts.entries()) {
    const record = new DataView(bytes.buffer, layout.bytes + RECORD_BYTES * index)
    record.setUint8(1, change)
    record.setUint16(2, attachedTo)
    record.setUint32(4, type)
    record.setFloat32(8, value)
  }
  return bytes
}

/** One variable datum: its id, its length in bits, and the text, padded to 8 bytes. */
function writeComment(comment: pdu.Comment): Uint8Array {
  const [text, at] = [utf8ToBytes(`${comment.text}\0`), COMMENT_LAYOUT.bytes]
  const bytes = COMMENT_LAYOUT.write({ ...comment, receiver: EVERYONE }, 8 + 8 * Math.ceil(text.length / 8))
  bytes[at - 1] = 1
  new DataView(bytes.buffer).setUint32(at + 4, 8 * text.length)
  bytes.set(text, at + 8)
  return bytes
}
