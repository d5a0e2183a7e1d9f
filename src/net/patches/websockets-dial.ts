// Patches @libp2p/websockets 10.1.21, which dials no address with a path, and lets nobody choose how a socket is opened.
import type { Transport } from '@libp2p/interface'
import type { webSockets } from '@libp2p/websockets'
import type { Multiaddr } from '@multiformats/multiaddr'

type Factory = ReturnType<typeof webSockets>

/** The node's service `reach`. */
interface Rule {
  mayDial(address: Multiaddr): boolean
}

/** What a browser's WebSocket and that of `ws` have in common. */
interface Socket {
  binaryType: string
  close(): void
  addEventListener(name: 'open' | 'error', listener: (event: object) => void): void
}

export interface Dialler {
  accepts: (address: Multiaddr) => boolean
  open: (address: Multiaddr, reach: Rule) => Socket
}

interface Insides extends Transport {
  _connect(address: Multiaddr, options: { signal: AbortSignal }): Promise<Socket>
}

export function withDialler(create: Factory, { accepts, open }: Dialler): Factory {
  return components => {
    const transport = create(components) as Insides
    transport.dialFilter = addresses => addresses.filter(accepts)
    transport._connect = async (address, { signal }) => {
      signal.throwIfAborted()
      const socket = open(address, (components as unknown as { reach: Rule }).reach)
      socket.binaryType = 'arraybuffer'
      const { promise, resolve, reject } = Promise.withResolvers<Socket>()
      const giveUp = (): void => {
        reject(signal.reason)
        socket.close()
      }
      signal.addEventListener('abort', giveUp)
      socket.addEventListener('open', () => resolve(socket))
      // Only Node tells why.
      socket.addEventListener('error', event => reject((event as ErrorEvent).error ?? new Error('no WebSocket')))
      return promise.finally(() => signal.removeEventListener('abort', giveUp))
    }
    return transport
  }
}
