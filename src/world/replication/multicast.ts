// New sheets reach a shelf's followers by its cell's topic, and along the shelf's tree where that is not joined.
import { Malformed, Reader, type Writer } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { MAX_CERTIFICATE_BYTES } from '../../wire/certificates.js'
import { encoded, readList, readSpot, writeList, writeSpot } from '../../wire/fields.js'
import type { Sheet } from '../../wire/records.js'
import { MAX_SHEET_BYTES } from '../../wire/proofs.js'
import type { Entry } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import type { Verdict } from '../types.js'
import { PUSH } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { MAX_AGE_MS, readAddress, writeAddress, type Address } from '../../messaging/mail.js'
import { COPIES, FAR } from '../objects/interest.js'
import { rivalsIn } from './precedence.js'
import { Seen } from './seen.js'
import { topicOf } from './topics.js'

/** A gossiped message cannot count its own hops. */
const USUAL_GOSSIP_MS = 100
const MAX_NOTICE_BYTES = MAX_CERTIFICATE_BYTES + 100

/** A sheet on its way to one shelf. */
interface Notice {
  shelf: Shelf
  /** The peer whose cell holds the shelf, as the notice's writer saw it. */
  cell: number
  /** Who is to confirm it, and to whom. With no witnesses: whoever it is routed to. */
  receipt: { token: number; author: Address; witnesses: number[] } | undefined
  sheet: Sheet
}

export class Pushing {
  /** Gossip is not written before the goodbye, so the last sheets go on the links. */
  isLeaving = false
  private readonly seen = new Seen<string>()

  constructor(private readonly core: Core) {}

  send(sheet: Sheet, shelf: Shelf, token: number): void {
    const { plans, mail } = this.core
    const { ranked, isRemote } = plans.of(shelf)
    const others = ranked.filter(peer => peer !== plans.self).slice(0, COPIES - 1)
    const receipt =
      token === 0 ? undefined : { token, author: plans.self, witnesses: isRemote ? [] : others.map(({ tag }) => tag) }
    const notice = { shelf, cell: ranked[0].tag, receipt, sheet }
    if (!isRemote) {
      this.isNew(notice)
      this.forward(notice, 0, undefined, false)
    } else {
      const bytes = bytesOf(notice)
      mail.send(shelf, PUSH, writer => writePush(writer, bytes, 0))
    }
  }

  readPush(reader: Reader, sender: Sender): void {
    const ageMs = reader.varint(MAX_AGE_MS) + sender.transitMs
    const notice = this.parse(reader.sized(MAX_NOTICE_BYTES))
    if (this.isForbidden(notice.sheet) || !this.isNew(notice)) return
    if (notice.receipt?.witnesses.length === 0) notice.receipt.witnesses.push(this.core.tag)
    // Its author was too far away to know whose cell holds the shelf.
    if (sender.isFromAfar) notice.cell = this.core.plans.of(notice.shelf).ranked[0].tag
    this.core.stats.byNeighbour++
    this.apply(notice, ageMs)
    this.forward(notice, ageMs, sender, false)
  }

