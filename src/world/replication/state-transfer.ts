// Sends whole objects: first their proofs, each once, and then which records to take from those.
import { MAX_AGE_MS, MAX_IDS, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { chunks, ensure } from '../../model/lists.js'
import { ID_BYTES } from '../../wire/ids.js'
import type { Proof } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { rivalsIn } from './precedence.js'

const MAX_TAKE_BYTES = 6000
/** A proof waits this long for the list that names it, and is not sent to the same peer again for half of that. */
const STASH_MS = 6000
const MAX_STASHED_BYTES = 16 << 20

interface Manner {
  /** Asks for a receipt. */
  token?: number
  /** It answers a copy, and so gets no answer. */
  isReply?: boolean
  /** The sender wants to be rid of them, and to hear when they have arrived. */
  isHandedOn?: boolean
}

type Offer = Said<'take'>['offers'][number]

type Parts = Needs<
  | 'proofs'
  | 'neighbours'
  | 'messenger'
  | 'store'
  | 'interest'
  | 'restorer'
  | 'stats'
  | 'batcher'
  | 'receipts'
  | 'handoff'
>

export class StateTransfer {
  private stashedBytes = 0
  private readonly stash = new BoundedMap<number, { proof: Proof; bornAt: number; at: number }>(
    Infinity,
    ({ proof }) => (this.stashedBytes -= proof.bytes.length)
  )
  private readonly sent = new Map<number, { proofs: Set<Proof>; since: number }>()

  constructor(private readonly parts: Parts) {}

  send(to: Address | Tile, objects: readonly LiveObject[], manner: Manner = {}): void {
    const { batcher, now, incarnation, messenger } = this.parts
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
        const ageMs = proof === state?.proof ? now - stateAt : MAX_AGE_MS
        messenger.send(to, { kind: 'proof', ageMs, proof: proof.bytes })
      }
      offers.push({ id, hash, fingerprints: proofs.map(({ fingerprint }) => fingerprint) })
      size += bytes
    }
    this.sendTake(to, offers, manner)
  }

  sendByIds(to: Address, ids: readonly string[], manner?: Manner): void {
    const objects = ids.flatMap(id => this.parts.store.objects.get(id) ?? [])
    this.send(to, objects, manner)
  }

  want(from: Address, ids: readonly string[], isHandedOn = false): void {
    for (const some of chunks(ids, MAX_IDS)) this.parts.messenger.send(from, { kind: 'want', isHandedOn, ids: some })
  }

  onProof(sender: Sender, said: Said<'proof'>): void {
    const { proofs, now } = this.parts
    const read = proofs.readProof(said.proof)
    const former = this.stash.get(read.fingerprint)?.proof
    const proof = proofs.join(read, former)
    this.stash.set(proof.fingerprint, { proof, bornAt: now - said.ageMs - sender.transitMs, at: now })
    this.stashedBytes += proof.bytes.length - (former?.bytes.length ?? 0)
    if (this.stashedBytes > MAX_STASHED_BYTES) this.sweep()
  }

  onTake(sender: Sender, { isReply, isHandedOn, token, offers }: Said<'take'>): void {
    const { handoff, receipts } = this.parts
    const taken = offers.map(offer => this.take(offer, isHandedOn || token !== 0))
    const newer = taken.filter((object, index) => object && object.hash !== offers[index].hash) as LiveObject[]
    const held = offers.filter((_, index) => taken[index]).map(({ id, hash }) => ({ key: id, hash }))
    if (isHandedOn) handoff.confirm(sender, held)
    if (!isReply) this.send(sender, newer, { isReply: true })
    if (token === 0 || taken.length === 0 || !taken.every(object => object !== undefined)) return
    const rivals = taken.flatMap((object, index) => {
      const { hash, fingerprints } = offers[index]
      if (object.hash === hash) return []
      const unknown = object.winners.filter(({ proof }) => !proof || !fingerprints.includes(proof.fingerprint))
      return rivalsIn(object, unknown)
    })
    receipts.confirm(sender, token, taken, rivals)
  }

  sweep(): void {
    const { now } = this.parts
    this.stash.evictWhile(({ at }) => now - at >= STASH_MS || this.stashedBytes > MAX_STASHED_BYTES / 2)
    for (const [incarnation, { since }] of this.sent) if (now - since > STASH_MS / 2) this.sent.delete(incarnation)
  }

  /** All of an object or nothing. */
  private take({ id, hash, fingerprints }: Offer, isEntrusted: boolean): LiveObject | undefined {
    const { store, interest, stats, restorer } = this.parts
    const known = store.objects.get(id)
    const stashed = known?.hash === hash ? [] : fingerprints.map(fingerprint => this.stash.get(fingerprint))
    if (!stashed.every(one => one !== undefined)) return undefined
    const proofs = stashed.map(({ proof }) => proof)
    const { object, isChanged } = store.absorb(id, proofs, index => stashed[index].bornAt)
    if (isChanged) stats.byRepair++
    if (!object || !restorer.admit(object, !known, isEntrusted)) return object
    if ((isEntrusted && isChanged) || interest.of(object.tile).isKept) store.list(object)
    return object
  }

  private sendTake(to: Address | Tile, offers: readonly Offer[], manner: Manner): void {
    this.parts.messenger.send(to, { kind: 'take', isReply: false, isHandedOn: false, token: 0, ...manner, offers })
  }

  /** The proofs that need not go again. Only a link is sure to have delivered them. */
  private sentTo(to: Address | Tile, { token }: Manner): Set<Proof> {
    if (!('incarnation' in to) || token || !this.parts.neighbours.peer(to.incarnation)?.links) return new Set()
    return ensure(this.sent, to.incarnation, () => ({ proofs: new Set<Proof>(), since: this.parts.now })).proofs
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
