// Sends whole objects: first the proofs that prove them, each once, and then which records to take from those.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { MAX_CERTIFICATE_BYTES } from '../../wire/certificates.js'
import { MAX_PROOFS } from '../../model/limits.js'
import { chunks } from '../../model/lists.js'
import { readList, writeList } from '../../wire/fields.js'
import { ID_BYTES, readId, writeId } from '../../wire/ids.js'
import type { Proof } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import { PROOF, TAKE, WANT } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { MAX_AGE_MS, type Address } from '../../messaging/router.js'
import { rivalsIn } from './precedence.js'

/** Ids in one message. */
export const MAX_IDS = 256
const MAX_TAKE_BYTES = 6000
/** A proof waits this long for the list that names it, and is not sent to the same peer again for half of that. */
const STASH_MS = 6000
const MAX_STASHED_BYTES = 16 << 20

const IS_REPLY = 1
const IS_HANDED_ON = 2

interface Manner {
  /** Asks for a receipt. */
  token?: number
  /** It answers a copy, and so gets no answer. */
  isReply?: boolean
  /** The sender wants to be rid of them, and to hear when they have arrived. */
  isHandedOn?: boolean
}

interface Offer {
  id: string
  hash: number
  fingerprints: number[]
}

export class StateTransfer {
  private readonly stash = new Map<number, { proof: Proof; bornAt: number; at: number }>()
  private stashedBytes = 0
  private readonly sent = new Map<number, { proofs: Set<Proof>; since: number }>()

  constructor(private readonly core: Core) {}

  send(to: Address | Tile, objects: readonly LiveObject[], manner: Manner = {}): void {
    const { mail, batcher, now, incarnation } = this.core
    if (objects.length === 0 || ('incarnation' in to && to.incarnation === incarnation)) return
    batcher.sign()
    const sent = this.sentTo(to, manner)
    let offers: Offer[] = []
    let size = 0
    for (const object of withAncestors(objects)) {
      const { id, hash, proofs, state, stateAt } = object
      const bytes = ID_BYTES + 6 + 6 * proofs.length
      if (offers.length === MAX_IDS || size + bytes > MAX_TAKE_BYTES) {
        this.sendTake(to, offers, { ...manner, token: 0 })
        ;[offers, size] = [[], 0]
      }
      for (const proof of proofs) {
        if (sent.has(proof)) continue
        sent.add(proof)
        mail.send(to, PROOF, writer => {
          writer.varint(proof === state?.proof ? Math.max(0, Math.min(MAX_AGE_MS, now - stateAt)) : MAX_AGE_MS)
          writer.sized(proof.bytes)
        })
      }
      offers.push({ id, hash, fingerprints: proofs.map(({ fingerprint }) => fingerprint) })
      size += bytes
    }
    this.sendTake(to, offers, manner)
  }

  want(from: Address, ids: readonly string[], isHandedOn = false): void {
    for (const some of chunks(ids, MAX_IDS)) {
      this.core.mail.send(from, WANT, writer => {
        writer.u8(isHandedOn ? IS_HANDED_ON : 0)
        writeList(writer, some, id => writeId(writer, id))
      })
    }
  }

  readWant(reader: Reader, sender: Sender): void {
    const isHandedOn = (reader.u8() & IS_HANDED_ON) !== 0
    const objects = readList(reader, MAX_IDS, () => this.core.store.objects.get(readId(reader)))
    this.send(
      sender,
      objects.filter(object => object !== undefined),
      { isHandedOn }
    )
  }

  readProof(reader: Reader, sender: Sender): void {
    const { now, proofs } = this.core
    const bornAt = now - reader.varint(MAX_AGE_MS) - sender.transitMs
    const read = proofs.readProof(reader.sized(MAX_CERTIFICATE_BYTES))
    const proof = proofs.join(read, this.stash.get(read.fingerprint)?.proof)
    this.unstash(proof.fingerprint)
    this.stash.set(proof.fingerprint, { proof, bornAt, at: now })
    this.stashedBytes += proof.bytes.length
    if (this.stashedBytes > MAX_STASHED_BYTES) this.sweep()
  }

