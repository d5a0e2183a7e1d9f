// One line, on one libp2p stream: messages, each after its length in 32 bits. An empty one only says "still reading".
import type { Connection, StreamMessageEvent } from '@libp2p/interface'
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../../overlay/index.js'
import { ignore, within } from '../../async/signals.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../../model/limits.js'
import type { Opened } from '../node/dial.js'

const HEAD_BYTES = 4
const CLOSE_MS = 1000

export interface MessageReader {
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

export interface LineEvents {
  message(message: Uint8Array): void
  /** Called when a message is left unfinished. False ends the line. */
  mayHold(): boolean
  /** Once, when nothing more can be written. */
  closed(): void
}

export interface Line {
  readonly connection: Connection
  readonly isDialled: boolean
  readonly heldBytes: number
  readonly unsentBytes: number
  /** When a message last passed either way. */
  readonly usedAt: number
  write(messages: readonly Uint8Array[]): void
  /** Call it at a steady pace. Returns for how many calls something written has met with silence. */
  sweep(): number
  /** After what was written; what the other end has sent meanwhile still arrives. Never rejects. */
  close(): Promise<void>
}

export function createLine({ stream, connection }: Opened, events: LineEvents): Line {
  let closing: Promise<void> | undefined
  let usedAt = performance.now()
  let owesAnswer = false
  let silentSweeps: number | undefined
  const reader = messageReader(message => {
    usedAt = performance.now()
    owesAnswer = true
    events.message(message)
  })
  const ended = new Promise<void>(resolve => {
    if (stream.readableEnded || stream.status !== 'open') resolve()
    for (const name of ['end', 'close'] as const) stream.addEventListener(name, () => resolve(), { once: true })
  })

  function send(messages: readonly Uint8Array[]): void {
    owesAnswer = false
    try {
      stream.send(framed(messages))
    } catch (error) {
      stream.abort(error as Error)
    }
  }

  function onMessage({ data }: StreamMessageEvent): void {
    silentSweeps = undefined
    try {
      reader.read(data.subarray())
      if (reader.heldBytes <= HEAD_BYTES) return
      owesAnswer = true
      if (!events.mayHold()) throw new Malformed('too much is unfinished')
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      stream.abort(error)
    }
  }

  function close(): Promise<void> {
    if (closing) return closing
    closing = within(CLOSE_MS, undefined, signal => Promise.all([stream.close({ signal }), ended]))
      .catch(ignore)
      .then(() => stream.abort(new Error('line closed')))
    events.closed()
    return closing
  }

  stream.addEventListener('message', onMessage)
  void ended.then(close)

  return {
    connection,
    isDialled: stream.direction === 'outbound',
    get heldBytes() {
      return reader.heldBytes
    },
    get unsentBytes() {
      return stream.writeBufferLength
    },
    get usedAt() {
      return usedAt
    },
    write(messages) {
      usedAt = performance.now()
      silentSweeps ??= 0
      send(messages)
    },
    sweep() {
      if (owesAnswer) send([new Uint8Array(0)])
      return silentSweeps === undefined ? 0 : ++silentSweeps
    },
    close
  }
}
