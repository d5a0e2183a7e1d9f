// One link of the overlay, on one libp2p stream.
import type { Connection } from '@libp2p/interface'
import { Malformed, MAX_UNRELIABLE_FRAME_BYTES } from '../../../overlay/index.js'
import { datagramsOf } from './datagrams.js'
import type { Opened } from '../node/dial.js'
import { Pipe } from '../node/io.js'
import { CREDIT, encodeFrame, encodeWord, frameReader, TOKEN } from './framing.js'

/**
 * The muxer and the kernel take hundreds of kilobytes before they push back, which on a slow link is minutes of stale
 * poses. So the reader reports its progress, and the writer stays at most a window ahead.
 */
export const WINDOW_BYTES = 16_384
const CREDIT_BYTES = 4096
/** Against a peer that gives credit and does not read. */
const MAX_BUFFERED_BYTES = 262_144

/** None is called from inside a method of the link, nor after `close`. */
interface LinkEvents {
  frame(frame: Uint8Array): void
  drained(): void
  closed(): void
}

export interface Link {
  readonly connection: Connection
  /** False once the window is full, until `drained`. */
  send(frame: Uint8Array, reliable: boolean): boolean
  /** After what was sent. Resolves when the other end has closed too, or after a timeout. */
  close(): Promise<void>
}

export function createLink({ stream, connection }: Opened, events: LinkEvents, counts: { unreliable: number }): Link {
  let isOver = false
  let unreadBytes = 0
  let uncreditedBytes = 0
  let remoteToken: number | undefined
  const datagrams = datagramsOf(connection)
  const inbox = datagrams?.listen(frame => events.frame(frame))

  const read = frameReader({
    frame(frame) {
      for (uncreditedBytes += frame.length; uncreditedBytes >= CREDIT_BYTES; uncreditedBytes -= CREDIT_BYTES) {
        if (!isOver) pipe.write(encodeWord(CREDIT))
      }
      if (!isOver) events.frame(frame)
    },
    credit() {
      if (unreadBytes < CREDIT_BYTES) throw new Malformed('credit for what was never sent')
      const wasFull = unreadBytes >= WINDOW_BYTES
      unreadBytes -= CREDIT_BYTES
      if (wasFull && unreadBytes < WINDOW_BYTES && !isOver) events.drained()
    },
    token(token) {
      remoteToken = token
    }
  })

  const pipe = new Pipe(stream, chunk => isOver || read(chunk))

  async function close(): Promise<void> {
    if (isOver) return
    isOver = true
    inbox?.stop()
    await pipe.close()
  }

  stream.maxWriteBufferLength = MAX_BUFFERED_BYTES
  void pipe.ended.then(() => {
    if (isOver) return
    void close()
    events.closed()
  })
  if (inbox) pipe.write(encodeWord(TOKEN + inbox.token))

  return {
    connection,
    send(frame, reliable) {
      const fits = !reliable && frame.length <= MAX_UNRELIABLE_FRAME_BYTES
      const outcome = fits && datagrams && remoteToken !== undefined ? datagrams.send(remoteToken, frame) : 'closed'
      if (outcome === 'sent') counts.unreliable++
      if (outcome === 'closed') {
        unreadBytes += frame.length
        pipe.write(encodeFrame(frame))
      }
      return unreadBytes < WINDOW_BYTES
    },
    close
  }
}
