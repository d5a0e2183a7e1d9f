// A WebRTC connection between a leader and one screen, which carries lines of JSON in order. `send` would not do: it
// takes 30 small messages a second.
import { connect } from '../../kit/voice/connection.js'

/** Every browser takes a message of this size. */
const CHUNK_BYTES = 16_384
/** Chromium queues no more than this. */
const MAX_LINE_LENGTH = 16 * 2 ** 20

export const encoded = (message: object): Uint8Array<ArrayBuffer> =>
  new TextEncoder().encode(`${JSON.stringify(message)}\n`)

export class Line<Incoming> {
  readonly connection: RTCPeerConnection
  readonly #channel: RTCDataChannel
  readonly #life = new AbortController()
  /** Aborts once it has ended, for any reason. */
  readonly ended = this.#life.signal

  constructor(iceServers: string[], hear: (message: Incoming) => void) {
    const connection = (this.connection = connect(iceServers))
    const channel = (this.#channel = connection.createDataChannel('wall', { negotiated: true, id: 0 }))
    const decoder = new TextDecoder()
    let text = ''
    channel.binaryType = 'arraybuffer'
    channel.addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) =>
      this.#orClose(() => {
        const chunk = decoder.decode(data, { stream: true })
        text += chunk
        if (text.length > MAX_LINE_LENGTH) throw new Error('A line is too long.')
        if (!chunk.endsWith('\n')) return
        const message = JSON.parse(text) as Incoming
        text = ''
        hear(message)
      })
    )
    channel.addEventListener('close', () => this.close())
    connection.addEventListener('connectionstatechange', () => connection.connectionState === 'failed' && this.close())
    addEventListener('pagehide', () => this.close(), { signal: this.ended })
  }

  get isOpen(): boolean {
    return this.#channel.readyState === 'open'
  }

  get queuedBytes(): number {
    return this.#channel.bufferedAmount
  }

  /** Does nothing unless it is open. */
  send(line: Uint8Array<ArrayBuffer>): void {
    this.#orClose(() => {
      for (let at = 0; at < line.length && this.isOpen; at += CHUNK_BYTES)
        this.#channel.send(line.subarray(at, at + CHUNK_BYTES))
    })
  }

  close(): void {
    this.connection.close()
    this.#life.abort()
  }

  #orClose(action: () => void): void {
    try {
      action()
    } catch (error) {
      console.warn('The line between the leader and a screen is closed.', error)
      this.close()
    }
  }
}
