// A new batch goes from its publisher to all of its links that follow the tile, by the cell's topic where they have
// joined that. The tile's tree takes it to the other followers.
import { Bucket, type Neighbour } from '../../../overlay/index.js'
import { fieldsOf } from '../../crdt/edits.js'
import { COPIES, notice, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { squareTo } from '../../model/maths.js'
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
/** Of the overlay's frames, over about five seconds. Beyond it, packets are being lost. */
const MAX_LATE_SHARE = 0.02
const LATE_FADING = 0.9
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
  /** The overlay's counts at the last sweep, and the late ones beyond their share. */
  private frames = { all: 0, late: 0, excess: 0 }

  constructor(private readonly parts: Parts) {}

  send(proof: RecordProof, tile: Tile, token: number): void {
    const { interest, neighbours, messenger } = this.parts
    const { ranked, isRemote } = interest.of(tile)
    const others = isRemote ? [] : ranked.filter(peer => peer !== neighbours.self).slice(0, COPIES - 1)
    const receipt = token === 0 ? undefined : { token, author: neighbours.self, witnesses: others.map(witnessId) }
    const news = { tileId: tile, publisher: undefined, receipt, proof: proof.bytes }
    if (isRemote) return messenger.send(tile, { kind: 'push', ageMs: 0, notice: news })
    this.isNew(proof, tile)
    this.forward(news, proof, 0)
  }

  onPush(sender: Sender, said: Said<'push'>): void {
    const { store, stats } = this.parts
    const [news, ageMs] = [said.notice, said.ageMs + sender.transitMs]
    const [proof, tile] = [this.allowed(news), store.tileAt(news.tileId)]
    if (!proof || !this.isNew(proof, tile)) return
    if (news.receipt?.witnesses.length === 0) news.receipt.witnesses = [witnessId(this.parts)]
    stats.byNeighbour++
    this.apply(news, proof, ageMs)
    this.forward(news, proof, ageMs, sender)
  }

  gossiped(data: Uint8Array): Verdict {
    const { store, stats, neighbours } = this.parts
    const verdict = s.unlessMalformed((): Verdict => {
      const news = s.decode(notice, data)
      if (news.publisher === undefined) return 'reject'
      const proof = this.allowed(news)
      // Its publisher may know of a change of owner that has not come here yet.
      if (!proof) return 'ignore'
      if (!this.isNew(proof, store.tileAt(news.tileId))) return 'accept'
      const ageMs = (neighbours.peer(news.publisher)?.roundTripMs ?? 0) / 2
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
    const [{ framesReceived: all, framesLate: late }, former] = [this.parts.overlay.stats, this.frames]
    const excess = LATE_FADING * former.excess + late - former.late - MAX_LATE_SHARE * (all - former.all)
    this.frames = { all, late, excess }
    this.seenAt.evictWhile(at => this.parts.now - at > SEEN_MS)
  }

  private publisherOf({ publisher }: Notice): (Address & Pick<Neighbour, 'peerRecord'>) | undefined {
    const { neighbours, overlay } = this.parts
    if (publisher === undefined) return undefined
    const peer = neighbours.peer(publisher)
    if (peer) return peer
    // A link may come before the vicinity shows its peer.
    const known = overlay.neighbourhood().peers.find(({ incarnation }) => incarnation === publisher)
    return known && { ...known, x: known.site[0], z: known.site[1] }
  }

  /** Fills in what its publisher left out. Undefined if its author had no right to all of it. Throws `Malformed`. */
  private allowed(news: Notice): RecordProof | undefined {
    const { proofs, store } = this.parts
    const bytes = withHeader(news.proof, this.publisherOf(news)?.peerRecord)
    const proof = bytes && proofs.read(bytes)
    if (news.receipt) news.receipt.author ??= this.publisherOf(news)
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
        if (record.kind === 'edit') this.parts.host.edited?.(object.id)
      }
      if (object) held.add(object)
      // A certificate may be about objects on other tiles too.
      if (record.kind !== 'title' || object)
        isComplete &&= object !== undefined && !(record.kind === 'title' && object.ownership.tenure < record.tenure)
    }
    if (isKept) eventLog.keep(proof, now - ageMs)
    const isWitness =
      receipt?.witnesses.includes(witnessId(this.parts)) && [...held].some(object => object.tile === tile)
    if (!receipt?.author || !isComplete || !isWitness) return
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

  /** The author publishes, or the root for one that is far away. Under loss, a second copy is quicker than a resend. */
  private isToPublish({ publisher }: Notice, tile: Tile, from: Sender | undefined): boolean {
    const { interest, neighbours } = this.parts
    const isFirst = interest.of(tile).ranked.find(({ incarnation }) => incarnation !== publisher) === neighbours.self
    if (publisher === undefined) return !from || (from.isFromAfar && isFirst)
    return isFirst && this.frames.excess > 0
  }

  /** Returns the notice for the tree. */
  private publish(news: Notice, tile: Tile, ageMs: number): Notice {
    const { now, incarnation, host, proofs, neighbours, interest, messenger } = this.parts
    const linked = neighbours.others.filter(peer => peer.links && interest.tierOf(peer, tile) !== FAR)
    const { length } = news.proof
    if (length > MAX_PROOF_BYTES || !this.allowance.take(now, length * linked.length)) return news
    const receipt = news.receipt?.author === neighbours.self ? { ...news.receipt, author: undefined } : news.receipt
    const short = { ...news, publisher: incarnation, receipt, proof: withoutHeader(news.proof, proofs.signer) }
    const topic = topicOf(interest.of(tile).ranked[0].incarnation, tile.zone)
    if (!this.isLeaving) host.gossip.publish(topic, s.encode(notice, short))
    for (const peer of linked) {
      if (!this.isLeaving && peer.peerRecord && host.gossip.isSubscribed(topic, peer.peerRecord.key)) continue
      messenger.send(peer, { kind: 'push', ageMs, notice: short })
    }
    return { ...news, publisher: incarnation }
  }

  private forward(heard: Notice, proof: RecordProof, ageMs: number, from?: Sender): void {
    const { store, interest, neighbours, leases, subscribers, messenger } = this.parts
    const tile = store.tileAt(heard.tileId)
    if (!interest.of(tile).isKept && !from?.isFromAfar) return
    const whole = { ...heard, proof: proof.bytes }
    const news = this.isToPublish(heard, tile, from) ? this.publish(whole, tile, ageMs) : whole
    const publisher = neighbours.peer(news.publisher ?? 0)
    const isServed = (partner: Neighbour): boolean =>
      publisher === neighbours.self ? !!partner.links : !!publisher && areLinked(publisher, partner)
    const hasIt = (partner: Neighbour): boolean =>
      partner.incarnation === from?.incarnation ||
      partner === publisher ||
      ((partner.incarnation === proof.incarnation || isServed(partner)) && interest.tierOf(partner, tile) !== FAR)
    const partners = interest.audience(tile).filter(partner => !hasIt(partner))
    const holders = [...leases.farHolders(proof, tile), ...subscribers.of(proof)].filter(
      ({ incarnation }) => incarnation !== proof.incarnation
    )
    for (const to of partners) {
      // Witnesses are the nearest to the tile, so no way to one leads outward.
      const isOutward = squareTo(to, tile) > squareTo(neighbours.self, tile) && !interest.of(tile).ranked.includes(to)
      messenger.send(to, { kind: 'push', ageMs, notice: isOutward ? { ...news, receipt: undefined } : news })
    }
    for (const to of holders) messenger.send(to, { kind: 'push', ageMs, notice: { ...news, receipt: undefined } })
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