  readTake(reader: Reader, sender: Sender): void {
    const { handoff, receipts } = this.core
    const [flags, token] = [reader.u8(), reader.varint()]
    const offers = readList(reader, MAX_IDS, () => ({
      id: readId(reader),
      hash: reader.i32(),
      fingerprints: readList(reader, MAX_PROOFS, () => reader.u48())
    }))
    const isHandedOn = (flags & IS_HANDED_ON) !== 0
    const taken = offers.map(offer => this.take(offer, isHandedOn || token !== 0))
    const newer = taken.filter((object, index) => object && object.hash !== offers[index].hash) as LiveObject[]
    if (isHandedOn)
      handoff.confirm(
        sender,
        offers.filter((_, index) => taken[index]).map(({ id, hash }) => [id, hash])
      )
    if (!(flags & IS_REPLY)) this.send(sender, newer, { isReply: true })
    if (token === 0 || taken.length === 0 || !taken.every(object => object !== undefined)) return
    const rivals = taken.flatMap((object, index) => {
      const { hash, fingerprints } = offers[index]
      const unknown =
        object.hash === hash
          ? []
          : object.winners.filter(({ proof }) => !proof || !fingerprints.includes(proof.fingerprint))
      return rivalsIn(object, unknown)
    })
    receipts.confirm(sender, token, taken, rivals)
  }

  sweep(): void {
    const { now } = this.core
    for (const [fingerprint, { at }] of this.stash) {
      if (now - at < STASH_MS && this.stashedBytes <= MAX_STASHED_BYTES / 2) break
      this.unstash(fingerprint)
    }
    for (const [incarnation, { since }] of this.sent) if (now - since > STASH_MS / 2) this.sent.delete(incarnation)
  }

  /** All of an object or nothing. */
  private take({ id, hash, fingerprints }: Offer, isEntrusted: boolean): LiveObject | undefined {
    const { store, interest, keepers, stats } = this.core
    const known = store.objects.get(id)
    const stashed = known?.hash === hash ? [] : fingerprints.map(fingerprint => this.stash.get(fingerprint))
    if (!stashed.every(one => one !== undefined)) return undefined
    const proofs = stashed.map(({ proof }) => proof)
    const { object, isChanged } = store.absorb(id, proofs, index => stashed[index].bornAt)
    if (isChanged) stats.byRepair++
    if (object && !known) keepers.restorer.complete(object, isEntrusted)
    const isWanted = object && ((isEntrusted && isChanged) || interest.of(object.tile).isKept)
    if (isWanted && !keepers.quarantine.has(object)) store.list(object)
    return object
  }

  private sendTake(to: Address | Tile, offers: readonly Offer[], { token = 0, isReply, isHandedOn }: Manner): void {
    this.core.mail.send(to, TAKE, writer => {
      writer.u8((isReply ? IS_REPLY : 0) | (isHandedOn ? IS_HANDED_ON : 0))
      writer.varint(token)
      writeList(writer, offers, ({ id, hash, fingerprints }) => {
        writeId(writer, id)
        writer.u32(hash)
        writeList(writer, fingerprints, fingerprint => writer.u48(fingerprint))
      })
    })
  }

  /** The proofs that need not go again. Only a link is sure to have delivered them. */
  private sentTo(to: Address | Tile, { token }: Manner): Set<Proof> {
    if (!('incarnation' in to) || token || !this.core.interest.peer(to.incarnation)?.links) return new Set()
    if (!this.sent.has(to.incarnation)) this.sent.set(to.incarnation, { proofs: new Set(), since: this.core.now })
    return this.sent.get(to.incarnation)!.proofs
  }

  private unstash(fingerprint: number): void {
    this.stashedBytes -= this.stash.get(fingerprint)?.proof.bytes.length ?? 0
    this.stash.delete(fingerprint)
  }
}

/** Parents first, since a child cannot be defined without them. */
export function withAncestors(objects: readonly LiveObject[]): Set<LiveObject> {
  const all = new Set<LiveObject>()
  const include = (object: LiveObject | undefined): void => {
    if (!object || all.has(object)) return
    include(object.parent)
    if (object.hash !== 0) all.add(object)
  }
  objects.forEach(include)
  return all
}
