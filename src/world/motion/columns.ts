// A table of integers, a column at a time: its least value, and each row's excess in as few bits as the largest needs.
import { Malformed, type Reader, type Writer } from '../../../overlay/index.js'
import { readWide, writeWide } from '../../wire/fields.js'

/** Eight more still fit a double exactly. */
const MAX_BITS = 44

export function writeColumn(writer: Writer, values: readonly number[]): void {
  const least = Math.min(...values)
  writeWide(writer, least)
  if (values.length === 1) return
  const bits = Math.ceil(Math.log2(Math.max(...values) - least + 1))
  writer.u8(bits)
  let [pending, pendingBits] = [0, 0]
  for (const value of values) {
    pending += (value - least) * 2 ** pendingBits
    for (pendingBits += bits; pendingBits >= 8; pendingBits -= 8) {
      writer.u8(pending % 256)
      pending = Math.floor(pending / 256)
    }
  }
  if (pendingBits > 0) writer.u8(pending)
}

export function readColumn(reader: Reader, rows: number, maxMagnitude: number): number[] {
  const least = readWide(reader, maxMagnitude)
  const bits = rows === 1 ? 0 : reader.varint(MAX_BITS)
  const span = 2 ** bits
  const values: number[] = []
  let [pending, pendingBits] = [0, 0]
  while (values.length < rows) {
    for (; pendingBits < bits; pendingBits += 8) pending += reader.u8() * 2 ** pendingBits
    const value = least + (pending % span)
    if (value > maxMagnitude) throw new Malformed('number out of range')
    values.push(value)
    pending = Math.floor(pending / span)
    pendingBits -= bits
  }
  return values
}
