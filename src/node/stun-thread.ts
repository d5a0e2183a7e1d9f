// Holds the UDP ports of WebRTC-direct until the process ends, and passes each one's STUN requests on.
import { createRequire } from 'node:module'
import { parentPort, type MessagePort } from 'node:worker_threads'

export interface StunOrder {
  host: string
  port: number
  /** Gets null or an error first, and then each request. */
  channel: MessagePort
}

export interface StunRequest {
  ufrag: string
  host: string
  port: number
}

interface Listener {
  onUnhandledStunRequest(hear: (request: StunRequest) => void): void
}

// The very copy that libp2p uses, since its connections share these sockets.
const { IceUdpMuxListener } = createRequire(import.meta.resolve('@libp2p/webrtc'))('node-datachannel') as {
  IceUdpMuxListener: new (port: number, host: string) => Listener
}
/** By host and port. Collecting a listener would stop it. */
const held = new Map<string, { listener: Listener; channel: MessagePort }>()

parentPort?.on('message', ({ host, port, channel }: StunOrder) => {
  try {
    const where = `${host} ${port}`
    const earlier = held.get(where)
    const listener = earlier?.listener ?? new IceUdpMuxListener(port, host)
    held.set(where, { listener, channel })
    if (!earlier) listener.onUnhandledStunRequest(request => held.get(where)?.channel.postMessage(request))
    channel.postMessage(null)
  } catch (error) {
    channel.postMessage(error)
  }
})
