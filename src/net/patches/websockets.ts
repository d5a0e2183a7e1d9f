// Patches @libp2p/websockets 10.1.21, to serve the page on the port of its listener, and to bound what a stranger can
// hold there. It has no option for either.
import type { RequestListener } from 'node:http'
import { createServer, type Server as SecureServer } from 'node:https'
import type { Server, Socket } from 'node:net'
import type { Listener } from '@libp2p/interface'
import { webSockets } from '@libp2p/websockets'
import type { WebSocketServer } from 'ws'
import { ignore } from '../../async/signals.js'

const MAX_SOCKETS = 512
/** Until it becomes a WebSocket, which clears this. */
const IDLE_MS = 20_000
/** A Noise message has at most 64 KiB; the default would let a stranger fill 100 MiB. */
const MAX_WEBSOCKET_MESSAGE_BYTES = 1 << 20

type Pem = Record<'privateKey' | 'pem', string>

interface Insides {
  server: Server
  wsServer: WebSocketServer
  /** It gets the sockets that begin with TLS. */
  https?: SecureServer
  httpRequestHandler: RequestListener
  onWsServerConnection(socket: { on(name: 'error', listener: () => void): void }, request: unknown): void
}

/** With a certificate, the page is served over HTTPS as well. */
export function webSocketsWithPage(
  page: RequestListener | undefined,
  certificate?: Pem
): ReturnType<typeof webSockets> {
  return components => {
    const transport = webSockets()(components)
    const createListener = transport.createListener.bind(transport)
    transport.createListener = options => share(createListener(options), page, certificate)
    return transport
  }
}

function share(listener: Listener, page: RequestListener | undefined, certificate?: Pem): Listener {
  const insides = listener as unknown as Insides
  if (page) insides.httpRequestHandler = page
  if (page && certificate) insides.https = createServer({ key: certificate.privateKey, cert: certificate.pem }, page)
  insides.wsServer.options.maxPayload = MAX_WEBSOCKET_MESSAGE_BYTES

  // Unheard, the error for a malformed WebSocket frame would end the process.
  const admit = insides.onWsServerConnection.bind(insides)
  insides.onWsServerConnection = (socket, request) => {
    socket.on('error', ignore)
    admit(socket, request)
  }

  // Browsers open sockets ahead of need. The listener overlooks those that sent nothing, and then never closes.
  const sockets = new Set<Socket>()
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
