// A message that is too long for one payload travels in pieces. If one is lost, so is the message.
import { concatBytes } from '@noble/hashes/utils.js'
import { MAX_PAYLOAD_BYTES, type Reader } from '../../overlay/index.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import { encoded } from '../wire/fields.js'
import { PIECE } from './codes.js'

const PIECE_BYTES = MAX_PAYLOAD_BYTES - 100
const MAX_PIECES = Math.ceil(MAX_STREAM_MESSAGE_BYTES / PIECE_BYTES) + 1
const MAX_HELD_BYTES = 4 * MAX_STREAM_MESSAGE_BYTES
const MAX_HELD_MESSAGES = 1024
const KEEP_MS = 15_000

interface Partial {
  readonly pieces: Map<number, Uint8Array>
  readonly at: number
  bytes: number
}

export class Fragments {
  private serial = 0
  private readonly partials = new Map<string, Partial>()
  private heldBytes = 0

  cut(message: Uint8Array): Uint8Array[] {
    const count = Math.ceil(message.length / PIECE_BYTES)
    const serial = (this.serial = (this.serial + 1) % 2 ** 28)
    return Array.from({ length: count }, (_, index) =>
      encoded(writer => {
        writer.u8(PIECE)
        for (const number of [serial, count, index]) writer.varint(number)
        writer.sized(message.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES))
      })
    )
  }

  /** The whole message, once this is its last piece. */
  read(now: number, sender: string, reader: Reader): Uint8Array | undefined {
    const [serial, count] = [reader.varint(), reader.varint(MAX_PIECES)]
    const [index, piece] = [reader.varint(count - 1), reader.sized(PIECE_BYTES)]
    const key = `${sender} ${serial} ${count}`
    for (const [oldest, { at }] of this.partials) {
      if (now - at < KEEP_MS && this.heldBytes < MAX_HELD_BYTES && this.partials.size < MAX_HELD_MESSAGES) break
      this.forget(oldest)
    }
    const partial = this.partials.get(key) ?? { pieces: new Map<number, Uint8Array>(), at: now, bytes: 0 }
    if (partial.pieces.has(index)) return undefined
    this.partials.set(key, partial)
    partial.pieces.set(index, piece)
    // A piece keeps its whole payload alive.
    partial.bytes += PIECE_BYTES
    this.heldBytes += PIECE_BYTES
    if (partial.pieces.size < count) return undefined
    this.forget(key)
    return concatBytes(...Array.from({ length: count }, (_, at) => partial.pieces.get(at)!))
  }

  private forget(key: string): void {
    this.heldBytes -= this.partials.get(key)!.bytes
    this.partials.delete(key)
  }
}
