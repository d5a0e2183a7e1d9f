// The codec of `LINKS`: changes to slots, as runs. A run is a byte, and then a short id for each slot that it fills.
import { MAX_LINKS } from '../limits.js'
import { NO_SHORT_ID } from '../peers/known.js'
import { Malformed, type Reader, type Writer } from './bytes.js'
import { LINKS } from './codes.js'

/** A slot, or `MAX_LINKS` plus the number of slots after the last one, less one. */
const SLOT_MASK = 63
const IS_TAKEN = 64
const HAS_NEXT = 128

/** Takes the changes to one list in rising order of slots. */
export class LinkListWriter {
  private headAt = -1
  private lastSlot = -1

  constructor(private readonly writer: Writer) {}

  add(slot: number, shortId: number): void {
    const { writer, headAt } = this
    const isTaken = shortId !== NO_SHORT_ID
    const follows = headAt >= 0 && isTaken && slot === this.lastSlot + 1
    const head = follows ? writer.bytes[headAt] & SLOT_MASK : 0
    if (head >= MAX_LINKS && head < SLOT_MASK) writer.bytes[headAt]++
    else {
      if (headAt < 0) writer.u8(LINKS)
      else writer.bytes[headAt] |= HAS_NEXT
      this.headAt = writer.length
      writer.u8((follows ? MAX_LINKS : slot) | (isTaken ? IS_TAKEN : 0))
    }
    if (isTaken) writer.u24(shortId)
    this.lastSlot = slot
  }
}

export function readLinkList(reader: Reader, set: (slot: number, shortId: number) => void): void {
  let slot = -1
  let head
  do {
    head = reader.u8()
    const value = head & SLOT_MASK
    if (value < MAX_LINKS) slot = value - 1
    for (let left = Math.max(0, value - MAX_LINKS); left >= 0; left--) {
      if (++slot >= MAX_LINKS) throw new Malformed('a slot beyond the cap')
      set(slot, head & IS_TAKEN ? reader.u24() : NO_SHORT_ID)
    }
  } while (head & HAS_NEXT)
}
