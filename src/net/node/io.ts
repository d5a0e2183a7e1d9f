// Reading, writing and closing libp2p streams.
import type { Stream } from '@libp2p/interface'
import { concatBytes } from '@noble/hashes/utils.js'
import { Malformed } from '../../../overlay/index.js'
import { ignore, within } from '../../async/signals.js'

const CLOSE_MS = 1000

/** The first `count` bytes, or all that come. */
export async function readUpTo(stream: Stream, count: number, signal: AbortSignal): Promise<Uint8Array> {
  signal.addEventListener('abort', () => stream.abort(new Error('given up')))
  let bytes: Uint8Array = new Uint8Array(0)
  for await (const chunk of stream) {
    bytes = concatBytes(bytes, chunk.subarray())
    if (bytes.length >= count) break
  }
  return bytes.subarray(0, count)
}

/** A long-lived stream. It is aborted if a write fails, or if `read` throws `Malformed`. */
export class Pipe {
  /** Resolves when nothing more can arrive. */
  readonly ended: Promise<void>

  constructor(
    private readonly stream: Stream,
    read: (chunk: Uint8Array) => void
  ) {
    this.ended = new Promise(resolve => {
      if (stream.readableEnded || stream.status !== 'open') resolve()
      for (const name of ['end', 'close'] as const) stream.addEventListener(name, () => resolve(), { once: true })
    })
    stream.addEventListener('message', ({ data }) => {
      try {
        read(data.subarray())
      } catch (error) {
        if (!(error instanceof Malformed)) throw error
        stream.abort(error)
      }
    })
  }

  write(bytes: Uint8Array): void {
    try {
      this.stream.send(bytes)
    } catch (error) {
      this.stream.abort(error as Error)
    }
  }

  /** After what was written. Resolves when the other end has closed too, or after a timeout. */
  async close(): Promise<void> {
    await within(CLOSE_MS, undefined, signal => Promise.all([this.stream.close({ signal }), this.ended])).catch(ignore)
    this.stream.abort(new Error('closed'))
  }
}
