// Patches @libp2p/webrtc 6.0.33, which offers no unreliable channel, and leaks each RTCPeerConnection.
import type { Connection } from '@libp2p/interface'

/** Undefined for other transports. Call it once for each connection: it also arranges to free the result. */
export function peerConnectionOf(connection: Connection): RTCPeerConnection | undefined {
  const peerConnection = (connection as { maConn?: { peerConnection?: RTCPeerConnection } }).maConn?.peerConnection
  if (!peerConnection) return undefined
  // The library holds it until this event, which no browser fires, and Chromium allows 500. The library begins to
  // listen only after a connection has opened, and one may close as it opens.
  const free = (): void => void setTimeout(() => peerConnection.dispatchEvent(new Event('close')))
  if (connection.timeline.close === undefined) connection.addEventListener('close', free, { once: true })
  else free()
  return peerConnection
}