  gossiped(topic: string, data: Uint8Array): Verdict {
    try {
      const notice = this.parse(data)
      if (topicOf(notice.cell, notice.shelf.zone) !== topic) return 'reject'
      // Its forwarder may know of a change of owner that has not come here yet.
      if (this.isForbidden(notice.sheet)) return 'ignore'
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

  private isNew({ sheet, shelf }: Notice): boolean {
    return this.seen.add(this.core.now, `${sheet.mark} ${shelf.key}`)
  }

  private isForbidden({ records }: Sheet): boolean {
    if (this.core.keepers.decrees.banned.has(records[0].person) && records[0].kind !== 'title') return true
    return records.some(record => {
      const isLayer = record.kind === 'edit' || record.kind === 'state' || record.kind === 'removal'
      return isLayer && this.core.store.entries.get(record.id)?.objection(record) !== undefined
    })
  }

  private apply({ sheet, shelf, receipt }: Notice, ageMs: number): void {
    const { store, plans, log, now, tag } = this.core
    const { isKept } = plans.of(shelf)
    const held = new Set<Entry>()
    let isComplete = isKept
    for (const record of sheet.records) {
      if (record.kind === 'event' || record.kind === 'request') continue
      let entry = store.entries.get(record.id)
      if (record.kind === 'definition') entry ??= isKept ? store.define(record) : undefined
      else if (entry && store.offer(entry, record, now - ageMs)) {
        if (entry.parkedAt !== undefined && plans.of(entry.shelf).isKept) store.list(entry)
      }
      if (entry) held.add(entry)
      // A certificate may be about objects on other shelves too.
      if (record.kind !== 'title' || entry)
        isComplete &&= entry !== undefined && !(record.kind === 'title' && entry.deeds.tenure < record.tenure)
    }
    if (isKept) log.keep(sheet, now - ageMs)
    const isWitness = receipt?.witnesses.includes(tag) && [...held].some(entry => entry.shelf === shelf)
    if (isComplete && isWitness) this.witness(receipt!, sheet, [...held])
  }

  private witness({ author, token }: NonNullable<Notice['receipt']>, sheet: Sheet, entries: readonly Entry[]): void {
    const { store, copying, receipts } = this.core
    const rivals = sheet.records.flatMap(record => {
      const entry = store.entries.get(record.id)
      if (!entry || record.kind !== 'edit') return []
      return rivalsIn(
        entry,
        entry.winnersOver(record).filter(({ tag }) => tag !== sheet.tag)
      )
    })
    copying.send(
      author,
      rivals.map(({ id }) => store.entries.get(id)!),
      { isReply: true }
    )
    receipts.confirm(author, token, entries, rivals)
  }

  private forward(notice: Notice, ageMs: number, from: Sender | undefined, wasGossiped: boolean): void {
    const { plans, topics, host, mail } = this.core
    const { shelf, cell, sheet } = notice
    if (!plans.of(shelf).isKept && !from?.isFromAfar) return
    const topic = topicOf(cell, shelf.zone)
    const isJoined = topics.has(topic) && !this.isLeaving && sheet.bytes.length <= MAX_SHEET_BYTES
    let bytes: Uint8Array | undefined
    if (isJoined && !wasGossiped) host.gossip.publish(topic, (bytes = bytesOf(notice)))
    const push = (to: Address): void => {
      const body = (bytes ??= bytesOf(notice))
      mail.send(to, PUSH, writer => writePush(writer, body, ageMs))
    }
    for (const partner of plans.partners(shelf)) {
      const hasIt = partner.tag === from?.tag || (partner.tag === sheet.tag && plans.tierOf(partner, shelf) !== FAR)
      if (hasIt || (isJoined && partner.links && partner.card && host.gossip.isSubscribed(topic, partner.card.key)))
        continue
      push(partner)
    }
    for (const tender of this.core.tending.farTenders(sheet, shelf)) if (tender.tag !== sheet.tag) push(tender)
  }

  private parse(bytes: Uint8Array): Notice {
    const reader = new Reader(bytes)
    const [spot, cell, token] = [readSpot(reader), reader.u48(), reader.varint()]
    const receipt =
      token === 0
        ? undefined
        : { token, author: readAddress(reader), witnesses: readList(reader, COPIES, () => reader.u48()) }
    const sheet = this.core.sheets.read(reader.sized(MAX_CERTIFICATE_BYTES))
    if (!reader.isDone) throw new Malformed('bytes after the sheet')
    return { shelf: this.core.store.shelfAt(spot), cell, receipt, sheet }
  }
}

function bytesOf({ shelf, cell, receipt, sheet }: Notice): Uint8Array {
  return encoded(writer => {
    writeSpot(writer, shelf)
    writer.u48(cell)
    writer.varint(receipt?.token ?? 0)
    if (receipt) {
      writeAddress(writer, receipt.author)
      writeList(writer, receipt.witnesses, tag => writer.u48(tag))
    }
    writer.sized(sheet.bytes)
  })
}

function writePush(writer: Writer, notice: Uint8Array, ageMs: number): void {
  writer.varint(Math.min(MAX_AGE_MS, ageMs))
  writer.sized(notice)
}
