// A caller's ends of the WebRTC calls of kit/voice. They carry PCMU, which every browser has, so no Opus is needed here.
import { isIP } from 'node:net'
import { Audio, PeerConnection, type RtcConfig, type Track } from 'node-datachannel'
import { parse, write, type MediaDescription } from 'sdp-transform'
import { vetted, withCandidates } from '../../../../kit/voice/candidates.js'
import { GATHER_MS, type IncomingLine, type OutgoingLine } from '../../../../kit/voice/lines.js'
import { SAMPLE_RATE } from '../audio/frames.js'
import { JitterBuffer } from '../audio/jitter-buffer.js'
import { CODEC_NAMES, PCMU, readPacket, samplesOf } from '../audio/rtp.js'

export interface Ice {
  configuration: RtcConfig
  /** This machine's address, as those who join know it. */
  ownHost: string
}

class Line {
  protected readonly connection: PeerConnection
  protected readonly tracks: Track[] = []

  constructor(private readonly ice: Ice) {
    this.connection = new PeerConnection('', { ...ice.configuration, disableAutoNegotiation: true })
  }

  get state(): string {
    return this.connection.state()
  }

  close(): void {
    for (const track of this.tracks) track.close()
    this.connection.close()
  }

  protected async describe(type: 'offer' | 'answer'): Promise<string> {
    await new Promise<void>(resolve => {
      setTimeout(resolve, GATHER_MS).unref()
      this.connection.onGatheringStateChange(state => state === 'complete' && resolve())
      this.connection.setLocalDescription(type)
    })
    return withCandidates(this.connection.localDescription()!.sdp, () => true)
  }

  /** A page's mDNS names are not looked up: its own checks show where it is. */
  protected hear(sdp: string, type: 'offer' | 'answer'): void {
    const usable = withCandidates(vetted(sdp, this.ice.ownHost), address => isIP(address) !== 0)
    this.connection.setRemoteDescription(usable.replaceAll('a=end-of-candidates\r\n', ''), type)
  }
}

export class Mouthpiece extends Line implements OutgoingLine {
  constructor(ice: Ice, ssrc: number) {
    super(ice)
    const audio = new Audio('0', 'SendOnly')
    audio.addAudioCodec(PCMU, `${CODEC_NAMES[PCMU]}/${SAMPLE_RATE}`)
    audio.addSSRC(ssrc, 'caller', 'caller', 'voice')
    this.tracks.push(this.connection.addTrack(audio))
  }

  offer(): Promise<string> {
    return this.describe('offer')
  }

  async accept(answer: string): Promise<void> {
    this.hear(answer, 'answer')
  }

  send(packet: Buffer): void {
    // Its own thread may close the track at any moment.
    try {
      if (this.tracks[0].isOpen()) this.tracks[0].sendMessageBinary(packet)
    } catch {}
  }
}

/** node-datachannel accepts all that is offered, so the offer is cut down to PCMU, and its camera switched off. */
function narrowed(offered: MediaDescription): MediaDescription {
  const stream = { ...offered, msid: [], ext: [], rtcpFb: [] }
  if (stream.type !== 'audio') return { ...stream, direction: 'inactive' }
  const rtp = stream.rtp.filter(({ payload }) => payload === PCMU)
  if (rtp.length === 0) throw new Error('The offer has no PCMU.')
  return { ...stream, payloads: String(PCMU), rtp, fmtp: [] }
}

export class Earpiece extends Line implements IncomingLine {
  readonly buffer = new JitterBuffer()

  async answer(offer: string): Promise<string> {
    this.connection.onTrack(track => {
      this.tracks.push(track)
      track.onMessage(datagram => {
        const packet = readPacket(datagram)
        const samples = packet && samplesOf(packet)
        if (samples) this.buffer.put(packet, samples)
      })
    })
    const session = parse(offer)
    this.hear(write({ ...session, media: session.media.map(narrowed) }), 'offer')
    return this.describe('answer')
  }
}
