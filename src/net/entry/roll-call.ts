// Which peers of a person are running. A newcomer asks its contacts, and each passes the question on to the peers of
// that person that it knows. Only a signature over the question counts, so a peer that has crashed holds no slot, and
// nobody else can claim that one is held.
import type { Connection, Libp2p, Stream } from '@libp2p/interface'
import { bytesToHex, concatBytes, randomBytes } from '@noble/hashes/utils.js'
import { Bucket, equalBytes, Reader, Writer, type Contact } from '../../../overlay/index.js'
import { isSigned, KEY_BYTES, SIGNATURE_BYTES, type Person } from '../../identity/keys.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { ignore, sharedController, within } from '../../async/signals.js'
import { tellIfBanned } from '../members/notices.js'
import { keyOf, peerIdOf, type Transport } from '../node/addresses.js'
import { openStream } from '../node/dial.js'
import { readUpTo } from '../node/io.js'
import { rollCallProtocol } from '../node/protocols.js'

const NONCE_BYTES = 16
const QUESTION_BYTES = 1 + KEY_BYTES + NONCE_BYTES
const CLAIM_BYTES = 4 + KEY_BYTES
const ANSWER_BYTES = CLAIM_BYTES + SIGNATURE_BYTES
const MAX_KNOWN = 4096
/** Of one person's peers, those heard of last. */
const MAX_FORWARDED = 32
const FORWARD_RATE = { burst: 256, perSecond: 32 }
const FORWARD_MS = 2000
/** For a contact to be reached, and for the others once one has answered. Remembered contacts are often gone. */
const DIAL_MS = 3000
const STRAGGLER_MS = 500
const CALL_MS = DIAL_MS + 2 * FORWARD_MS

/** What no two running peers of one person may share. */
export interface Claim {
  slot: number
  /** The peer's key. */
  key: Uint8Array
}

interface Roll {
  claims: Claim[]
  /** The contacts that answered. */
  present: Contact[]
}

export interface RollCall {
  /** Notes a peer to pass questions on to. */
  meet(peer: Contact & { person: Uint8Array }): void
  /** Answers for this peer for as long as `own` gives a claim. */
  offer(own: () => Claim | undefined): Promise<void>
  /** Asks for this person's other peers. */
  call(contacts: readonly Contact[], signal: AbortSignal): Promise<Roll>
}

export function createRollCall(
  node: Libp2p,
  worldId: string,
  person: Person,
  transports: readonly Transport[]
): RollCall {
  const protocol = rollCallProtocol(worldId)
  const known = new BoundedMap<string, Contact & { person: Uint8Array }>(MAX_KNOWN)
  const forwards = new Bucket(FORWARD_RATE)
  const meet: RollCall['meet'] = ({ key, addresses, person }) =>
    void known.set(bytesToHex(concatBytes(person, key)), { key, addresses, person })

  async function ask(contact: Contact, question: Uint8Array, signal: AbortSignal): Promise<Stream> {
    const { stream } = await openStream(node, { contact, protocol, transports, signal })
    stream.send(question)
    return stream
  }

  function forward(whose: Uint8Array, nonce: Uint8Array, asker: Uint8Array): Array<Promise<Uint8Array | void>> {
    const isReachable = ({ key, addresses }: Contact): boolean =>
      addresses.length > 0 || node.getConnections(peerIdOf(key)).length > 0
    const others = [...known.values()]
      .filter(one => equalBytes(one.person, whose) && !equalBytes(one.key, asker) && isReachable(one))
      .slice(-MAX_FORWARDED)
    // Two that start together have no peer records yet.
    meet({ key: asker, addresses: [], person: whose })
    const question = concatBytes(Uint8Array.of(0), whose, nonce)
    return others
      .filter(() => forwards.take(performance.now()))
      .map(other =>
        within(FORWARD_MS, undefined, async signal =>
          readUpTo(await ask(other, question, signal), ANSWER_BYTES, signal)
        ).catch(ignore)
      )
  }

  function signed({ slot, key }: Claim, nonce: Uint8Array): Uint8Array {
    const writer = new Writer(CLAIM_BYTES)
    writer.u32(slot)
    writer.raw(key)
    return concatBytes(writer.view(), person.sign('seat', nonce, writer.view()))
  }

  function claimsIn(answers: Uint8Array, nonce: Uint8Array): Claim[] {
    const reader = new Reader(answers)
    return Array.from({ length: Math.floor(answers.length / ANSWER_BYTES) }).flatMap(() => {
      const claim = reader.raw(CLAIM_BYTES)
      if (!isSigned(person.key, reader.raw(SIGNATURE_BYTES), 'seat', nonce, claim)) return []
      return { slot: new Reader(claim).i32() >>> 0, key: claim.slice(-KEY_BYTES) }
    })
  }

  return {
    meet,

    offer(own) {
      const answer = async (stream: Stream, connection: Connection, signal: AbortSignal): Promise<void> => {
        const reader = new Reader(await readUpTo(stream, QUESTION_BYTES, signal))
        const [isFirstHand, whose, nonce] = [reader.u8() === 1, reader.raw(KEY_BYTES), reader.raw(NONCE_BYTES)]
        if (isFirstHand) await tellIfBanned(node, connection, whose)
        const [asker, claim] = [keyOf(connection.remotePeer), own()]
        if (claim && equalBytes(whose, person.key)) stream.send(signed(claim, nonce))
        for (const passed of await Promise.all(isFirstHand && asker ? forward(whose, nonce, asker) : [])) {
          if (passed?.length === ANSWER_BYTES) stream.send(passed)
        }
        await stream.close({ signal })
      }
      return node.handle(
        protocol,
        (stream, connection) => within(CALL_MS, undefined, signal => answer(stream, connection, signal)),
        { maxInboundStreams: MAX_FORWARDED, force: true }
      )
    },

    async call(contacts, outer) {
      const nonce = randomBytes(NONCE_BYTES)
      const question = concatBytes(Uint8Array.of(1), person.key, nonce)
      const roll: Roll = { claims: [], present: [] }
      const dialling = sharedController()
      const timers = [setTimeout(() => dialling.abort(), DIAL_MS)]
      const hear = async (contact: Contact, signal: AbortSignal): Promise<void> => {
        const stream = await within(CALL_MS, dialling.signal, dial => ask(contact, question, dial))
        roll.claims.push(...claimsIn(await readUpTo(stream, (1 + MAX_FORWARDED) * ANSWER_BYTES, signal), nonce))
        roll.present.push(contact)
        timers.push(setTimeout(() => dialling.abort(), STRAGGLER_MS))
        await stream.close({ signal })
      }
      await within(CALL_MS, outer, signal => Promise.allSettled(contacts.map(one => hear(one, signal)))).catch(ignore)
      timers.forEach(clearTimeout)
      dialling.abort()
      outer.throwIfAborted()
      return roll
    }
  }
}
