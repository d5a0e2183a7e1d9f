// Chat and application messages pass through other peers, so each is signed by the person who sent it.
import { concatBytes } from '@noble/hashes/utils.js'
import {
  Malformed,
  MAX_PEER_RECORD_BYTES,
  Reader,
  Writer,
  type PeerRecord,
  type Delivery
} from '../../../overlay/index.js'
import { isSigned, SIGNATURE_BYTES, type Person } from '../../identity/keys.js'
import { TAG_BYTES } from './cipher.js'

const KINDS = ['chat', 'text', 'bytes'] as const
const SCOPES: Array<Delivery['scope']> = ['range', 'peer', 'point']
export const MAX_CHAT_BYTES = 1024
/** With a peer record and a signature, it fits the overlay's payload. */
export const MAX_MESSAGE_BYTES = 7168

export interface Message {
  kind: (typeof KINDS)[number]
  /** Counts the messages of this incarnation, so that a replay shows. */
  sequence: number
  body: Uint8Array
}

/** Signed but not sent: a message cannot be passed off as another incarnation's, as for another peer, or as a broadcast. */
function address(scope: Delivery['scope'], from: number, to: number): Uint8Array {
  const writer = new Writer(13)
  writer.u8(SCOPES.indexOf(scope))
  writer.u48(from)
  writer.u48(scope === 'peer' ? to : 0)
  return writer.view()
}

interface Addressing {
  world: Uint8Array
  person: Person
  peerRecord: PeerRecord
  scope: Delivery['scope']
  /** The recipient's incarnation id, for the scope `peer`. */
  to: number
  /** For a recipient that may not know the sender. */
  withPeerRecord: boolean
}

export function encodeMessage(
  { kind, sequence, body }: Message,
  { world, person, peerRecord, scope, to, withPeerRecord }: Addressing
): Uint8Array {
  const writer = new Writer(16 + peerRecord.bytes.length + body.length)
  writer.u8(KINDS.indexOf(kind))
  writer.varint(sequence)
  writer.sized(withPeerRecord ? peerRecord.bytes : new Uint8Array(0))
  writer.sized(body)
  const signature = person.sign('message', world, address(scope, peerRecord.incarnation, to), writer.view())
  return concatBytes(writer.view(), signature)
}

interface Recipient {
  world: Uint8Array
  ownIncarnation: number
  readPeerRecord(bytes: Uint8Array): PeerRecord | undefined
}

/** Undefined for anything malformed, forged, or from a sender whose peer record is not to hand. */
export function decodeMessage(
  delivery: Delivery,
  recipient: Recipient,
  verify = isSigned
): { message: Message; peerRecord: PeerRecord } | undefined {
  const { scope, from, payload } = delivery
  try {
    const reader = new Reader(payload)
    const kind = KINDS[reader.varint(KINDS.length - 1)]
    const sequence = reader.varint()
    const enclosed = reader.sized(MAX_PEER_RECORD_BYTES)
    const body = reader.sized(kind === 'chat' ? MAX_CHAT_BYTES : MAX_MESSAGE_BYTES + (scope === 'peer' ? TAG_BYTES : 0))
    const signature = reader.raw(SIGNATURE_BYTES)
    if (!reader.isDone || (kind === 'chat' && scope !== 'range')) return undefined
    const peerRecord = delivery.peerRecord ?? recipient.readPeerRecord(enclosed)
    if (peerRecord?.incarnation !== from) return undefined
    const [route, signed] = [address(scope, from, recipient.ownIncarnation), payload.subarray(0, -SIGNATURE_BYTES)]
    if (!verify(peerRecord.person, signature, 'message', recipient.world, route, signed)) return undefined
    return { message: { kind, sequence, body }, peerRecord }
  } catch (error) {
    if (error instanceof Malformed) return undefined
    throw error
  }
}
