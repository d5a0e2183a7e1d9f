// A call's WebRTC connection. There is no trickle ICE: each side sends one description with all its candidates.
import { iceServerOf } from '../../src/browser.js'
import { withCandidates } from './candidates.js'
import { GATHER_MS } from './lines.js'

/** `urls` are as for `enterWorld`, which has checked them. */
export function connect(urls: string[]): RTCPeerConnection {
  return new RTCPeerConnection({ iceServers: urls.map(iceServerOf), bundlePolicy: 'max-bundle' })
}

/** With all of a browser's codecs, the session description would not fit in a message. PCMU is for telephones. */
export function keepToFewCodecs(transceiver: RTCRtpTransceiver, kind: 'audio' | 'video'): void {
  const codecs = RTCRtpReceiver.getCapabilities(kind)?.codecs.filter(({ mimeType }) =>
    /\/(opus|pcmu|vp8)$/i.test(mimeType)
  )
  if (codecs?.length) transceiver.setCodecPreferences(codecs)
}

export async function describe(connection: RTCPeerConnection, edited?: RTCSessionDescriptionInit): Promise<string> {
  await connection.setLocalDescription(edited)
  await new Promise(resolve => {
    setTimeout(resolve, connection.iceGatheringState === 'complete' ? 0 : GATHER_MS)
    connection.addEventListener('icecandidate', ({ candidate }) => candidate ?? resolve(undefined))
  })
  return withCandidates(withoutStrayFeedback(connection.localDescription!.sdp), () => true)
}

/** Firefox lists feedback for the codecs that it was told to leave out, and Chromium refuses such a description. */
function withoutStrayFeedback(sdp: string): string {
  return sdp.replace(/^a=rtcp-fb:(\d+) .*\r\n/gm, (line, codec) => (sdp.includes(`a=rtpmap:${codec} `) ? line : ''))
}
