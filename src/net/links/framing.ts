// A link's stream is a run of 16-bit little-endian words: the length of a frame that follows, or a signal.
import { Malformed, MAX_FRAME_BYTES } from '../../../overlay/index.js'

/** "I have read another `CREDIT_BYTES` of frames." */
export const CREDIT = 0xffff
/** Plus a byte: "begin datagrams for this link with this byte." */
export const TOKEN = 0xfe00

export function encodeWord(word: number): Uint8Array {
  return Uint8Array.of(word & 0xff, word >> 8)
}

export function encodeFrame(frame: Uint8Array): Uint8Array {
  const bytes = new Uint8Array(2 + frame.length)
  bytes[0] = frame.length & 0xff
  bytes[1] = frame.length >> 8
  bytes.set(frame, 2)
  return bytes
}

interface FrameSink {
  frame(frame: Uint8Array): void
  credit(): void
  token(token: number): void
}

/** Returns a function that takes the stream in pieces cut anywhere, and throws `Malformed`. */
export function frameReader(sink: FrameSink): (chunk: Uint8Array) => void {
  let lowByte: number | undefined
  let partial: Uint8Array | undefined
  let filled = 0
  return chunk => {
    let at = 0
    while (at < chunk.length) {
      if (partial) {
        const piece = chunk.subarray(at, at + partial.length - filled)
        partial.set(piece, filled)
        filled += piece.length
        at += piece.length
        if (filled < partial.length) return
        const frame = partial
        partial = undefined
        sink.frame(frame)
      } else if (lowByte === undefined) {
        lowByte = chunk[at++]
      } else {
        const word = lowByte | (chunk[at++] << 8)
        lowByte = undefined
        if (word === CREDIT) sink.credit()
        else if ((word & 0xff00) === TOKEN) sink.token(word & 0xff)
        else if (word > MAX_FRAME_BYTES) throw new Malformed('frame too long')
        else if (at + word <= chunk.length) sink.frame(chunk.subarray(at, (at += word)))
        else [partial, filled] = [new Uint8Array(word), 0]
      }
    }
  }
}
