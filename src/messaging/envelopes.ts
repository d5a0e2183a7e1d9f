// Carries sealed messages: on a stream, else on a link, else signed through the overlay. None leaves before the disk
// holds all that led to it, so a restarted peer never contradicts what it has said.
import { concatBytes } from '@noble/hashes/utils.js'
import { equalBytes, KeyedBuckets, Malformed, MAX_PEER_RECORD_BYTES, type PeerRecord } from '../../overlay/index.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import { ensure } from '../model/lists.js'
import { compressed } from '../wire/compression.js'
import { peerOf, personIn, statement, type Member } from '../wire/configurations.js'
import { writeList } from '../wire/fields.js'
import * as s from '../wire/schema.js'
import { KNOWN_MS } from './address-book.js'
import { sealed, type Address, type Message, type Sealed } from './messages.js'
import type { Needs } from './needs.js'
import { payloadOf, type Router } from './router.js'
import { BATCH_BYTES } from './shard-messages.js'

/** A dial that has not come through by then may never. */
const DIAL_MS = 1200
const REDIAL_MS = 30_000
/** A longer envelope waits for a stream, though there is a link. */
const MAX_ON_LINK_BYTES = 2000
const MAX_MESSAGES = 1024
/** From one peer. A busy leader sends a follower a few hundred. */
const MESSAGE_RATE = { burst: 8000, perSecond: 2000 }
/** These promise nothing, so a peer whose disk has failed may still send them. */
const READS = ['ask', 'where', 'seekAssets', 'wantBlocks', 'gotBlock']
const FORGED = "an envelope in another's name"

const contents = s.list(sealed, MAX_MESSAGES)
const envelope = s.struct({
  incarnation: s.u48,
  volume: s.count,
  x: s.wide,
  z: s.wide,
  /** The receiver's, as the sender knows it. Until that is right, the receiver sends its peer record along. */
  knownIncarnation: s.u48,
  /** Ranks the sender's epoch of the ledger. A receiver that knows a later one sends it. */
  epoch: s.wide,
  peerRecord: s.optional(s.bytes(MAX_PEER_RECORD_BYTES)),
  contents: compressed(MAX_STREAM_MESSAGE_BYTES)
})

/** What proves an envelope's sender: its key on a stream, its incarnation id on a link, or its signature. */
export type Credential = { key: Uint8Array } | { incarnation: number } | { signature: Uint8Array }

type Outbox = Map<string | Address, Sealed[]>

export class Envelopes {
  private outbox: Outbox = new Map()
  /** What awaits a write of the disk. All that awaits the same write shares its envelopes. */
  private held?: { write: unknown; outbox: Outbox }
  private readonly allowance = new KeyedBuckets<string>(MESSAGE_RATE)

  constructor(
    private readonly parts: Needs<'overlay' | 'host' | 'proofs' | 'neighbours' | 'addressBook' | 'sealer'>,
    private readonly router: Pick<Router, 'send'>,
    private readonly loopBack: (self: Member, said: Sealed) => void
  ) {}

  get isIdle(): boolean {
    return this.outbox.size === 0
  }

  send(to: Member | Address, said: Sealed): void {
    const key = typeof to === 'string' ? peerOf(to) : to
    ensure(this.outbox, key, () => []).push(said)
  }

  flush(): void {
    if (this.isIdle) return
    const { sealer, peerId } = this.parts
    const { outbox, held } = this
    const write = sealer.journal.awaitedWrite
    this.outbox = new Map()
    if (held && held.write === write) {
      for (const [to, messages] of outbox) for (const said of messages) ensure(held.outbox, to, () => []).push(said)
      return
    }
    this.held = { write, outbox }
    sealer.journal.afterSync(failure => {
      if (this.held?.outbox === outbox) this.held = undefined
      for (const [to, messages] of outbox) {
        const sent = failure === undefined ? messages : messages.filter(said => READS.includes(kindOf(said)))
        if (to === peerId) for (const said of sent) this.loopBack(memberOf(peerId, sealer.volume), said)
        else for (const some of packed(sent)) this.post(to, some)
      }
    })
  }

  /** A sender that is proved to have sent something malformed is quarantined. */
  open(body: Uint8Array, credential: Credential, handle: (from: Member, said: Sealed) => void): void {
    const { overlay, now } = this.parts
    try {
      this.read(body, credential, handle)
    } catch (error) {
      if (!(error instanceof Malformed)) throw error
      const sender = this.senderBy(credential)
      if (sender) overlay.quarantine(now, sender, 'forgery')
    }
  }

