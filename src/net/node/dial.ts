// Opens a stream to a contact: on a connection that exists, else at its addresses, else by WebRTC through a neighbour.
import type { Connection, Libp2p, PeerId, Stream } from '@libp2p/interface'
import type { Multiaddr } from '@multiformats/multiaddr'
import type { Contact } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { within } from '../../async/signals.js'
import { addressesOf, peerIdOf, type Transport } from './addresses.js'
import { admission } from './admission.js'
import { carriesLink, hangUp } from './connections.js'
import { dialPatiently, isTimeout } from './signalling.js'
import { signalledAddress } from '../patches/circuit-relay.js'

/** So that a route that swallows packets leaves time for the next. The last has until the caller gives up. */
const ATTEMPT_MS = 3000
export const LAST_ATTEMPT_MS = 10_000

/** One route that was dialled. It has no error while it stays silent. */
export interface Attempt {
  address: Multiaddr
  error?: unknown
}

export interface Dial {
  contact: Contact
  protocol: string
  transports: readonly Transport[]
  /** Peers that can signal for the contact, best first. */
  via?: readonly PeerId[]
  /** Tries them before the contact's addresses. */
  signalsFirst?: boolean
  /** Gains each route as it is tried. */
  attempts?: Attempt[]
  signal: AbortSignal
}

export interface Opened {
  stream: Stream
  connection: Connection
}

const isCircuit = (connection: Connection): boolean => !connection.direct || connection.limits !== undefined

export async function openStream(node: Libp2p, dial: Dial): Promise<Opened> {
  const { contact, protocol, transports, via = [] } = dial
  const peer = peerIdOf(contact.key)
  // The newest, since an older one may be left over from before the peer restarted.
  const existing = (): Connection | undefined =>
    node.getConnections(peer).findLast(connection => connection.status === 'open' && !isCircuit(connection))

  const listed = addressesOf(contact, transports).map(address => address.encapsulate(`/p2p/${peer.toString()}`))
  // One that would be refused must not count as the last, and so cut short the time of the one before it.
  const isDialable = await Promise.all(listed.map(address => node.isDialable(address)))
  const direct = listed.filter((_, index) => isDialable[index])
  // Twice even with one neighbour: signalling fails when both ends dial at once, or just after a connection closed.
  const signalled = via.length > 0 ? [via[0], via[1] ?? via[0]].map(relay => signalledAddress(relay, peer)) : []
  const routes: Array<Multiaddr | undefined> = dial.signalsFirst ? [...signalled, ...direct] : [...direct, ...signalled]
  if (existing()) routes.unshift(undefined)

  // The first handshake is given up in time, since one that hangs cannot be told from one that is slow.
  const connect = (route: Multiaddr, signal: AbortSignal): Promise<Connection> =>
    route === signalled.at(-1) ? dialPatiently(node, route, signal) : node.dial(route, { signal, force: true })

  let failure: unknown = new Error('no route')
  for (const [index, route] of routes.entries()) {
    const isLast = index === routes.length - 1 && route !== undefined
    const attempt: Attempt | undefined = route && { address: route }
    if (attempt) dial.attempts?.push(attempt)
    const isSignalling = route !== undefined && signalled.includes(route) && !existing()
    let connection: Connection | undefined
    try {
      return await within(isLast ? LAST_ATTEMPT_MS : ATTEMPT_MS, dial.signal, async signal => {
        connection = existing() ?? (route && (await connect(route, signal)))
        if (!connection) throw new Error('the connection closed')
        await admission(node, connection)
        const stream = await connection.newStream(protocol, { signal })
        // Only now is it sure that the other end has finished signalling too.
        for (const other of node.getConnections(peer)) {
          if (isCircuit(other) && other.direction === 'outbound') void hangUp(other)
        }
        return { stream, connection }
      })
    } catch (error) {
      const isRefused = error instanceof VorldError || (error as Error).name === 'UnsupportedProtocolError'
      if (dial.signal.aborted || (connection && isRefused)) throw error
      // A handshake that used up the attempt's time leaves a good connection.
      if (connection && !carriesLink(connection) && !(isSignalling && isTimeout(error))) await hangUp(connection)
      failure = error
      if (attempt) attempt.error = error
      // libp2p needs a turn to drop an aborted dial; until then, another to that peer joins it and fails with it.
      await new Promise(resolve => setTimeout(resolve))
    }
  }
  throw failure
}
