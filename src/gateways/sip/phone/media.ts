// A phone's sound and keys. Both are taken only from the host of its call, and sound goes nowhere else.
import { SAMPLE_RATE } from '../audio/frames.js'
import { JitterBuffer } from '../audio/jitter-buffer.js'
import { readPacket, RtpWriter, samplesOf, type Packet } from '../audio/rtp.js'
import type { SocketPair } from './rtp-ports.js'
import type { Negotiation } from './sdp.js'

/** By their event codes in RFC 4733. */
export const KEYS = '0123456789*#'
/** The ports below belong to the system's services, and to no phone. */
const LEAST_PORT = 1024
const MAX_EARLY_KEYS = 16

export class Media {
  /** When the phone last sent anything. One that suppresses silence still sends RTCP. */
  heardMs = performance.now()
  hasSpoken = false
  readonly #buffer = new JitterBuffer()
  readonly #writer = new RtpWriter()
  #onKey?: (key: string) => void
  readonly #earlyKeys: string[] = []
  #lastEvent?: Packet
  /** The port that its packets come from, while it claims that other one. */
  #latched?: { port: number; claimedPort: number }

  constructor(
    private readonly sockets: SocketPair,
    private readonly host: string,
    private readonly negotiation: Pick<Negotiation, 'terms'>
  ) {
    const [rtp, rtcp] = sockets
    rtp.on('message', (datagram, { address, port }) => address === host && this.#receive(datagram, port))
    rtcp.on('message', (_, { address }) => address === host && (this.heardMs = performance.now()))
  }

  get isOnHold(): boolean {
    const direction = this.negotiation.terms?.direction
    return direction === 'sendonly' || direction === 'inactive'
  }

  /** Also gets the keys that came before, as those do that a phone dials after the number. */
  listenToKeys(onKey: (key: string) => void): void {
    this.#onKey = onKey
    for (const key of this.#earlyKeys.splice(0)) onKey(key)
  }

  press(key: string): void {
    if (this.#onKey) this.#onKey(key)
    else if (this.#earlyKeys.length < MAX_EARLY_KEYS) this.#earlyKeys.push(key)
  }

  /** The next frame of its voice. */
  take(): Int16Array {
    return this.#buffer.take()
  }

  send(frame: Int16Array): void {
    const { terms } = this.negotiation
    if (!terms || this.isOnHold) return this.#writer.skip(frame)
    // A phone that claims another host is behind NAT, where its port differs too (RFC 4961).
    const isBehindNat = terms.claimed.host !== this.host && this.#latched?.claimedPort === terms.claimed.port
    const port = isBehindNat ? this.#latched!.port : terms.claimed.port
    if (port >= LEAST_PORT) this.sockets[0].send(this.#writer.write(frame, terms.law), port, this.host)
  }

  close(): void {
    for (const socket of this.sockets) socket.close()
  }

  #receive(datagram: Buffer, port: number): void {
    const [packet, { terms }] = [readPacket(datagram), this.negotiation]
    if (!packet || !terms) return
    const claimedPort = terms.claimed.port
    // One host may carry many calls, as a PBX does. The port that it named wins, and else the first to send.
    if (port === claimedPort || this.#latched?.claimedPort !== claimedPort) this.#latched = { port, claimedPort }
    if (port !== this.#latched.port) return
    this.heardMs = performance.now()
    if (packet.type === terms.eventType) return this.#receiveEvent(packet)
    const samples = samplesOf(packet)
    if (!samples) return
    this.hasSpoken = true
    this.#buffer.put(packet, samples)
  }

  /** All packets of one key press have its first timestamp, and may come after the next press has begun. */
  #receiveEvent(packet: Packet): void {
    const last = this.#lastEvent
    const age = last?.ssrc === packet.ssrc ? (last.timestamp - packet.timestamp) | 0 : -1
    if (packet.payload.length < 4 || (age >= 0 && age < 2 * SAMPLE_RATE)) return
    this.#lastEvent = packet
    if (packet.payload[0] < KEYS.length) this.press(KEYS[packet.payload[0]])
  }
}
