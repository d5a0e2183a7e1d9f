// Admission to a private world. On each new connection both ends prove that they hold the world's secret and show their
// credentials. Until then no stream of any other protocol moves.
// @libp2p/pnet would not do: it does not cover WebRTC.
import type { Connection, Libp2p, PeerId, Stream } from '@libp2p/interface'
import { byteStream } from '@libp2p/utils'
import { hmac } from '@noble/hashes/hmac.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { concatBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { Malformed, Reader, Writer } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { ignore, within } from '../../async/signals.js'
import { hangUp } from './connections.js'
import { ADMISSION_PROTOCOL } from './protocols.js'

export const NONCE_BYTES = 32
export const PROOF_BYTES = 32
/** How long a stranger can hold a connection. */
const ADMISSION_MS = 5000

/** For credentials, and for a notice. */
const MAX_PART_BYTES = 128 << 10

/** Judges those who have the secret. A `challenge` is good for one end of one handshake. */
export interface Doorkeeper {
  credentials(challenge: Uint8Array): Uint8Array
  /** Returns a notice if they are refused. Throws `Malformed`. */
  check(connection: Connection, challenge: Uint8Array, credentials: Uint8Array): Uint8Array | undefined
  /** Takes the other end's notice, and returns the error that it amounts to. */
  refused(notice: Uint8Array): Error
}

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

function sized(part: Uint8Array = new Uint8Array(0)): Uint8Array {
  const writer = new Writer(3 + part.length)
  writer.u24(part.length)
  writer.raw(part)
  return writer.view()
}

interface Check {
  admitted: Promise<void>
  /** Takes the stream on which the dialler begins the handshake. */
  accept: (stream: Stream) => void
}

/** Call it before the node starts. */
export async function requireAdmission(
  node: Libp2p,
  worldId: string,
  secret: Uint8Array,
  doorkeeper: Doorkeeper
): Promise<void> {
  const checks = new WeakMap<Connection, Check>()

  async function exchange(stream: Stream, connection: Connection, signal: AbortSignal): Promise<void> {
    const bytes = byteStream(stream, { maxBufferSize: 2 * MAX_PART_BYTES })
    const read = async (length: number): Promise<Uint8Array> => (await bytes.read({ bytes: length, signal })).slice()
    const readSized = async (): Promise<Uint8Array> => {
      const length = new Reader(await read(3)).u24()
      if (length > MAX_PART_BYTES) throw new Malformed('too long')
      return length > 0 ? read(length) : new Uint8Array(0)
    }
    const isDialler = connection.direction === 'outbound'
    const nonce = randomBytes(NONCE_BYTES)
    const [dialler, listener] = isDialler ? [node.peerId, connection.remotePeer] : [connection.remotePeer, node.peerId]
    if (isDialler) stream.send(nonce)
    const theirNonce = await read(NONCE_BYTES)
    const nonces = isDialler ? concatBytes(nonce, theirNonce) : concatBytes(theirNonce, nonce)
    const proofs = (['dialler', 'listener'] as const).map(by =>
      proofOf(secret, by, { worldId, dialler, listener, nonces })
    )
    const [own, theirs] = isDialler ? proofs : proofs.reverse()
    if (!isDialler) stream.send(concatBytes(nonce, own))
    if (!matches(theirs, await read(PROOF_BYTES))) throw refusal()
    stream.send(concatBytes(isDialler ? own : new Uint8Array(0), sized(doorkeeper.credentials(own))))

    const notice = doorkeeper.check(connection, theirs, await readSized())
    stream.send(sized(notice))
    const verdict = await readSized()
    stream.close().catch(ignore)
    // The other end closes once it has read the notice.
    if (notice) await read(1).catch(ignore)
    // One who is refused has no say.
    if (notice) throw new Error('the other end is not a member')
    if (verdict.length > 0) throw doorkeeper.refused(verdict)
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
