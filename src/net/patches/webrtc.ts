// Patches @libp2p/webrtc 6.0.33, which offers no unreliable channel, and leaks each RTCPeerConnection.
import type { Connection } from '@libp2p/interface'
import { ignore } from '../../async/signals.js'

type Insides = Partial<Record<'maConn' | 'muxer', { peerConnection?: object }>>

/** All that the library asks of an RTCPeerConnection once its connection has closed. */
const CLOSED = { connectionState: 'closed', close: ignore }

/** Undefined for other transports. Call it once for each connection: it also arranges to free the result. */
export function peerConnectionOf(connection: Connection): RTCPeerConnection | undefined {
  const { maConn, muxer } = connection as Insides
  const peerConnection = maConn?.peerConnection as RTCPeerConnection | undefined
  if (!peerConnection) return undefined
  // Chromium allows 500, closed ones included, until they are collected.
  const free = (): void => {
    peerConnection.close()
    // The library holds it until this event, which no browser fires.
    peerConnection.dispatchEvent(new Event('close'))
    // Each also holds the connection that signalled for it, so a live one would hold a chain of closed ones.
    for (const holder of [maConn, muxer]) if (holder) holder.peerConnection = CLOSED
  }
  // The library begins to listen only after a connection has opened, and one may close as it opens.
  const freeSoon = (): void => void setTimeout(free)
  if (connection.timeline.close === undefined) connection.addEventListener('close', freeSoon, { once: true })
  else freeSoon()
  return peerConnection
}
