// Carries keepers' messages: on a line, else on a link, else signed through the overlay. None leaves before the disk
// holds all that led to it, so a restarted peer never contradicts what it has said.
import { concatBytes } from '@noble/hashes/utils.js'
import { equalBytes, KeyedBuckets, Malformed, type PeerRecord } from '../../overlay/index.js'
import type { Core } from '../world/wiring.js'
import { MAX_STREAM_MESSAGE_BYTES } from '../model/limits.js'
import { clamped } from '../model/maths.js'
import * as s from '../wire/schema.js'
import { SIGNATURE_BYTES } from '../wire/signed.js'
import { LETTER, WORLD_MAIL } from './codes.js'
import { MAX_AGE_MS, type Address } from './router.js'
import { peerOf, personIn, statement, type Member } from '../wire/configurations.js'
import {
  BATCH_BYTES,
  KEEPER_PROTOCOL,
  letter,
  MAX_MESSAGES,
  message,
  type Listing,
  type Message,
  type ShardMessage,
  type Whereabouts
} from './shard-messages.js'

const MAX_CORRESPONDENTS = 2048
/** A restart makes a peer forget peer records, and takes longer than this. */
const KNOWN_MS = 3000
/** A dial that has not come through by then may never. */
const DIAL_MS = 1200
/** A longer letter waits for a line, though there is a link. */
const MAX_WORD_BYTES = 2000
const REDIAL_MS = 30_000
/** From one peer. A busy leader sends a follower a few hundred. */
const MESSAGE_RATE = { burst: 8000, perSecond: 2000 }

const READING: ReadonlyArray<Kind> = ['ask', 'where', 'seekAssets', 'wantBlocks', 'gotBlock']

export const sealedLetter = s.struct({
  body: s.bytes(MAX_STREAM_MESSAGE_BYTES),
  signature: s.optional(s.fixed(SIGNATURE_BYTES))
})

type Kind = (Message | ShardMessage)['kind']

/** How a letter came: its sender's key on a line, its incarnation id on a link, or its signature. */
export type Credential = { key: Uint8Array } | { incarnation: number } | { signature: Uint8Array }

interface Correspondent {
  peerRecord: PeerRecord
  x: number
  z: number
  /** When this was true of it, and when it last spoke here. */
  knownAt: number
  heardAt: number
  knowsMeUntil: number
  /** Since when, and until when, letters have been waiting for a line to it. */
  diallingSince: number
  dialledAt: number
}

