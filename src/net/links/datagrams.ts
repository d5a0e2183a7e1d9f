// WebRTC's unreliable channel. On other transports there is none, and links send everything on their stream.
import type { Connection } from '@libp2p/interface'
import { MAX_UNRELIABLE_FRAME_BYTES } from '../../../overlay/index.js'
import { hangUp } from '../node/connections.js'
import { peerConnectionOf } from '../patches/webrtc.js'

/** Both ends create it without negotiation; libp2p's own channels count up from 0. */
const CHANNEL_ID = 1000
/** Behind more than this, a pose would arrive after its successor was due. */
const MAX_BUFFERED_BYTES = 8192

interface Datagrams {
  /** Successive links share a connection, so each has a token: a late datagram must not reach the next link. */
  listen(receive: (frame: Uint8Array) => void): { token: number; stop(): void }
  /** `closed` leaves the frame to the caller. */
  send(token: number, frame: Uint8Array): 'sent' | 'shed' | 'closed'
}

const channels = new WeakMap<Connection, Datagrams | undefined>()

/** Call it for every new connection: it also makes sure that WebRTC's resources are freed with it. */
export function datagramsOf(connection: Connection): Datagrams | undefined {
  if (!channels.has(connection)) channels.set(connection, open(connection))
  return channels.get(connection)
}

function open(connection: Connection): Datagrams | undefined {
  const peerConnection = peerConnectionOf(connection)
  if (!peerConnection) return undefined
  try {
    const options = { negotiated: true, id: CHANNEL_ID, ordered: false, maxRetransmits: 0 }
    const channel = peerConnection.createDataChannel('', options)
    // The other end's closing shows here at once, and in the connection's state only many seconds later.
    channel.addEventListener('close', () => void hangUp(connection), { once: true })
    return multiplex(channel)
  } catch {
    return undefined
  }
}

function multiplex(channel: RTCDataChannel): Datagrams {
  const receivers = new Map<number, (frame: Uint8Array) => void>()
  let tokens = 0
  channel.binaryType = 'arraybuffer'
  channel.addEventListener('message', ({ data }) => {
    if (typeof data === 'string') return
    const bytes = new Uint8Array(data as ArrayBuffer)
    if (bytes.length <= 1 + MAX_UNRELIABLE_FRAME_BYTES) receivers.get(bytes[0])?.(bytes.subarray(1))
  })
  return {
    listen(receive) {
      while (receivers.has(tokens & 0xff)) tokens++
      const token = tokens++ & 0xff
      receivers.set(token, receive)
      return { token, stop: () => receivers.delete(token) }
    },
    send(token, frame) {
      try {
        if (channel.readyState !== 'open') return 'closed'
        if (channel.bufferedAmount > MAX_BUFFERED_BYTES) return 'shed'
        const bytes = new Uint8Array(1 + frame.length)
        bytes[0] = token
        bytes.set(frame, 1)
        channel.send(bytes)
        return 'sent'
      } catch {
        return 'closed'
      }
    }
  }
}
