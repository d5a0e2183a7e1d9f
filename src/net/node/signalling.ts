// Dials by WebRTC through a neighbour. On a busy machine that can take longer than any caller waits, and a handshake that
// began anew each time would never end. So once the far end takes part, it runs on, and the next dial joins it.
import type { Connection, Libp2p } from '@libp2p/interface'
import type { Multiaddr } from '@multiformats/multiaddr'
import { within } from '../../async/signals.js'

/** The far end gives up after this long. */
const HANDSHAKE_MS = 10_000
/** Reported when the far end has accepted the signalling stream. */
const OFFERED = 'webrtc:send-sdp-offer'

/** `signal` ends the handshake, unless it aborts with a `TimeoutError` after the far end has been heard from. */
export function dialPatiently(node: Libp2p, address: Multiaddr, signal: AbortSignal): Promise<Connection> {
  const unwanted = new AbortController()
  let hasOffered = false
  const onProgress = ({ type }: { type: string }): void => void (hasOffered ||= type === OFFERED)
  signal.addEventListener('abort', () => (hasOffered && isTimeout(signal.reason)) || unwanted.abort(signal.reason))
  return within(HANDSHAKE_MS, unwanted.signal, limit => node.dial(address, { signal: limit, force: true, onProgress }))
}

export const isTimeout = (error: unknown): boolean => (error as Error | undefined)?.name === 'TimeoutError'