export class Post {
  private readonly book = new Map<string, Correspondent>()
  private readonly byIncarnation = new Map<number, Correspondent>()
  private outbox = new Map<string | Address, Message[]>()
  private readonly allowance = new KeyedBuckets<string>(MESSAGE_RATE)
  private nearby = { survey: -1, incarnations: new Map<string, number>() }

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.outbox.size === 0
  }

  /** Ids of the peers to which the overlay has links. */
  get linked(): string[] {
    return this.core.interest.vicinity.others.flatMap(({ links, peerRecord }) =>
      links && peerRecord ? peerRecord.id : []
    )
  }

  /** Ids of the peers that have spoken here since then, the latest last. */
  heardSince(since: number): string[] {
    return [...this.book].filter(([, { heardAt }]) => heardAt > since).map(([id]) => id)
  }

  hasLine(to: Member): boolean {
    const one = this.book.get(peerOf(to))
    return one !== undefined && this.core.keepers.options.streams.isOpen(one.peerRecord.key)
  }

  /** Differs after each restart of that peer. Undefined if it is unknown. */
  incarnationOf(member: Member): number | undefined {
    return this.find(peerOf(member))?.peerRecord.incarnation
  }

  /** To a member or a peer; or to whoever's cell holds a point, given as an address whose incarnation id is 0. */
  send(to: Member | Address, said: Message): void {
    const key = typeof to === 'string' ? peerOf(to) : to
    if (this.outbox.get(key)?.push(said) === undefined) this.outbox.set(key, [said])
  }

  flush(): void {
    if (this.isIdle) return
    const { outbox } = this
    this.outbox = new Map()
    this.core.keepers.journal.afterSync(failure => {
      for (const [to, messages] of outbox) {
        // A peer that cannot write must promise nothing, but may still read from others.
        const sent = failure === undefined ? messages : messages.filter(said => READING.includes(kindOf(said)))
        if (to === this.core.peerId) this.core.keepers.loopBack(sent)
        else for (const some of lettersOf(sent)) this.dispatch(to, some)
      }
    })
  }

  /** Throws `Malformed`. Undefined if its sender cannot be told, or is not listened to. */
  open(body: Uint8Array, credential: Credential): { from: Member; epoch: number; messages: Message[] } | undefined {
    const { now, incarnation, peerId, overlay, keepers, proofs } = this.core
    if (body[0] !== KEEPER_PROTOCOL) return undefined
    const read = s.decode(letter, body)
    const known = this.byIncarnation.get(read.incarnation)?.peerRecord
    const peerRecord = read.peerRecord ? this.peerRecordFrom(read.peerRecord, known) : known
    if (
      !peerRecord ||
      peerRecord.incarnation !== read.incarnation ||
      peerRecord.id === peerId ||
      overlay.isQuarantined(peerRecord)
    )
      return undefined
    if (keepers.decrees.banned.has(personIn(peerRecord.id))) return undefined
    if (
      'key' in credential
        ? !equalBytes(credential.key, peerRecord.key)
        : 'incarnation' in credential && credential.incarnation !== peerRecord.incarnation
    )
      throw new Malformed("a letter in another's name")
    const isSigned = (to: string): boolean =>
      !('signature' in credential) || proofs.verify(personIn(peerRecord.id), signedPart(to, body), credential.signature)
    const messages = read.messages.map(bytes => s.decode(message, bytes))
    if (!isSigned(messages.every(isForAnyone) ? '' : peerId)) return undefined
    if (!this.allowance.take(now, `${peerRecord.id} ${'signature' in credential}`, messages.length)) {
      // Whoever relays a signed letter can repeat it.
      if (!('signature' in credential)) overlay.quarantine(now, peerRecord, 'flood')
      return undefined
    }
    const one = this.note(peerRecord, read.x, read.z, now)
    one.heardAt = now
    one.knowsMeUntil = read.knownIncarnation === incarnation ? now + KNOWN_MS : -Infinity
    return { from: `${peerRecord.id}#${read.volume.toString(36)}`, epoch: read.epoch, messages }
  }

  /** Who has said something first-hand, if that is known. */
  senderBy(credential: Credential): PeerRecord | undefined {
    if ('incarnation' in credential) return this.core.interest.peer(credential.incarnation)?.peerRecord
    return 'key' in credential
      ? [...this.book.values()].find(({ peerRecord }) => equalBytes(peerRecord.key, credential.key))?.peerRecord
      : undefined
  }

  whereaboutsOf(members: readonly Member[]): Whereabouts[] {
    const { now, peerId, interest } = this.core
    return members.flatMap(member => {
      const one = peerOf(member) === peerId ? { ...interest.self, knownAt: now } : this.find(peerOf(member))
      if (!one?.peerRecord) return []
      const ageMs = Math.min(MAX_AGE_MS, now - one.knownAt)
      return [{ peerRecord: one.peerRecord.bytes, x: Math.round(one.x), z: Math.round(one.z), ageMs }]
    })
  }

  learn({ config, whereabouts }: Listing, extraAgeMs = 0): void {
    this.locate(whereabouts, config.members.map(peerOf), extraAgeMs)
  }

  /** Notes where these peers are, or only those that are `among` some. Returns their ids. */
  locate(whereabouts: readonly Whereabouts[], among?: readonly string[], extraAgeMs = 0): string[] {
    const known = among?.map(id => this.book.get(id)?.peerRecord) ?? []
    return whereabouts.flatMap(({ peerRecord: bytes, x, z, ageMs }) => {
      const peerRecord = this.peerRecordFrom(bytes, ...known)
      const knownAt = this.core.now - ageMs - extraAgeMs
      if (!peerRecord || among?.includes(peerRecord.id) === false) return []
      // A second of slack, or hearsay of one's own news would always look the fresher.
      if (knownAt - 1000 > (this.book.get(peerRecord.id)?.knownAt ?? -Infinity)) this.note(peerRecord, x, z, knownAt)
      return peerRecord.id
    })
  }

  private peerRecordFrom(bytes: Uint8Array, ...known: Array<PeerRecord | undefined>): PeerRecord | undefined {
    return (
      known.find(peerRecord => peerRecord && equalBytes(peerRecord.bytes, bytes)) ??
      this.core.keepers.options.readPeerRecord(bytes)
    )
  }

  private note(peerRecord: PeerRecord, x: number, z: number, knownAt: number): Correspondent {
    const never = -Infinity
    const former = this.book.get(peerRecord.id)
    const one =
      former?.peerRecord.incarnation === peerRecord.incarnation
        ? former
        : { peerRecord, x, z, knownAt, heardAt: never, knowsMeUntil: never, diallingSince: never, dialledAt: never }
    Object.assign(one, { peerRecord, x: clamped(x), z: clamped(z), knownAt })
    if (former) this.forget(former)
    else if (this.book.size >= MAX_CORRESPONDENTS) this.forget(this.book.values().next().value!)
    this.book.set(peerRecord.id, one)
    this.byIncarnation.set(peerRecord.incarnation, one)
    return one
  }

  private forget({ peerRecord }: Correspondent): void {
    this.book.delete(peerRecord.id)
    this.byIncarnation.delete(peerRecord.incarnation)
  }

  /** What the overlay sees is fresher than any letter. */
  private find(id: string): Correspondent | undefined {
    const { interest, now } = this.core
    const { others } = interest.vicinity
    if (this.nearby.survey !== interest.survey)
      this.nearby = {
        survey: interest.survey,
        incarnations: new Map(others.map(({ peerRecord, incarnation }) => [peerRecord?.id ?? '', incarnation]))
      }
    const seen = interest.peer(this.nearby.incarnations.get(id) ?? -1)
    const known = this.book.get(id)
    const isRestarted = known && known.peerRecord.incarnation !== seen?.incarnation && now - known.heardAt < KNOWN_MS
    return seen?.peerRecord && !isRestarted ? this.note(seen.peerRecord, seen.x, seen.z, now) : known
  }

  private dispatch(to: string | Address, { messages, isOpen }: Letter): void {
    const { now, interest, keepers, incarnation, overlay } = this.core
    const { streams } = keepers.options
    const one = typeof to === 'string' ? this.find(to) : undefined
    const { x, z, peerRecord } = interest.self
    const head = {
      version: KEEPER_PROTOCOL,
      incarnation,
      volume: keepers.volume,
      x: Math.round(x),
      z: Math.round(z),
      knownIncarnation: one?.peerRecord.incarnation ?? 0,
      epoch: keepers.ledger.epochs.rank,
      peerRecord: one && now < one.knowsMeUntil ? undefined : peerRecord!.bytes
    }
    const body = s.encode(letter, { ...head, messages })
    if (typeof to !== 'string') return void overlay.sendToPoint(now, [to.x, to.z], this.parcel(body))
    if (!one) return
    if (streams.isOpen(one.peerRecord.key)) {
      one.dialledAt = -Infinity
      return streams.send(one.peerRecord, body)
    }
    const address = { incarnation: one.peerRecord.incarnation, x: one.x, z: one.z }
    const canDial = one.peerRecord.addresses.length > 0
    const isFirst = now - one.dialledAt > REDIAL_MS
    if (isFirst) one.diallingSince = now
    one.dialledAt = now
    const awaitsLine = canDial && now - one.diallingSince < DIAL_MS * keepers.patience
    if (awaitsLine && body.length > MAX_WORD_BYTES) return streams.send(one.peerRecord, body)
    if (interest.peer(address.incarnation)?.links) {
      // A link will do for a word, but a conversation should not hold up its poses.
      if (canDial && !isFirst) streams.send(one.peerRecord, s.encode(letter, { ...head, messages: [] }))
      return this.mail(address, body, undefined)
    }
    if (canDial) streams.send(one.peerRecord, body)
    if (awaitsLine) return
    this.mail(address, body, this.core.host.sign(signedPart(isOpen ? '' : to, body)))
  }

  private parcel(body: Uint8Array): Uint8Array {
    const signature = this.core.host.sign(signedPart('', body))
    return concatBytes(Uint8Array.of(WORLD_MAIL, LETTER), s.encode(sealedLetter, { body, signature }))
  }

  private mail(to: Address, body: Uint8Array, signature: Uint8Array | undefined): void {
    this.core.mail.post(to, concatBytes(Uint8Array.of(LETTER), s.encode(sealedLetter, { body, signature })))
  }
}

interface Letter {
  messages: Uint8Array[]
  /** It is good for any receiver, and so signed for none. */
  isOpen: boolean
}

function kindOf(message: Message): Kind {
  return message.kind === 'shard' ? message.said.kind : message.kind
}

function isForAnyone(message: Message): boolean {
  return kindOf(message) === 'where' || kindOf(message) === 'register'
}

function lettersOf(messages: readonly Message[]): Letter[] {
  const letters: Letter[] = []
  let size = Infinity
  for (const said of messages) {
    const bytes = s.encode(message, said)
    if (bytes.length > MAX_STREAM_MESSAGE_BYTES - BATCH_BYTES) continue
    if (size + bytes.length > BATCH_BYTES || letters.at(-1)!.messages.length === MAX_MESSAGES) {
      letters.push({ messages: [], isOpen: true })
      size = 0
    }
    const last = letters.at(-1)!
    last.messages.push(bytes)
    last.isOpen &&= isForAnyone(said)
    size += bytes.length
  }
  return letters
}

function signedPart(to: string, body: Uint8Array): Uint8Array {
  return concatBytes(statement('letter', to, ''), body)
}
