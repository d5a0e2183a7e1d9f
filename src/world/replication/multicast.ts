// New proofs reach a tile's followers by its cell's topic, and along the tile's tree where that is not joined.
import { Malformed, Reader, type Writer } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import { MAX_CERTIFICATE_BYTES } from '../../wire/certificates.js'
import { encoded, readList, readTileId, writeList, writeTileId } from '../../wire/fields.js'
import type { Proof } from '../../wire/records.js'
import { MAX_PROOF_BYTES } from '../../wire/proofs.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Verdict } from '../types.js'
import { PUSH } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { MAX_AGE_MS, readAddress, writeAddress, type Address } from '../../messaging/router.js'
import { COPIES, FAR } from '../objects/interest.js'
import { rivalsIn } from './precedence.js'
import { Seen } from './seen.js'
import { topicOf } from './topics.js'

/** A gossiped message cannot count its own hops. */
const USUAL_GOSSIP_MS = 100
const MAX_NOTICE_BYTES = MAX_CERTIFICATE_BYTES + 100

/** A proof on its way to one tile. */
interface Notice {
  tile: Tile
  /** The peer whose cell holds the tile, as the notice's writer saw it. */
  cell: number
  /** Who is to confirm it, and to whom. With no witnesses: whoever it is routed to. */
  receipt: { token: number; author: Address; witnesses: number[] } | undefined
  proof: Proof
}

export class Multicast {
  /** Gossip is not written before the goodbye, so the last proofs go on the links. */
  isLeaving = false
  private readonly seen = new Seen<string>()

  constructor(private readonly core: Core) {}

  send(proof: Proof, tile: Tile, token: number): void {
    const { interest, mail } = this.core
    const { ranked, isRemote } = interest.of(tile)
    const others = ranked.filter(peer => peer !== interest.self).slice(0, COPIES - 1)
    const receipt =
      token === 0
        ? undefined
        : { token, author: interest.self, witnesses: isRemote ? [] : others.map(({ incarnation }) => incarnation) }
    const notice = { tile, cell: ranked[0].incarnation, receipt, proof }
    if (!isRemote) {
      this.isNew(notice)
      this.forward(notice, 0, undefined, false)
    } else {
      const bytes = bytesOf(notice)
      mail.send(tile, PUSH, writer => writePush(writer, bytes, 0))
    }
  }

  readPush(reader: Reader, sender: Sender): void {
    const ageMs = reader.varint(MAX_AGE_MS) + sender.transitMs
    const notice = this.parse(reader.sized(MAX_NOTICE_BYTES))
    if (this.isForbidden(notice.proof) || !this.isNew(notice)) return
    if (notice.receipt?.witnesses.length === 0) notice.receipt.witnesses.push(this.core.incarnation)
    // Its author was too far away to know whose cell holds the tile.
    if (sender.isFromAfar) notice.cell = this.core.interest.of(notice.tile).ranked[0].incarnation
    this.core.stats.byNeighbour++
    this.apply(notice, ageMs)
    this.forward(notice, ageMs, sender, false)
  }

  gossiped(topic: string, data: Uint8Array): Verdict {
    try {
      const notice = this.parse(data)
      if (topicOf(notice.cell, notice.tile.zone) !== topic) return 'reject'
      // Its forwarder may know of a change of owner that has not come here yet.
      if (this.isForbidden(notice.proof)) return 'ignore'
      if (!this.isNew(notice)) return 'accept'
      this.core.stats.byGossip++
      this.apply(notice, USUAL_GOSSIP_MS)
      this.forward(notice, USUAL_GOSSIP_MS, undefined, true)
      return 'accept'
    } catch (error) {
      if (error instanceof Malformed) return 'reject'
      throw error
    }
  }

  private isNew({ proof, tile }: Notice): boolean {
    return this.seen.add(this.core.now, `${proof.fingerprint} ${tile.key}`)
  }

  private isForbidden({ records }: Proof): boolean {
    if (this.core.keepers.decrees.banned.has(records[0].person) && records[0].kind !== 'title') return true
    return records.some(record => {
      const isUpdate = record.kind === 'edit' || record.kind === 'state' || record.kind === 'removal'
      return isUpdate && this.core.store.objects.get(record.id)?.objection(record) !== undefined
    })
  }