  private read(body: Uint8Array, credential: Credential, handle: (from: Member, said: Sealed) => void): void {
    const { now, incarnation, peerId, overlay, addressBook, sealer, proofs } = this.parts
    const read = s.decode(envelope, body)
    const sender = addressBook.recordOf(read.incarnation, read.peerRecord)
    if (sender?.incarnation !== read.incarnation || sender.id === peerId || overlay.isQuarantined(sender)) return
    const isSigned = 'signature' in credential
    if ('key' in credential && !equalBytes(credential.key, sender.key)) throw new Malformed(FORGED)
    if ('incarnation' in credential && credential.incarnation !== sender.incarnation) throw new Malformed(FORGED)
    const messages = s.decode(contents, read.contents)
    const to = messages.every(isForAnyone) ? '' : peerId
    if (isSigned && !proofs.verify(personIn(sender.id), signedPart(to, body), credential.signature)) return
    // Whoever relays a signed envelope can repeat it, so that flood is not its sender's.
    if (!this.allowance.take(now, `${sender.id} ${isSigned}`, messages.length))
      return isSigned ? undefined : overlay.quarantine(now, sender, 'flood')
    const contact = addressBook.note(sender, read.x, read.z, now)
    contact.heardAt = now
    contact.knowsMeUntil = read.knownIncarnation === incarnation ? now + KNOWN_MS : -Infinity
    const from = memberOf(sender.id, read.volume)
    if (read.epoch < sealer.epochs.rank) sealer.epochs.tell(from)
    for (const said of messages) handle(from, said)
  }

  /** Only a link or a stream proves who sent a malformed envelope. */
  private senderBy(credential: Credential): PeerRecord | undefined {
    const { neighbours, addressBook } = this.parts
    if ('incarnation' in credential) return neighbours.peer(credential.incarnation)?.peerRecord
    return 'key' in credential ? addressBook.recordWith(credential.key) : undefined
  }

  private post(to: string | Address, messages: ReadonlyMap<Uint8Array, Sealed>): void {
    const { now, neighbours, addressBook, sealer, incarnation, overlay, host } = this.parts
    const { volume, epochs, patience } = sealer
    const { streams } = sealer.options
    const contact = typeof to === 'string' ? addressBook.find(to) : undefined
    const { x, z, peerRecord: own } = neighbours.self
    const head = {
      incarnation,
      volume,
      x: Math.round(x),
      z: Math.round(z),
      knownIncarnation: contact?.peerRecord.incarnation ?? 0,
      epoch: epochs.rank,
      peerRecord: contact && now < contact.knowsMeUntil ? undefined : own!.bytes
    }
    const enclose = (some: Uint8Array[]): Uint8Array =>
      s.encode(envelope, { ...head, contents: s.encoded(writer => writeList(writer, some, one => writer.raw(one))) })
    const body = enclose([...messages.keys()])
    const signed = (receiver: string): Message => ({
      kind: 'envelope',
      body,
      signature: host.sign(signedPart(receiver, body))
    })
    if (typeof to !== 'string') return void overlay.sendToPoint(now, [to.x, to.z], payloadOf(signed('')))
    if (!contact) return
    const { peerRecord } = contact
    if (streams.isOpen(peerRecord.key)) {
      contact.dialledAt = -Infinity
      return streams.send(peerRecord, body)
    }
    const address = { incarnation: peerRecord.incarnation, x: contact.x, z: contact.z }
    const canDial = peerRecord.addresses.length > 0
    const isFirst = now - contact.dialledAt > REDIAL_MS
    if (isFirst) contact.diallingSince = now
    contact.dialledAt = now
    const awaitsStream = canDial && now - contact.diallingSince < DIAL_MS * patience
    if (awaitsStream && body.length > MAX_ON_LINK_BYTES) return streams.send(peerRecord, body)
    if (neighbours.peer(address.incarnation)?.links) {
      // A link will do for one envelope, but more would hold up its poses: an empty one opens a stream.
      if (canDial && !isFirst) streams.send(peerRecord, enclose([]))
      return this.router.send(address, { kind: 'envelope', body, signature: undefined }, 0)
    }
    if (canDial) streams.send(peerRecord, body)
    if (!awaitsStream) this.router.send(address, signed([...messages.values()].every(isForAnyone) ? '' : to), 0)
  }
}

/** A person's home disk has this in place of a random number. */
export const HOME_VOLUME = 0

export function memberOf(peerId: string, volume: number): Member {
  return `${peerId}#${volume.toString(36)}`
}

function kindOf(one: Sealed): string {
  return one.kind === 'shard' ? one.said.kind : one.kind
}

/** It is good for any receiver, and so signed for none. */
function isForAnyone(one: Sealed): boolean {
  return kindOf(one) === 'where' || kindOf(one) === 'register'
}

/** Each envelope's messages, by their encodings. */
function packed(messages: readonly Sealed[]): Array<Map<Uint8Array, Sealed>> {
  const all: Array<Map<Uint8Array, Sealed>> = []
  let size = Infinity
  for (const said of messages) {
    const bytes = s.encode(sealed, said)
    if (bytes.length > MAX_STREAM_MESSAGE_BYTES - BATCH_BYTES) continue
    if (size + bytes.length > BATCH_BYTES || all.at(-1)!.size === MAX_MESSAGES) {
      all.push(new Map())
      size = 0
    }
    all.at(-1)!.set(bytes, said)
    size += bytes.length
  }
  return all
}

function signedPart(to: string, body: Uint8Array): Uint8Array {
  return concatBytes(statement('envelope', to, ''), body)
}
