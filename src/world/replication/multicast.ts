// A new batch goes from its publisher to all of its links that follow the tile, by the cell's topic where they have
// joined that. The tile's tree takes it to the other followers.
import { Bucket, type Neighbour } from '../../../overlay/index.js'
import { fieldsOf } from '../../crdt/edits.js'
import { COPIES, notice, type Said, type Sender } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { Verdict } from '../../model/world.js'
import { MAX_PROOF_BYTES } from '../../wire/excerpts.js'
import { withHeader, withoutHeader } from '../../wire/proofs.js'
import type { AnyRecord, RecordProof } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { FAR } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { rivalsIn } from './precedence.js'
import { topicOf } from './topics.js'

/** Bytes, over all links. What a peer writes beyond that goes by the tree alone, which spares its uplink. */
const PUBLISHING_RATE = { burst: 64_000, perSecond: 16_000 }
/** A duplicate arrives within seconds. */
const SEEN_MS = 30_000
const MAX_SEEN = 32_768

type Notice = s.Of<typeof notice>

type Parts = Needs<
  | 'overlay'
  | 'host'
  | 'proofs'
  | 'neighbours'
  | 'messenger'
  | 'leases'
  | 'subscribers'
  | 'store'
  | 'interest'
  | 'stats'
  | 'receipts'
  | 'stateTransfer'
  | 'eventLog'
>

export class Multicast {
  /** Gossip is not written before the goodbye, so the last batches go on the links. */
  isLeaving = false
  private readonly seenAt = new BoundedMap<string, number>(MAX_SEEN)
  private readonly allowance = new Bucket(PUBLISHING_RATE)

  constructor(private readonly parts: Parts) {}

  send(proof: RecordProof, tile: Tile, token: number): void {
    const { interest, neighbours, messenger } = this.parts
    const { ranked, isRemote } = interest.of(tile)
    const others = isRemote ? [] : ranked.filter(peer => peer !== neighbours.self).slice(0, COPIES - 1)
    const receipt = token === 0 ? undefined : { token, author: neighbours.self, witnesses: others.map(witnessId) }
    const news = { tileId: tile, publisher: undefined, receipt, proof: proof.bytes }
    if (isRemote) return messenger.send(tile, { kind: 'push', ageMs: 0, notice: news })
    this.isNew(proof, tile)
    this.forward(this.publish(news, tile), proof, 0)
  }

  onPush(sender: Sender, said: Said<'push'>): void {
    const { store, stats, interest } = this.parts
    const [news, ageMs] = [said.notice, said.ageMs + sender.transitMs]
    const [proof, tile] = [this.allowed(news), store.tileAt(news.tileId)]
    if (!proof || !this.isNew(proof, tile)) return
    if (news.receipt?.witnesses.length === 0) news.receipt.witnesses = [witnessId(this.parts)]
    stats.byNeighbour++
    this.apply(news, proof, ageMs)
    // The root publishes for an author that is far away.
    const isDeputy = sender.isFromAfar && news.publisher === undefined && interest.isRoot(tile)
    this.forward(isDeputy ? this.publish(news, tile) : news, proof, ageMs, sender)
  }

  gossiped(data: Uint8Array): Verdict {
    const { store, stats, neighbours } = this.parts
    const verdict = s.unlessMalformed((): Verdict => {
      const news = s.decode(notice, data)
      const proof = this.allowed(news)
      // Its publisher may know of a change of owner that has not come here yet.
      if (!proof) return 'ignore'
      if (!this.isNew(proof, store.tileAt(news.tileId))) return 'accept'
      const ageMs = (neighbours.peer(news.publisher ?? 0)?.roundTripMs ?? 0) / 2
      stats.byGossip++
      this.apply(news, proof, ageMs)
      this.forward(news, proof, ageMs)
      return 'accept'
    })
    return verdict ?? 'reject'
  }

  private isNew({ fingerprint }: RecordProof, tile: Tile): boolean {
    const key = `${fingerprint} ${tile.key}`
    if (this.seenAt.has(key)) return false
    this.seenAt.set(key, this.parts.now)
    return true
  }

  sweep(): void {
    this.seenAt.evictWhile(at => this.parts.now - at > SEEN_MS)
  }

  /** Undefined if its author had no right to all of it. Throws `Malformed`. */
  private allowed(news: Notice): RecordProof | undefined {
    const { proofs, store, neighbours, overlay } = this.parts
    const { publisher = 0 } = news
    // A link may come before the vicinity shows its peer.
    const signer =
      neighbours.peer(publisher) ?? overlay.neighbourhood().peers.find(one => one.incarnation === publisher)
    const bytes = withHeader(news.proof, signer?.peerRecord)
    const proof = bytes && proofs.read(bytes)
    const isForbidden = (record: AnyRecord): boolean =>
      (record.kind === 'edit' || record.kind === 'state' || record.kind === 'removal') &&
      store.objects.get(record.id)?.objection(record) !== undefined
    return proof?.records.some(isForbidden) ? undefined : proof
  }

