// A call's WebRTC connection. There is no trickle ICE: each side sends one description with all its candidates.
import { iceServerOf } from '../../src/browser.js'

const GATHER_MS = 2000
const MAX_CANDIDATES = 16
const PRIVATE =
  /^(localhost$|0\.|10\.|127\.|169\.254\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|\[?(::|f[cde][\da-f]{2}:))|\.(local|lan|internal|test)$/i

/** `urls` are as for `enterWorld`, which has checked them. */
export function connect(urls: string[]): RTCPeerConnection {
  return new RTCPeerConnection({ iceServers: urls.map(iceServerOf), bundlePolicy: 'max-bundle' })
}

/** With all of a browser's codecs, the session description would not fit in a message. */
export function keepToOneCodec(transceiver: RTCRtpTransceiver, kind: 'audio' | 'video'): void {
  const codecs = RTCRtpReceiver.getCapabilities(kind)?.codecs.filter(({ mimeType }) => /\/(opus|vp8)$/i.test(mimeType))
  if (codecs?.length) transceiver.setCodecPreferences(codecs)
}

export async function describe(connection: RTCPeerConnection): Promise<string> {
  await connection.setLocalDescription()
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

function withCandidates(sdp: string, isAllowed: (address: string) => boolean): string {
  let count = 0
  const isKept = (line: string): boolean =>
    !line.startsWith('a=candidate:') ||
    (/^\S+ \d+ udp /i.test(line) && isAllowed(line.split(' ')[4] ?? '') && ++count <= MAX_CANDIDATES)
  return sdp
    .split(/\r?\n|\r/)
    .filter(isKept)
    .join('\r\n')
}

/** A page from a public host probes no private address that a stranger names. */
export function vetted(sdp: string, pageHost: string): string {
  const isPublic = (address: string): boolean => /^[\d.]+$|^[23][\da-f]{3}:/i.test(address) && !PRIVATE.test(address)
  return withCandidates(sdp, address => PRIVATE.test(pageHost) || !/[.:]/.test(pageHost) || isPublic(address))
}