  private apply({ proof, tile, receipt }: Notice, ageMs: number): void {
    const { store, interest, log, now, incarnation } = this.core
    const { isKept } = interest.of(tile)
    const held = new Set<LiveObject>()
    let isComplete = isKept
    for (const record of proof.records) {
      if (record.kind === 'event' || record.kind === 'request') continue
      let object = store.objects.get(record.id)
      if (record.kind === 'definition') object ??= isKept ? store.define(record) : undefined
      else if (object && store.offer(object, record, now - ageMs)) {
        if (object.parkedAt !== undefined && interest.of(object.tile).isKept) store.list(object)
      }
      if (object) held.add(object)
      // A certificate may be about objects on other tiles too.
      if (record.kind !== 'title' || object)
        isComplete &&= object !== undefined && !(record.kind === 'title' && object.ownership.tenure < record.tenure)
    }
    if (isKept) log.keep(proof, now - ageMs)
    const isWitness = receipt?.witnesses.includes(incarnation) && [...held].some(object => object.tile === tile)
    if (isComplete && isWitness) this.witness(receipt!, proof, [...held])
  }

  private witness(
    { author, token }: NonNullable<Notice['receipt']>,
    proof: Proof,
    objects: readonly LiveObject[]
  ): void {
    const { store, stateTransfer, receipts } = this.core
    const rivals = proof.records.flatMap(record => {
      const object = store.objects.get(record.id)
      if (!object || record.kind !== 'edit') return []
      return rivalsIn(
        object,
        object.winnersOver(record).filter(({ incarnation }) => incarnation !== proof.incarnation)
      )
    })
    stateTransfer.send(
      author,
      rivals.map(({ id }) => store.objects.get(id)!),
      { isReply: true }
    )
    receipts.confirm(author, token, objects, rivals)
  }

  private forward(notice: Notice, ageMs: number, from: Sender | undefined, wasGossiped: boolean): void {
    const { interest, topics, host, mail } = this.core
    const { tile, cell, proof } = notice
    if (!interest.of(tile).isKept && !from?.isFromAfar) return
    const topic = topicOf(cell, tile.zone)
    const isJoined = topics.has(topic) && !this.isLeaving && proof.bytes.length <= MAX_PROOF_BYTES
    let bytes: Uint8Array | undefined
    if (isJoined && !wasGossiped) host.gossip.publish(topic, (bytes = bytesOf(notice)))
    const push = (to: Address): void => {
      const body = (bytes ??= bytesOf(notice))
      mail.send(to, PUSH, writer => writePush(writer, body, ageMs))
    }
    for (const partner of interest.partners(tile)) {
      const hasIt =
        partner.incarnation === from?.incarnation ||
        (partner.incarnation === proof.incarnation && interest.tierOf(partner, tile) !== FAR)
      if (
        hasIt ||
        (isJoined && partner.links && partner.peerRecord && host.gossip.isSubscribed(topic, partner.peerRecord.key))
      )
        continue
      push(partner)
    }
    for (const tender of this.core.leases.farTenders(proof, tile))
      if (tender.incarnation !== proof.incarnation) push(tender)
  }

  private parse(bytes: Uint8Array): Notice {
    const reader = new Reader(bytes)
    const [tileId, cell, token] = [readTileId(reader), reader.u48(), reader.varint()]
    const receipt =
      token === 0
        ? undefined
        : { token, author: readAddress(reader), witnesses: readList(reader, COPIES, () => reader.u48()) }
    const proof = this.core.proofs.read(reader.sized(MAX_CERTIFICATE_BYTES))
    if (!reader.isDone) throw new Malformed('bytes after the sheet')
    return { tile: this.core.store.tileAt(tileId), cell, receipt, proof }
  }
}

function bytesOf({ tile, cell, receipt, proof }: Notice): Uint8Array {
  return encoded(writer => {
    writeTileId(writer, tile)
    writer.u48(cell)
    writer.varint(receipt?.token ?? 0)
    if (receipt) {
      writeAddress(writer, receipt.author)
      writeList(writer, receipt.witnesses, incarnation => writer.u48(incarnation))
    }
    writer.sized(proof.bytes)
  })
}

function writePush(writer: Writer, notice: Uint8Array, ageMs: number): void {
  writer.varint(Math.min(MAX_AGE_MS, ageMs))
  writer.sized(notice)
}
