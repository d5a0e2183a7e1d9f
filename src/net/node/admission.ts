// A private world's door. On each new connection both ends prove that they hold the world's secret, and until then no
// stream of any other protocol moves. @libp2p/pnet would not do: it does not cover WebRTC.
import type { Connection, Libp2p, PeerId, Stream } from '@libp2p/interface'
import { byteStream } from '@libp2p/utils'
import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { VorldError } from '../../api/errors.js'
import { ignore, within } from '../../async/signals.js'
import { hangUp } from './connections.js'
import { ADMISSION_PROTOCOL } from './protocols.js'

export const NONCE_BYTES = 32
export const PROOF_BYTES = 32
/** How long a stranger can hold a connection. */
const ADMISSION_MS = 5000

export interface Meeting {
  worldId: string
  dialler: PeerId
  listener: PeerId
  /** The dialler's, then the listener's. */
  nonces: Uint8Array
}

/** Good for one end of one meeting: it cannot be replayed, reflected, or passed on by a peer in the middle. */
export function proofOf(secret: Uint8Array, by: 'dialler' | 'listener', meeting: Meeting): Uint8Array {
  const { worldId, dialler, listener, nonces } = meeting
  const words = ['vorld admission', by, worldId, dialler.toString(), listener.toString(), '']
  return hmac(sha256, secret, concatBytes(utf8ToBytes(words.join('\n')), nonces))
}

/** In constant time. */
const matches = (a: Uint8Array, b: Uint8Array): boolean => a.reduce((sum, byte, i) => sum | (byte ^ b[i]), 0) === 0

const refusal = (): VorldError =>
  new VorldError('foreign-world', "The invite's peer is not in this private world; ask for a new invite.")

/** Call it before the node starts. */
export async function guardDoor(node: Libp2p, worldId: string, secret: Uint8Array): Promise<void> {
  const doors = new WeakMap<Connection, { admitted: Promise<void>; knock(stream: Stream): void }>()

  async function exchange(stream: Stream, { direction, remotePeer }: Connection, signal: AbortSignal): Promise<void> {
    const bytes = byteStream(stream, { maxBufferSize: NONCE_BYTES + PROOF_BYTES })
    const read = async (length: number): Promise<Uint8Array> => (await bytes.read({ bytes: length, signal })).slice()
    const own = randomBytes(NONCE_BYTES)
    if (direction === 'outbound') {
      stream.send(own)
      const nonces = concatBytes(own, await read(NONCE_BYTES))
      const meeting = { worldId, dialler: node.peerId, listener: remotePeer, nonces }
      if (!matches(proofOf(secret, 'listener', meeting), await read(PROOF_BYTES))) throw refusal()
      stream.send(proofOf(secret, 'dialler', meeting))
    } else {
      const nonces = concatBytes(await read(NONCE_BYTES), own)
      const meeting = { worldId, dialler: remotePeer, listener: node.peerId, nonces }
      stream.send(concatBytes(own, proofOf(secret, 'listener', meeting)))
      if (!matches(proofOf(secret, 'dialler', meeting), await read(PROOF_BYTES))) throw refusal()
    }
    stream.close().catch(ignore)
  }

  function doorOf(connection: Connection): NonNullable<ReturnType<typeof doors.get>> {
    const known = doors.get(connection)
    if (known) return known
    let knock: (stream: Stream) => void = ignore
    const knocked = new Promise<Stream>(resolve => (knock = resolve))
    const admitted = within(ADMISSION_MS, undefined, async signal => {
      const opening =
        connection.direction === 'inbound'
          ? knocked
          : connection.newStream(ADMISSION_PROTOCOL, { signal, runOnLimitedConnection: true })
      await exchange(await opening, connection, signal)
    }).catch((error: Error) => {
      // A turn later, so that those who wait here learn the cause, and not only that the connection closed.
      setTimeout(() => void hangUp(connection))
      throw error.name === 'UnsupportedProtocolError' ? refusal() : error
    })
    admitted.catch(ignore)
    doors.set(connection, { admitted, knock })
    return { admitted, knock }
  }

  node.addEventListener('connection:open', ({ detail }) => doorOf(detail))
  node.use(async (stream, connection, next) => {
    if (stream.protocol !== ADMISSION_PROTOCOL) await doorOf(connection).admitted
    next(stream, connection)
  })
  await node.handle(ADMISSION_PROTOCOL, (stream, connection) => doorOf(connection).knock(stream), {
    maxInboundStreams: 1,
    runOnLimitedConnection: true
  })
  guards.set(node, connection => doorOf(connection).admitted)
}

const guards = new WeakMap<Libp2p, (connection: Connection) => Promise<void>>()

/** Rejects with the cause if the connection fails the node's door. A public world has none. */
export async function admission(node: Libp2p, connection: Connection): Promise<void> {
  await guards.get(node)?.(connection)
}
