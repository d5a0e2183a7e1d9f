// Patches @libp2p/websockets 10.1.21, to serve the page and TLS on the port of its listener, to say whom a proxy passed
// on, and to bound what a stranger can hold there. It has no option for any of these.
import type { IncomingMessage, RequestListener } from 'node:http'
import type { Server as SecureServer } from 'node:https'
import type { Server, Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import type { Listener } from '@libp2p/interface'
import { webSockets } from '@libp2p/websockets'
import type { WebSocketServer } from 'ws'
import { ignore } from '../../async/signals.js'

const MAX_SOCKETS = 512
/** Until it becomes a WebSocket. */
const IDLE_MS = 20_000
/** A Noise message has at most 64 KiB; the default would let a stranger fill 100 MiB. */
export const MAX_WEBSOCKET_MESSAGE_BYTES = 1 << 20

export interface WebServer {
  page: RequestListener
  /** Makes the server for the sockets that begin with TLS. */
  secure?: () => SecureServer
  /** The IP address that a WebSocket counts as coming from. */
  sourceOf: (request: IncomingMessage) => string
}

interface Arrival {
  socket: Pick<Socket, 'remoteAddress' | 'remotePort'>
  destroy(error: Error): unknown
}

interface Insides {
  server: Server
  wsServer: WebSocketServer
  https?: SecureServer
  httpRequestHandler: RequestListener
  onUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void
  onWsServerConnection(socket: { on(name: 'error', listener: () => void): void }, request: Arrival): void
}

export function webSocketsWithPage(web: WebServer): ReturnType<typeof webSockets> {
  return components => {
    const transport = webSockets()(components)
    const createListener = transport.createListener.bind(transport)
    transport.createListener = options => share(createListener(options), web)
    return transport
  }
}

function share(listener: Listener, { page, secure, sourceOf }: WebServer): Listener {
  const insides = listener as unknown as Insides
  const sockets = new Set<Socket>()
  insides.httpRequestHandler = page
  insides.https = secure?.().on('request', page).on('upgrade', insides.onUpgrade.bind(insides))
  insides.wsServer.options.maxPayload = MAX_WEBSOCKET_MESSAGE_BYTES

  const admit = insides.onWsServerConnection.bind(insides)
  insides.onWsServerConnection = (socket, request: IncomingMessage) => {
    // Unheard, the error for a malformed WebSocket frame would end the process.
    socket.on('error', ignore)
    // Under TLS the request's socket is not the one that has the timeout.
    const { remoteAddress, remotePort } = request.socket
    for (const raw of sockets)
      if (raw.remotePort === remotePort && raw.remoteAddress === remoteAddress) raw.setTimeout(0)
    admit(socket, {
      socket: { remoteAddress: sourceOf(request), remotePort },
      destroy: error => request.destroy(error)
    })
  }

  // Browsers open sockets ahead of need. The listener overlooks those that sent nothing, and then never closes.
  insides.server.maxConnections = MAX_SOCKETS
  insides.server.on('connection', socket => {
    sockets.add(socket)
    socket.on('close', () => sockets.delete(socket)).on('error', ignore)
    socket.setTimeout(IDLE_MS, () => socket.destroy())
  })
  const close = listener.close.bind(listener)
  listener.close = () => {
    for (const socket of sockets) socket.destroy()
    return close()
  }
  return listener
}
