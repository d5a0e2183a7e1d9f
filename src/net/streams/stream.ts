// One stream to or from a keeper: messages, each after its length in 32 bits. An empty one only says "still reading".
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../../overlay/index.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../../model/limits.js'
import type { Opened } from '../node/dial.js'
import { Pipe } from '../node/io.js'

const HEAD_BYTES = 4

interface MessageReader {
  /** Takes the stream in pieces cut anywhere, and throws `Malformed`. */
  read(chunk: Uint8Array): void
  /** Room taken by a message that has not all arrived. */
  readonly heldBytes: number
}

export function framed(messages: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(messages.reduce((sum, { length }) => sum + HEAD_BYTES + length, 0))
  const view = new DataView(bytes.buffer)
  let at = 0
  for (const message of messages) {
    view.setUint32(at, message.length, true)
    bytes.set(message, at + HEAD_BYTES)
    at += HEAD_BYTES + message.length
  }
  return bytes
}

/** Each message is a copy of its own. */
export function messageReader(take: (message: Uint8Array) => void): MessageReader {
  let isHead = true
  let wanted = HEAD_BYTES
  let buffer: Uint8Array = new Uint8Array(0)
  let filled = 0
  return {
    get heldBytes() {
      return buffer.length
    },
    read(chunk) {
      for (let at = 0; at < chunk.length;) {
        const piece = chunk.subarray(at, (at += wanted - filled))
        // It grows with what arrives, so that a stated length alone costs nothing.
        const needed = Math.min(wanted, 2 * (filled + piece.length))
        if (filled + piece.length > buffer.length) buffer = concatBytes(buffer, new Uint8Array(needed - buffer.length))
        buffer.set(piece, filled)
        filled += piece.length
        if (filled < wanted) return
        const whole = buffer
        const length: number = isHead ? new DataView(whole.buffer).getUint32(0, true) : 0
        if (length > MAX_STREAM_MESSAGE_BYTES) throw new Malformed('message too long')
        if (!isHead) take(whole)
        ;[isHead, wanted, buffer, filled] = [length === 0, length || HEAD_BYTES, new Uint8Array(0), 0]
      }
    }
  }
}

interface StreamEvents {
  message(message: Uint8Array): void
  /** Called when a message is left unfinished. False ends the stream. */
  mayHold(): boolean
  /** Once, when nothing more can be written. */
  closed(): void
}

export class KeeperStream {
  readonly isDialled: boolean
  /** When a message last passed either way. */
  usedAt = performance.now()
  readonly reader = messageReader(message => {
    this.usedAt = performance.now()
    this.owedSweeps ??= 0
    this.events.message(message)
  })
  private readonly pipe: Pipe
  /** Sweeps for which an answer has been owed. */
  private owedSweeps?: number
  private silentSweeps?: number
  private closing?: Promise<void>

  constructor(
    readonly opened: Opened,
    private readonly events: StreamEvents
  ) {
    this.isDialled = opened.stream.direction === 'outbound'
    this.pipe = new Pipe(opened.stream, chunk => this.read(chunk))
    void this.pipe.ended.then(() => this.close())
  }

  get unsentBytes(): number {
    return this.opened.stream.writeBufferLength
  }

  write(messages: readonly Uint8Array[]): void {
    this.usedAt = performance.now()
    this.silentSweeps ??= 0
    this.send(messages)
  }

  /** Call it at a steady pace. Returns for how many calls a write has gone unanswered. */
  sweep(): number {
    // Not at the first, since a heartbeat may yet carry it.
    if (this.owedSweeps !== undefined && this.owedSweeps++ > 0) this.send([new Uint8Array(0)])
    return this.silentSweeps === undefined ? 0 : ++this.silentSweeps
  }

  /** After what was written; what the other end has sent meanwhile still arrives. Never rejects. */
  close(): Promise<void> {
    if (this.closing) return this.closing
    this.closing = this.pipe.close()
    this.events.closed()
    return this.closing
  }

  private send(messages: readonly Uint8Array[]): void {
    this.owedSweeps = undefined
    this.pipe.write(framed(messages))
  }

  private read(chunk: Uint8Array): void {
    this.silentSweeps = undefined
    this.reader.read(chunk)
    if (this.reader.heldBytes <= HEAD_BYTES) return
    this.owedSweeps ??= 0
    if (!this.events.mayHold()) throw new Malformed('too much is unfinished')
  }
}