  private apply({ tileId, receipt }: Notice, proof: RecordProof, ageMs: number): void {
    const { store, interest, now, eventLog, stateTransfer, receipts } = this.parts
    const tile = store.tileAt(tileId)
    const { isKept } = interest.of(tile)
    const held = new Set<LiveObject>()
    let isComplete = isKept
    for (const record of proof.records) {
      if (record.kind === 'event' || record.kind === 'request') continue
      let object = store.objects.get(record.id)
      if (record.kind === 'definition') object ??= isKept ? store.define(record) : undefined
      else if (object && store.offer(object, record, now - ageMs)) {
        if (object.isParked && interest.of(object.tile).isKept) store.list(object)
      }
      if (object) held.add(object)
      // A certificate may be about objects on other tiles too.
      if (record.kind !== 'title' || object)
        isComplete &&= object !== undefined && !(record.kind === 'title' && object.ownership.tenure < record.tenure)
    }
    if (isKept) eventLog.keep(proof, now - ageMs)
    const isWitness =
      receipt?.witnesses.includes(witnessId(this.parts)) && [...held].some(object => object.tile === tile)
    if (!receipt || !isComplete || !isWitness) return
    const rivals = proof.records.flatMap(record => {
      const object = store.objects.get(record.id)
      if (!object || record.kind !== 'edit') return []
      const winners = fieldsOf(record).flatMap(field => object.winnerOf(field) ?? [])
      const others = winners.filter(edit => edit.incarnation !== proof.incarnation)
      return rivalsIn(object, others)
    })
    const ids = rivals.map(({ id }) => id)
    stateTransfer.sendByIds(receipt.author, ids, { isReply: true })
    receipts.confirm(receipt.author, receipt.token, [...held], rivals)
  }

  /** Returns the notice for the tree. */
  private publish(news: Notice, tile: Tile): Notice {
    const { now, incarnation, host, proofs, neighbours, interest, messenger } = this.parts
    const linked = neighbours.others.filter(peer => peer.links && interest.tierOf(peer, tile) !== FAR)
    const { length } = news.proof
    if (length > MAX_PROOF_BYTES || !this.allowance.take(now, length * linked.length)) return news
    const short = { ...news, publisher: incarnation, proof: withoutHeader(news.proof, proofs.signer) }
    const topic = topicOf(interest.of(tile).ranked[0].incarnation, tile.zone)
    if (!this.isLeaving) host.gossip.publish(topic, s.encode(notice, short))
    for (const peer of linked) {
      if (!this.isLeaving && peer.peerRecord && host.gossip.isSubscribed(topic, peer.peerRecord.key)) continue
      messenger.send(peer, { kind: 'push', ageMs: 0, notice: short })
    }
    return { ...news, publisher: incarnation }
  }

  private forward(news: Notice, proof: RecordProof, ageMs: number, from?: Sender): void {
    const { store, interest, neighbours, leases, subscribers, messenger } = this.parts
    const tile = store.tileAt(news.tileId)
    if (!interest.of(tile).isKept && !from?.isFromAfar) return
    const publisher = neighbours.peer(news.publisher ?? 0)
    const isServed = (partner: Neighbour): boolean =>
      partner.incarnation === proof.incarnation ||
      (publisher === neighbours.self ? !!partner.links : !!publisher && areLinked(publisher, partner))
    const hasIt = (partner: Neighbour): boolean =>
      partner.incarnation === from?.incarnation ||
      partner === publisher ||
      (isServed(partner) && interest.tierOf(partner, tile) !== FAR)
    const partners = interest.partners(tile).filter(partner => !hasIt(partner))
    const holders = [...leases.farHolders(proof, tile), ...subscribers.of(proof)].filter(
      ({ incarnation }) => incarnation !== proof.incarnation
    )
    for (const to of [...partners, ...holders])
      messenger.send(to, { kind: 'push', ageMs, notice: { ...news, proof: proof.bytes } })
  }
}

/** A publisher's own list of links comes in order with what it publishes, so that one counts if it is known. */
function areLinked(publisher: Neighbour, peer: Neighbour): boolean {
  return publisher.links?.includes(peer) ?? peer.links?.includes(publisher) ?? false
}

/** A namesake only sends a receipt that was not asked for. */
function witnessId({ incarnation }: { incarnation: number }): number {
  return incarnation % 2 ** 24
}
