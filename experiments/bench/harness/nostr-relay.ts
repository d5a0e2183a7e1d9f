// An independent Nostr relay, for tests and the lab: @nostr-relay/core, which checks each event's form and signature.
import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { EventRepository, type Event, type Logger } from '@nostr-relay/common'
import { NostrRelay } from '@nostr-relay/core'
import { Validator } from '@nostr-relay/validator'
import { WebSocketServer } from 'ws'

export interface RunningRelay {
  url: string
  port: number
  /** All that it was sent, and those of them that it was asked to store. */
  events: Event[]
  stored: Event[]
  readonly sockets: number
  /** Without a goodbye. */
  kill(): Promise<void>
}

const SILENT: Logger = { setLogLevel() {}, debug() {}, info() {}, warn() {}, error() {} }

export async function startRelay({ host = '127.0.0.1', port = 0 } = {}): Promise<RunningRelay> {
  const [events, stored]: Event[][] = [[], []]
  class Recorder extends EventRepository {
    isSearchSupported = (): boolean => false
    upsert = (event: Event): { isDuplicate: boolean } => ({ isDuplicate: stored.push(event) < 0 })
    find = (): Event[] => []
    destroy = async (): Promise<void> => {}
  }
  const [relay, validator] = [new NostrRelay(new Recorder(), { logger: SILENT }), new Validator()]
  const server = new WebSocketServer({ host, port })
  server.on('connection', socket => {
    const take = async (data: Buffer): Promise<void> => {
      const message = await validator.validateIncomingMessage(data)
      if (message[0] === 'EVENT') events.push(message[1])
      await relay.handleMessage(socket, message)
    }
    relay.handleConnection(socket)
    socket.on('message', (data: Buffer) => void take(data).catch(() => socket.close()))
    socket.on('close', () => relay.handleDisconnect(socket))
  })
  await once(server, 'listening')
  const taken = (server.address() as AddressInfo).port
  return {
    url: `ws://${host}:${taken}/`,
    port: taken,
    events,
    stored,
    get sockets() {
      return server.clients.size
    },
    async kill() {
      for (const socket of server.clients) socket.terminate()
      await new Promise(closed => server.close(closed))
    }
  }
}
