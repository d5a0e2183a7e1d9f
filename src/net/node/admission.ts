// Admission to a private world. On each new connection both ends prove that they hold the world's secret, and until then no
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

export interface Handshake {
  worldId: string
  dialler: PeerId
  listener: PeerId
  /** The dialler's, then the listener's. */
  nonces: Uint8Array
}

/** Valid for one end of one handshake: it cannot be replayed, reflected, or passed on by a peer in the middle. */
export function proofOf(secret: Uint8Array, by: 'dialler' | 'listener', handshake: Handshake): Uint8Array {
  const { worldId, dialler, listener, nonces } = handshake
  const words = ['vorld admission', by, worldId, dialler.toString(), listener.toString(), '']
  return hmac(sha256, secret, concatBytes(utf8ToBytes(words.join('\n')), nonces))
}

/** In constant time. */
const matches = (a: Uint8Array, b: Uint8Array): boolean => a.reduce((sum, byte, i) => sum | (byte ^ b[i]), 0) === 0

const refusal = (): VorldError =>
  new VorldError('foreign-world', "The invite's peer is not in this private world; ask for a new invite.")

interface Check {
  admitted: Promise<void>
  /** Takes the stream on which the dialler begins the handshake. */
  accept: (stream: Stream) => void
}

/** Call it before the node starts. */
export async function requireSecret(node: Libp2p, worldId: string, secret: Uint8Array): Promise<void> {
  const checks = new WeakMap<Connection, Check>()

  async function exchange(stream: Stream, { direction, remotePeer }: Connection, signal: AbortSignal): Promise<void> {
    const bytes = byteStream(stream, { maxBufferSize: NONCE_BYTES + PROOF_BYTES })
    const read = async (length: number): Promise<Uint8Array> => (await bytes.read({ bytes: length, signal })).slice()
    const own = randomBytes(NONCE_BYTES)
    if (direction === 'outbound') {
      stream.send(own)
      const nonces = concatBytes(own, await read(NONCE_BYTES))
      const handshake = { worldId, dialler: node.peerId, listener: remotePeer, nonces }
      if (!matches(proofOf(secret, 'listener', handshake), await read(PROOF_BYTES))) throw refusal()
      stream.send(proofOf(secret, 'dialler', handshake))
    } else {
      const nonces = concatBytes(await read(NONCE_BYTES), own)
      const handshake = { worldId, dialler: remotePeer, listener: node.peerId, nonces }
      stream.send(concatBytes(own, proofOf(secret, 'listener', handshake)))
      if (!matches(proofOf(secret, 'dialler', handshake), await read(PROOF_BYTES))) throw refusal()
    }
    stream.close().catch(ignore)
  }

  function checkOf(connection: Connection): Check {
    const known = checks.get(connection)
    if (known) return known
    const { promise: accepted, resolve: accept } = Promise.withResolvers<Stream>()
    const admitted = within(ADMISSION_MS, undefined, async signal => {
      const opening =
        connection.direction === 'inbound'
          ? accepted
          : connection.newStream(ADMISSION_PROTOCOL, { signal, runOnLimitedConnection: true })
      await exchange(await opening, connection, signal)
    }).catch((error: Error) => {
      // A turn later, so that those who wait here learn the cause, and not only that the connection closed.
      setTimeout(() => void hangUp(connection))
      throw error.name === 'UnsupportedProtocolError' ? refusal() : error
    })
    admitted.catch(ignore)
    checks.set(connection, { admitted, accept })
    return { admitted, accept }
  }

  node.addEventListener('connection:open', ({ detail }) => checkOf(detail))
  node.use(async (stream, connection, next) => {
    if (stream.protocol !== ADMISSION_PROTOCOL) await checkOf(connection).admitted
    next(stream, connection)
  })
  await node.handle(ADMISSION_PROTOCOL, (stream, connection) => checkOf(connection).accept(stream), {
    maxInboundStreams: 1,
    runOnLimitedConnection: true
  })
  guards.set(node, connection => checkOf(connection).admitted)
}

const guards = new WeakMap<Libp2p, (connection: Connection) => Promise<void>>()

/** Rejects with the cause if the other end is not admitted. A public world admits all. */
export async function admission(node: Libp2p, connection: Connection): Promise<void> {
  await guards.get(node)?.(connection)
}
