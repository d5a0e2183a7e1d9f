// Sends the microphone and the camera to one listener.
import { vetted } from './candidates.js'
import { connect, describe, keepToFewCodecs } from './connection.js'
import type { Devices, Medium } from './devices.js'
import type { OutgoingLine } from './lines.js'

const BITS_A_SECOND: Record<Medium, number> = { audio: 32_000, video: 100_000 }
/** A telephone's codec has this one rate, and Chromium refuses it under a lower limit. */
const PCMU_BITS_A_SECOND = 64_000

export class Transmission implements OutgoingLine {
  readonly #connection: RTCPeerConnection
  readonly #senders: Array<[Medium, RTCRtpSender]>

  constructor(iceServers: string[]) {
    this.#connection = connect(iceServers)
    this.#senders = (['audio', 'video'] as const).map(medium => {
      const sendEncodings = [{ maxBitrate: BITS_A_SECOND[medium] }]
      const transceiver = this.#connection.addTransceiver(medium, { direction: 'sendonly', sendEncodings })
      keepToFewCodecs(transceiver, medium)
      return [medium, transceiver.sender]
    })
  }

  get state(): string {
    return this.#connection.connectionState
  }

  offer(): Promise<string> {
    return describe(this.#connection)
  }

  async accept(answer: string): Promise<void> {
    if (!/ opus\//i.test(answer)) {
      const [[, microphone]] = this.#senders
      const parameters = microphone.getParameters()
      parameters.encodings[0].maxBitrate = PCMU_BITS_A_SECOND
      await microphone.setParameters(parameters)
    }
    await this.#connection.setRemoteDescription({ type: 'answer', sdp: vetted(answer, location.hostname) })
  }

  carry(tracks: Devices['tracks']): void {
    for (const [medium, sender] of this.#senders)
      if (sender.track !== (tracks[medium] ?? null)) sender.replaceTrack(tracks[medium] ?? null).catch(() => {})
  }

  close(): void {
    this.#connection.close()
  }
}
