// New batches reach a tile's followers by its cell's topic, and along the tile's tree where that is not joined.
import type { Neighbour } from '../../../overlay/index.js'
import { fieldsOf } from '../../crdt/edits.js'
import { COPIES, notice, type Said, type Sender } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { Verdict } from '../../model/world.js'
import { MAX_PROOF_BYTES } from '../../wire/excerpts.js'
import type { AnyRecord, RecordProof } from '../../wire/records.js'
import * as s from '../../wire/schema.js'
import { FAR } from '../objects/interest.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'
import { rivalsIn } from './precedence.js'
import { topicOf } from './topics.js'

/** A gossiped message cannot count its own hops. */
const USUAL_GOSSIP_MS = 100
/** A duplicate arrives within seconds. */
const SEEN_MS = 30_000
const MAX_SEEN = 32_768

type Notice = s.Of<typeof notice>

type Parts = Needs<
  | 'host'
  | 'proofs'
  | 'neighbours'
  | 'messenger'
  | 'leases'
  | 'subscribers'
  | 'store'
  | 'interest'
  | 'stats'
  | 'topics'
  | 'receipts'
  | 'stateTransfer'
  | 'eventLog'
>

export class Multicast {
  /** Gossip is not written before the goodbye, so the last batches go on the links. */
  isLeaving = false
  private readonly seenAt = new BoundedMap<string, number>(MAX_SEEN)

  constructor(private readonly parts: Parts) {}

  send(proof: RecordProof, tile: Tile, token: number): void {
    const { interest, neighbours, messenger } = this.parts
    const { ranked, isRemote } = interest.of(tile)
    const others = isRemote ? [] : ranked.filter(peer => peer !== neighbours.self).slice(0, COPIES - 1)
    const witnesses = others.map(({ incarnation }) => incarnation)
    const receipt = token === 0 ? undefined : { token, author: neighbours.self, witnesses }
    const news = { tileId: tile, cell: ranked[0].incarnation, receipt, proof: proof.bytes }
    if (isRemote) return messenger.send(tile, { kind: 'push', ageMs: 0, notice: news })
    this.isNew(proof, tile)
    this.forward(news, proof, 0)
  }

  onPush(sender: Sender, said: Said<'push'>): void {
    const { store, incarnation, interest, stats } = this.parts
    const [news, ageMs] = [said.notice, said.ageMs + sender.transitMs]
    const [proof, tile] = [this.allowed(news), store.tileAt(news.tileId)]
    if (!proof || !this.isNew(proof, tile)) return
    if (news.receipt?.witnesses.length === 0) news.receipt.witnesses = [incarnation]
    // Its author was too far away to know whose cell holds the tile.
    if (sender.isFromAfar) news.cell = interest.of(tile).ranked[0].incarnation
    stats.byNeighbour++
    this.apply(news, proof, ageMs)
    this.forward(news, proof, ageMs, sender)
  }

  gossiped(topic: string, data: Uint8Array): Verdict {
    const { store, stats } = this.parts
    const verdict = s.unlessMalformed((): Verdict => {
      const news = s.decode(notice, data)
      if (topicOf(news.cell, news.tileId.zone) !== topic) return 'reject'
      const proof = this.allowed(news)
      // Its forwarder may know of a change of owner that has not come here yet.
      if (!proof) return 'ignore'
      if (!this.isNew(proof, store.tileAt(news.tileId))) return 'accept'
      stats.byGossip++
      this.apply(news, proof, USUAL_GOSSIP_MS)
      this.forward(news, proof, USUAL_GOSSIP_MS, undefined, true)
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
    const { proofs, store } = this.parts
    const proof = proofs.read(news.proof)
    const isForbidden = (record: AnyRecord): boolean =>
      (record.kind === 'edit' || record.kind === 'state' || record.kind === 'removal') &&
      store.objects.get(record.id)?.objection(record) !== undefined
    return proof?.records.some(isForbidden) ? undefined : proof
  }

  private apply({ tileId, receipt }: Notice, proof: RecordProof, ageMs: number): void {
    const { store, interest, now, incarnation, eventLog, stateTransfer, receipts } = this.parts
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
    const isWitness = receipt?.witnesses.includes(incarnation) && [...held].some(object => object.tile === tile)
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

  private forward(news: Notice, proof: RecordProof, ageMs: number, from?: Sender, wasGossiped = false): void {
    const { store, interest, topics, host, leases, subscribers, messenger } = this.parts
    const tile = store.tileAt(news.tileId)
    if (!interest.of(tile).isKept && !from?.isFromAfar) return
    const topic = topicOf(news.cell, tile.zone)
    const isJoined = topics.has(topic) && !this.isLeaving && proof.bytes.length <= MAX_PROOF_BYTES
    if (isJoined && !wasGossiped) host.gossip.publish(topic, s.encode(notice, news))
    const hasIt = (partner: Neighbour): boolean =>
      partner.incarnation === from?.incarnation ||
      (partner.incarnation === proof.incarnation && interest.tierOf(partner, tile) !== FAR) ||
      (isJoined && !!partner.links && !!partner.peerRecord && host.gossip.isSubscribed(topic, partner.peerRecord.key))
    const partners = interest.partners(tile).filter(partner => !hasIt(partner))
    const holders = [...leases.farHolders(proof, tile), ...subscribers.of(proof)].filter(
      ({ incarnation }) => incarnation !== proof.incarnation
    )
    for (const to of [...partners, ...holders]) messenger.send(to, { kind: 'push', ageMs, notice: news })
  }
}
