// A telephone line on a real socket: its agent, registration, exchange and dialler.
import { createSocket } from 'node:dgram'
import { setTimeout as delay } from 'node:timers/promises'
import type { URI } from 'sip.js/lib/core/index.js'
import type { Peer } from '../../api/types.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { isLoopback } from '../../platform/node/ports.js'
import { bind, textOf, type Endpoint } from '../udp.js'
import { Dialler } from './dialler.js'
import { Exchange, type ExchangeSettings } from './exchange.js'
import { Agent, type AgentOptions } from './phone/agent.js'
import { Registration } from './phone/registration.js'

/** How long the last BYE and REGISTER may take: time for two retransmissions. */
const GOODBYE_MS = 2000
const POLL_MS = 20
const MAX_WARNED = 64

export interface LineSettings
  extends Pick<AgentOptions, 'account' | 'isWelcome'>, Omit<ExchangeSettings, keyof WorldSettings> {
  port: number
  /** By name. */
  allowed: ReadonlyMap<string, URI>
  /** The names to call at the start. */
  calls: string[]
}

interface WorldSettings extends Pick<ExchangeSettings, 'places' | 'entrance' | 'ice' | 'tell'> {
  say: (text: string) => void
}

export interface Gateway {
  readonly address: Endpoint
  /** Until then, calls are refused. */
  serve(peer: Peer, world: WorldSettings): Promise<void>
  /** Hangs up, unregisters, and frees the port. */
  close(): Promise<void>
}

export async function openGateway(settings: LineSettings, warn: (text: string) => void): Promise<Gateway> {
  const { host, announced, account, isWelcome, allowed } = settings
  const socket = createSocket('udp4')
  await bind(socket, settings, 'SIP')
  const address = { host: announced, port: socket.address().port }
  const warned = new BoundedMap<string, true>(MAX_WARNED)
  const report = (problem: string): void => {
    if (!warned.has(problem)) warn(problem)
    warned.set(problem, true)
  }
  const transmit = (text: string, to: Endpoint): void => {
    if (isLoopback(host) && !isLoopback(to.host)) return report(`${textOf(to)} cannot be reached without --sip-host.`)
    socket.send(text, to.port, to.host)
  }
  const agent = new Agent({ address, account, isWelcome, transmit, warn: report })
  socket.on('error', ({ message }) => report(`The SIP socket failed: ${message}`))
  socket.on('message', (datagram, { address, port }) => port > 0 && agent.receive(datagram, { host: address, port }))
  let exchange: Exchange | undefined
  let registration: Registration | undefined
  let closing: Promise<void> | undefined

  async function close(): Promise<void> {
    const leaving = exchange?.close()
    registration?.stop()
    for (let ms = 0; ms < GOODBYE_MS && !agent.transport.isIdle; ms += POLL_MS) await delay(POLL_MS)
    await leaving
    agent.close()
    socket.close()
  }

  return {
    address,
    async serve(peer, world) {
      exchange = new Exchange(agent, peer, { ...settings, ...world })
      const dialler = new Dialler(exchange, allowed, world.say)
      dialler.listenTo(peer)
      registration = account && new Registration(agent, account, world.tell)
      await registration?.renew()
      for (const name of settings.calls) await dialler.call(name, world.places()[0][1])
    },
    close: () => (closing ??= close())
  }
}
