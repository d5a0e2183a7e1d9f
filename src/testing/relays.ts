// Nostr relays for tests, honest or not. Each ends with its test.
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { onTestFinished } from 'vitest'
import { WebSocketServer, type WebSocket } from 'ws'
import { startRelay, type RunningRelay } from '../../experiments/bench/harness/nostr-relay.js'

export async function honestRelay(port?: number): Promise<RunningRelay> {
  const relay = await startRelay({ port })
  onTestFinished(() => relay.kill())
  return relay
}

/** Resolves to its URL. `take` gets each message, with its socket and all that are open. */
export async function scriptedRelay(
  take: (message: unknown[], socket: WebSocket, all: Set<WebSocket>) => void
): Promise<string> {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  server.on('connection', socket => {
    socket.on('error', () => {})
    socket.on('message', (data: Buffer) => take(JSON.parse(data.toString()) as unknown[], socket, server.clients))
  })
  await once(server, 'listening')
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate()
    server.close()
  })
  return `ws://127.0.0.1:${(server.address() as AddressInfo).port}/`
}
