// The little of an SDP that a data channel needs. It fits a QR code, and a stranger's SDP never reaches the browser.
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js'
import * as s from '../../wire/schema.js'

const MAX_CANDIDATES = 10
/** From the least preferred to the most. */
const TYPES = ['relay', 'srflx', 'host'] as const
/** An IP address, or the mDNS name behind which a browser hides one. Any other name would be looked up. */
const HOST = /^(\d{1,3}(\.\d{1,3}){3}|[\da-f]*:[\da-f:.]+|[\da-f-]{36}\.local)$/i
const ICE_TEXT = /^[\w+/]{4,}$/

export const description = s.struct({
  ufrag: s.text(64, ICE_TEXT),
  password: s.text(64, ICE_TEXT),
  /** SHA-256, of the DTLS certificate. */
  fingerprint: s.fixed(32),
  candidates: s.list(s.struct({ type: s.choice(TYPES), host: s.text(48, HOST), port: s.upTo(65_535) }), MAX_CANDIDATES)
})

export type Description = s.Of<typeof description>
type Candidate = Description['candidates'][number]

export function candidatesIn(sdp: string): Candidate[] {
  const found = [...sdp.matchAll(/^a=candidate:\S+ 1 udp \d+ (\S+) (\d+) typ (relay|srflx|host)/gim)]
    .map(([, host, port, type]) => ({ type: type as Candidate['type'], host, port: Number(port) }))
    .filter(({ host }) => HOST.test(host))
  // In turns, so that a machine with many interfaces still gives each type.
  const turnOf = (one: Candidate): number => found.filter(({ type }) => type === one.type).indexOf(one)
  return found.toSorted((a, b) => turnOf(a) - turnOf(b)).slice(0, MAX_CANDIDATES)
}

export function describe(sdp: string): Description {
  const value = (name: string): string => new RegExp(`^a=${name}(\\S+)`, 'im').exec(sdp)?.[1] ?? ''
  const fingerprint = hexToBytes(value('fingerprint:sha-256 ').replaceAll(':', ''))
  return { ufrag: value('ice-ufrag:'), password: value('ice-pwd:'), fingerprint, candidates: candidatesIn(sdp) }
}

/** The offerer begins DTLS, since the answerer's handshake would time out while a person carries the answer back. */
export function remoteDescription(type: 'offer' | 'answer', remote: Description): RTCSessionDescriptionInit {
  const lines = [
    'v=0',
    'o=- 1 1 IN IP4 0.0.0.0',
    's=-',
    't=0 0',
    'a=group:BUNDLE 0',
    'm=application 9 UDP/DTLS/SCTP webrtc-datachannel',
    'c=IN IP4 0.0.0.0',
    'a=mid:0',
    `a=ice-ufrag:${remote.ufrag}`,
    `a=ice-pwd:${remote.password}`,
    'a=ice-options:trickle',
    `a=fingerprint:sha-256 ${bytesToHex(remote.fingerprint).toUpperCase().match(/../g)!.join(':')}`,
    `a=setup:${type === 'offer' ? 'active' : 'passive'}`,
    'a=sctp-port:5000'
  ]
  return { type, sdp: `${lines.join('\r\n')}\r\n` }
}

/** Those of each `round` differ in foundation and priority, so that ICE takes them for new ones. */
export function remoteCandidates({ candidates }: Description, round: number): RTCIceCandidateInit[] {
  return candidates.map(({ type, host, port }, index) => {
    const serial = round * MAX_CANDIDATES + index
    const priority = (1 + TYPES.indexOf(type)) * 2 ** 29 - serial
    const related = type === 'host' ? '' : ' raddr 0.0.0.0 rport 0'
    return { sdpMid: '0', candidate: `candidate:${serial} 1 udp ${priority} ${host} ${port} typ ${type}${related}` }
  })
}
