// G.711 in RTP (RFC 3550 and 3551).
import { randomInt } from 'node:crypto'
import g711 from 'alawmulaw/dist/alawmulaw.js'
import { RtpPacket } from 'rtp.js/packets'

export const [PCMU, PCMA] = [0, 8] as const
/** G.711's two static payload types. */
export type Law = typeof PCMU | typeof PCMA
export const CODEC_NAMES = { [PCMU]: 'PCMU', [PCMA]: 'PCMA' }
const CODECS = { [PCMU]: g711.mulaw, [PCMA]: g711.alaw }

export interface Packet {
  type: number
  ssrc: number
  timestamp: number
  payload: Uint8Array
}

export const isLaw = (type: number): type is Law => type === PCMU || type === PCMA

const viewOf = ({ buffer, byteOffset, byteLength }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, byteLength)
const bytesOf = ({ buffer, byteOffset, byteLength }: DataView): Buffer => Buffer.from(buffer, byteOffset, byteLength)

/** Undefined for anything else, RTCP included. */
export function readPacket(datagram: Uint8Array): Packet | undefined {
  try {
    const packet = new RtpPacket(viewOf(datagram))
    const [type, ssrc, timestamp] = [packet.getPayloadType(), packet.getSsrc(), packet.getTimestamp()]
    return { type, ssrc, timestamp, payload: bytesOf(packet.getPayload()) }
  } catch {
    return undefined
  }
}

export function samplesOf({ type, payload }: Packet): Int16Array | undefined {
  return isLaw(type) ? CODECS[type].decode(payload) : undefined
}

/** Numbers the packets of one stream. */
export class RtpWriter {
  readonly ssrc = randomInt(1, 2 ** 31)
  #sequence = randomInt(2 ** 15)
  #timestamp = randomInt(2 ** 32)
  #beginsTalk = true

  write(frame: Int16Array, law: Law): Buffer {
    const packet = new RtpPacket()
    packet.setPayloadType(law)
    packet.setSsrc(this.ssrc)
    packet.setSequenceNumber(this.#sequence++ & 0xffff)
    packet.setTimestamp(this.#timestamp)
    packet.setMarker(this.#beginsTalk)
    packet.setPayload(viewOf(CODECS[law].encode(frame)))
    this.skip(frame)
    this.#beginsTalk = false
    return bytesOf(packet.getView())
  }

  /** Lets a frame's time pass with nothing sent. */
  skip(frame: Int16Array): void {
    this.#timestamp = (this.#timestamp + frame.length) >>> 0
    this.#beginsTalk = true
  }
}
