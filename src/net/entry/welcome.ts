// What a newcomer asks of its contact before it can link: the protocol version, the world's definition, and a place.
import type { Libp2p } from '@libp2p/interface'
import { equalBytes, Malformed, PROTOCOL_VERSION, Reader, Writer, type Contact } from '../../../overlay/index.js'
import type { Vector3 } from '../../api/types.js'
import {
  decodeDefinition,
  isOpenedBy,
  MAX_DEFINITION_BYTES,
  worldId,
  type Definition
} from '../../identity/definition.js'
import { VorldError } from '../../api/errors.js'
import { within } from '../../async/signals.js'
import type { Transport } from '../node/addresses.js'
import { openStream, type Attempt } from '../node/dial.js'
import { readUpTo } from '../node/io.js'
import { MAX_PLACE_BYTES, readPlace, writePlace } from './place.js'
import { whyUnreachable } from './unreachable.js'
import { WELCOME_PROTOCOL } from '../node/protocols.js'

const MAX_WELCOME_BYTES = 8 + MAX_DEFINITION_BYTES + MAX_PLACE_BYTES
/** As long as a newcomer waits: a large scene takes a while on a slow link. */
const CLOSE_MS = 10_000

export interface Welcome {
  definition: Definition
  /** Where the contact's avatar is. */
  position: Vector3
}

export function encodeWelcome({ definition, position }: Welcome): Uint8Array {
  const writer = new Writer(8 + definition.bytes.length + MAX_PLACE_BYTES)
  writer.varint(PROTOCOL_VERSION)
  writer.sized(definition.bytes)
  writePlace(writer, position)
  return writer.view()
}

export function offerWelcome(node: Libp2p, current: () => Welcome): Promise<void> {
  return node.handle(
    WELCOME_PROTOCOL,
    async stream => {
      stream.send(encodeWelcome(current()))
      await within(CLOSE_MS, undefined, signal => stream.close({ signal }))
    },
    { maxInboundStreams: 4 }
  )
}

export interface WelcomeRequest {
  world: Uint8Array
  secret?: Uint8Array
  contacts: readonly Contact[]
  transports: readonly Transport[]
  timeoutMs: number
  signal: AbortSignal
}

/** Asks all contacts at once, and takes the first good answer. */
export async function askWelcome(node: Libp2p, request: WelcomeRequest): Promise<Welcome> {
  const { contacts, timeoutMs } = request
  const attempts: Attempt[] = []
  const refusals: VorldError[] = []
  const note = (error: unknown): never => {
    if (error instanceof VorldError) refusals.push(error)
    throw error
  }
  try {
    return await within(timeoutMs, request.signal, signal =>
      Promise.any(contacts.map(contact => welcomeFrom(node, contact, { ...request, signal }, attempts).catch(note)))
    )
  } catch (cause) {
    const message = whyUnreachable(attempts, globalThis.location)
    throw refusals[0] ?? new VorldError('unreachable', message, { cause })
  }
}

export async function welcomeFrom(
  node: Libp2p,
  contact: Contact,
  { world, secret, transports, signal }: Omit<WelcomeRequest, 'contacts' | 'timeoutMs'>,
  attempts?: Attempt[]
): Promise<Welcome> {
  const { stream } = await openStream(node, { contact, protocol: WELCOME_PROTOCOL, transports, attempts, signal })
  try {
    return decodeWelcome(await readUpTo(stream, MAX_WELCOME_BYTES, signal), world, secret)
  } finally {
    stream.abort(new Error('welcome read'))
  }
}

export function decodeWelcome(bytes: Uint8Array, world: Uint8Array, secret?: Uint8Array): Welcome {
  try {
    const reader = new Reader(bytes)
    const version = reader.varint()
    if (version !== PROTOCOL_VERSION) {
      const versions = `protocol version ${version} and this one version ${PROTOCOL_VERSION}`
      throw new VorldError('version', `The invite's peer speaks ${versions}; upgrade the older of the two.`)
    }
    const definition = decodeDefinition(reader.sized(MAX_DEFINITION_BYTES))
    if (!equalBytes(definition.hash, world)) {
      const worlds = `world (${definition.world.id}, not ${worldId(world)})`
      throw new VorldError('foreign-world', `The invite's peer is in another ${worlds}; ask for a new invite.`)
    }
    // Without the secret this peer would check nobody, and so be an open way into a private world.
    if (!isOpenedBy(definition, secret)) {
      throw new VorldError('bad-invite', "The invite lacks its world's secret; ask for a new one.")
    }
    return { definition, position: readPlace(reader) }
  } catch (cause) {
    if (!(cause instanceof Malformed)) throw cause
    throw new VorldError('unreachable', "The invite's peer gave no valid definition of its world.", { cause })
  }
}
