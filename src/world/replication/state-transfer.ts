// Sends whole objects: first the sheets that prove them, each once, and then which records to take from those.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { MAX_CERTIFICATE_BYTES } from '../../wire/certificates.js'
import { MAX_SHEETS } from '../../model/limits.js'
import { chunks } from '../../model/lists.js'
import { readList, writeList } from '../../wire/fields.js'
import { ID_BYTES, readId, writeId } from '../../wire/ids.js'
import type { Sheet } from '../../wire/records.js'
import type { Entry } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import { SHEET, TAKE, WANT } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { MAX_AGE_MS, type Address } from '../../messaging/mail.js'
import { rivalsIn } from './precedence.js'

/** Ids in one message. */
export const MAX_IDS = 256
const MAX_TAKE_BYTES = 6000
/** A sheet waits this long for the list that names it, and is not sent to the same peer again for half of that. */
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
  marks: number[]
}

export class Copying {
  private readonly stash = new Map<number, { sheet: Sheet; bornAt: number; at: number }>()
  private stashedBytes = 0
  private readonly sent = new Map<number, { sheets: Set<Sheet>; since: number }>()

  constructor(private readonly core: Core) {}

  send(to: Address | Shelf, entries: readonly Entry[], manner: Manner = {}): void {
    const { mail, writing, now, tag } = this.core
    if (entries.length === 0 || ('tag' in to && to.tag === tag)) return
    writing.seal()
    const sent = this.sentTo(to, manner)
    let offers: Offer[] = []
    let size = 0
    for (const entry of withAncestors(entries)) {
      const { id, hash, sheets, state, stateAt } = entry
      const bytes = ID_BYTES + 6 + 6 * sheets.length
      if (offers.length === MAX_IDS || size + bytes > MAX_TAKE_BYTES) {
        this.sendTake(to, offers, { ...manner, token: 0 })
        ;[offers, size] = [[], 0]
      }
      for (const sheet of sheets) {
        if (sent.has(sheet)) continue
        sent.add(sheet)
        mail.send(to, SHEET, writer => {
          writer.varint(sheet === state?.sheet ? Math.max(0, Math.min(MAX_AGE_MS, now - stateAt)) : MAX_AGE_MS)
          writer.sized(sheet.bytes)
        })
      }
      offers.push({ id, hash, marks: sheets.map(({ mark }) => mark) })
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
    const entries = readList(reader, MAX_IDS, () => this.core.store.entries.get(readId(reader)))
    this.send(
      sender,
      entries.filter(entry => entry !== undefined),
      { isHandedOn }
    )
  }

  readSheet(reader: Reader, sender: Sender): void {
    const { now, sheets } = this.core
    const bornAt = now - reader.varint(MAX_AGE_MS) - sender.transitMs
    const read = sheets.readProof(reader.sized(MAX_CERTIFICATE_BYTES))
    const sheet = sheets.join(read, this.stash.get(read.mark)?.sheet)
    this.unstash(sheet.mark)
    this.stash.set(sheet.mark, { sheet, bornAt, at: now })
    this.stashedBytes += sheet.bytes.length
    if (this.stashedBytes > MAX_STASHED_BYTES) this.sweep()
  }

  readTake(reader: Reader, sender: Sender): void {
    const { custody, receipts } = this.core
    const [flags, token] = [reader.u8(), reader.varint()]
    const offers = readList(reader, MAX_IDS, () => ({
      id: readId(reader),
      hash: reader.i32(),
      marks: readList(reader, MAX_SHEETS, () => reader.u48())
    }))
    const isHandedOn = (flags & IS_HANDED_ON) !== 0
    const taken = offers.map(offer => this.take(offer, isHandedOn || token !== 0))
    const newer = taken.filter((entry, index) => entry && entry.hash !== offers[index].hash) as Entry[]
    if (isHandedOn)
      custody.confirm(
        sender,
        offers.filter((_, index) => taken[index]).map(({ id, hash }) => [id, hash])
      )
    if (!(flags & IS_REPLY)) this.send(sender, newer, { isReply: true })
    if (token === 0 || taken.length === 0 || !taken.every(entry => entry !== undefined)) return
    const rivals = taken.flatMap((entry, index) => {
      const { hash, marks } = offers[index]
      const unknown =
        entry.hash === hash ? [] : entry.winners.filter(({ sheet }) => !sheet || !marks.includes(sheet.mark))
      return rivalsIn(entry, unknown)
    })
    receipts.confirm(sender, token, taken, rivals)
  }

  sweep(): void {
    const { now } = this.core
    for (const [mark, { at }] of this.stash) {
      if (now - at < STASH_MS && this.stashedBytes <= MAX_STASHED_BYTES / 2) break
      this.unstash(mark)
    }
    for (const [tag, { since }] of this.sent) if (now - since > STASH_MS / 2) this.sent.delete(tag)
  }

  /** All of an object or nothing. */
  private take({ id, hash, marks }: Offer, isEntrusted: boolean): Entry | undefined {
    const { store, plans, keepers, stats } = this.core
    const known = store.entries.get(id)
    const stashed = known?.hash === hash ? [] : marks.map(mark => this.stash.get(mark))
    if (!stashed.every(one => one !== undefined)) return undefined
    const sheets = stashed.map(({ sheet }) => sheet)
    const { entry, isChanged } = store.absorb(id, sheets, index => stashed[index].bornAt)
    if (isChanged) stats.byRepair++
    if (entry && !known) keepers.restoring.complete(entry, isEntrusted)
    const isWanted = entry && ((isEntrusted && isChanged) || plans.of(entry.shelf).isKept)
    if (isWanted && !keepers.vetting.has(entry)) store.list(entry)
    return entry
  }

  private sendTake(to: Address | Shelf, offers: readonly Offer[], { token = 0, isReply, isHandedOn }: Manner): void {
    this.core.mail.send(to, TAKE, writer => {
      writer.u8((isReply ? IS_REPLY : 0) | (isHandedOn ? IS_HANDED_ON : 0))
      writer.varint(token)
      writeList(writer, offers, ({ id, hash, marks }) => {
        writeId(writer, id)
        writer.u32(hash)
        writeList(writer, marks, mark => writer.u48(mark))
      })
    })
  }

  /** The sheets that need not go again. Only a link is sure to have delivered them. */
  private sentTo(to: Address | Shelf, { token }: Manner): Set<Sheet> {
    if (!('tag' in to) || token || !this.core.plans.peer(to.tag)?.links) return new Set()
    if (!this.sent.has(to.tag)) this.sent.set(to.tag, { sheets: new Set(), since: this.core.now })
    return this.sent.get(to.tag)!.sheets
  }

  private unstash(mark: number): void {
    this.stashedBytes -= this.stash.get(mark)?.sheet.bytes.length ?? 0
    this.stash.delete(mark)
  }
}

/** Parents first, since a child cannot be defined without them. */
export function withAncestors(entries: readonly Entry[]): Set<Entry> {
  const all = new Set<Entry>()
  const include = (entry: Entry | undefined): void => {
    if (!entry || all.has(entry)) return
    include(entry.parent)
    if (entry.hash !== 0) all.add(entry)
  }
  entries.forEach(include)
  return all
}
