// A peer asks another to dial it back, to learn whether it can be reached. The asker names only a port, at the address
// that the question came from, so it cannot make a peer dial a third party.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { multiaddr } from '@multiformats/multiaddr'
import { Bucket, type Contact } from '../../../overlay/index.js'
import { within } from '../../async/signals.js'
import { hangUp } from '../node/connections.js'
import { openStream } from '../node/dial.js'
import { readUpTo } from '../node/io.js'
import { DIAL_BACK_PROTOCOL } from '../node/protocols.js'
import { hostOf } from '../node/reach.js'

const DIAL_MS = 5000
const ANSWER_MS = 3 * DIAL_MS
const CALLS = { burst: 4, perSecond: 0.2 }
const MAX_ANSWER_BYTES = 64

export interface DialBack {
  /** The asker's address, as the other sees it. */
  host: string
  isReached: boolean
}

export function offerDialBack(node: Libp2p): Promise<void> {
  const calls = new Bucket(CALLS)
  const answer = async (stream: Stream, { remoteAddr, remotePeer }: Connection, signal: AbortSignal): Promise<void> => {
    const [host, [low, high]] = [hostOf(remoteAddr), await readUpTo(stream, 2, signal)]
    if (host === undefined || high === undefined || !calls.take(performance.now())) throw new Error('no dial-back')
    const address = multiaddr(
      `/${host.includes(':') ? 'ip6' : 'ip4'}/${host}/tcp/${low + 256 * high}/ws/p2p/${remotePeer.toString()}`
    )
    const connection = await within(DIAL_MS, signal, signal => node.dial(address, { signal, force: true })).catch(
      () => undefined
    )
    // libp2p also tries the peer's other addresses, of which one may work on a local network.
    const isReached = connection !== undefined && hostOf(connection.remoteAddr) === host
    if (connection) void hangUp(connection)
    stream.send(Uint8Array.of(Number(isReached), ...new TextEncoder().encode(host)))
    await stream.close({ signal })
  }
  return node.handle(
    DIAL_BACK_PROTOCOL,
    (stream, connection) => within(ANSWER_MS, undefined, signal => answer(stream, connection, signal)),
    { maxInboundStreams: 1 }
  )
}

/** `port` is that of this peer's WebSockets. Undefined if the contact will not say. */
export function askDialBack(node: Libp2p, contact: Contact, port: number): Promise<DialBack | undefined> {
  return within(ANSWER_MS, undefined, async signal => {
    const { stream } = await openStream(node, {
      contact,
      protocol: DIAL_BACK_PROTOCOL,
      transports: ['tcp', 'websockets'],
      signal
    })
    stream.send(Uint8Array.of(port & 255, port >> 8))
    const bytes = await readUpTo(stream, MAX_ANSWER_BYTES, signal)
    return bytes.length > 1
      ? { host: new TextDecoder().decode(bytes.subarray(1)), isReached: bytes[0] === 1 }
      : undefined
  }).catch(() => undefined)
}
