// A DIS network: UDP over IPv4.
import { createSocket } from 'node:dgram'
import { VorldError } from '../../api/errors.js'
import { bind, textOf, type Endpoint } from '../udp.js'

/** Holds a few seconds of a large exercise, if the system grants this much. */
const RECEIVE_BUFFER_BYTES = 16 << 20

export interface NetworkOptions {
  listen: Endpoint
  targets: readonly Endpoint[]
  /** Targets may then be broadcast addresses. */
  broadcast?: boolean
  /** A group to join, and the address of the interface to use for it. */
  multicast?: { group: string; via?: string }
  /** Hears of each kind of failure to send, once. */
  warn: (text: string) => void
}

export interface Network {
  readonly address: Endpoint
  send: (datagram: Uint8Array) => void
  /** Returns a function that stops listening. */
  listen(listener: (datagram: Uint8Array, from: Endpoint) => void): () => void
  /** Once all is sent. */
  close(): Promise<void>
}

export async function openNetwork({ listen, targets, broadcast, multicast, warn }: NetworkOptions): Promise<Network> {
  // All programs on a machine hear a broadcast, but only one of them a unicast: sharing that port would steal PDUs.
  const socket = createSocket({ type: 'udp4', reuseAddr: broadcast === true || multicast !== undefined })
  await bind(socket, listen, 'DIS')
  try {
    if (broadcast) socket.setBroadcast(true)
    if (multicast) socket.addMembership(multicast.group, multicast.via)
    if (multicast?.via) socket.setMulticastInterface(multicast.via)
  } catch (error) {
    socket.close()
    const { code } = error as NodeJS.ErrnoException
    const where = multicast ? `the group ${multicast.group}` : textOf(listen)
    throw new VorldError('unreachable', `Cannot listen for DIS on ${where} (${code}).`)
  }
  for (let bytes = RECEIVE_BUFFER_BYTES; bytes > socket.getRecvBufferSize(); bytes /= 2) {
    try {
      socket.setRecvBufferSize(bytes)
    } catch {
      // macOS refuses more than its limit, where Linux grants the limit.
    }
  }
  const warned = new Set<string>()
  const warnOnce = (text: string): unknown => warned.has(text) || (warned.add(text) && warn(text))
  socket.on('error', ({ message }) => warnOnce(`The DIS socket failed: ${message}`))
  let lastSent: Promise<unknown> = Promise.resolve()
  const sendTo = (target: Endpoint, datagram: Uint8Array): Promise<unknown> =>
    new Promise(sent =>
      socket.send(datagram, target.port, target.host, (error: NodeJS.ErrnoException | null) => {
        const advice = error?.code === 'EACCES' ? '; a broadcast address needs --broadcast' : ''
        sent(error && warnOnce(`Cannot send to ${textOf(target)} (${error.code})${advice}.`))
      })
    )
  return {
    address: { host: listen.host, port: socket.address().port },
    send(datagram) {
      for (const target of targets) lastSent = sendTo(target, datagram)
    },
    listen(listener) {
      const hear = (datagram: Buffer, { address, port }: { address: string; port: number }): void =>
        listener(datagram, { host: address, port })
      socket.on('message', hear)
      return () => void socket.off('message', hear)
    },
    close: () => lastSent.then(() => new Promise(closed => socket.close(closed)))
  }
}
