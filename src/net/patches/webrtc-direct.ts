// Patches @libp2p/webrtc 6.0.33, so that WebRTC-direct listens through ice-listener.ts, whose ports are safe to close.
import type * as WebRtc from '@libp2p/webrtc'
import { ignore } from '../../async/signals.js'
import type { StunRequest } from './ice-listener-thread.js'
import { listenForStun } from './ice-listener.js'

interface DirectListener {
  shutdownController: AbortController
  startUDPMuxServer(host: string, port: number, family: 4 | 6): object
  incomingConnection(ufrag: string, host: string, port: number, signal: AbortSignal): Promise<void>
}

export function withSafeClose(create: ReturnType<typeof WebRtc.webRTCDirect>): typeof create {
  return components => {
    const transport = create(components)
    const createListener = transport.createListener.bind(transport)
    transport.createListener = options => {
      const listener = createListener(options)
      const inner = listener as unknown as DirectListener
      const answer = ({ ufrag, host, port }: StunRequest): void => {
        const signal = components.upgrader.createInboundAbortSignal(inner.shutdownController.signal)
        void inner
          .incomingConnection(ufrag, host, port, signal)
          .catch(ignore)
          .finally(() => signal.clear())
      }
      inner.startUDPMuxServer = (host, port, family) => ({
        peerId: components.peerId,
        owner: listener,
        port,
        isIPv4: family === 4,
        isIPv6: family === 6,
        server: listenForStun(host, port, answer)
      })
      return listener
    }
    return transport
  }
}
