// Every follower keeps a shelf's recent events, tells its partners how far each sender has got, and fills their gaps.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { keyOf, readList, readSpot, writeList, writeSpot } from '../../wire/fields.js'
import type { Sheet, Spot } from '../../wire/records.js'
import { MAX_SHEET_BYTES } from '../../wire/proofs.js'
import type { Shelf } from '../objects/tile.js'
import { EVENTS, FETCH, HEADS } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { LAZY_MS, type Address } from '../../messaging/mail.js'

export const LOG_MS = 30_000
const MAX_SHEETS = 8192
const MAX_RUMOURS = 8192
const MAX_HEADS = 256
/** Sheets in one answer. */
const MAX_FETCHED = 64
/** The event itself has usually arrived by then. */
const TELL_AFTER_MS = 700

/** How far a sender has got on a shelf. */
interface Head {
  tag: number
  sequence: number
  bornAt: number
  keptAt: number
}

interface Item extends Head {
  sheet: Sheet
}

/** An event from before this peer came. It is fetched only for a partner, who may have no other way to it. */
interface Rumour extends Head {
  teller: Address
}

/** One of a sender's events, with those before it that came after another and since some time. */
interface Wish {
  tag: number
  sequence: number
  after: number
  since: number
}

interface Page {
  spot: Spot
  items: Item[]
  /** By sender. */
  rumours: Map<number, Rumour>
  /** For each partner: it has been told of all that was kept until then. */
  told: Map<number, number>
}

export class Log {
  private readonly pages = new Map<string, Page>()
  private size = 0
  private rumourCount = 0

  constructor(private readonly core: Core) {}

  /** Returns the spots to whose pages it was new. */
  keep(sheet: Sheet, bornAt: number, isFetched = false): Spot[] {
    const { now, ordering } = this.core
    const spots: Spot[] = []
    for (const record of sheet.records) {
      if (record.kind !== 'event') continue
      ordering.arrive(record, bornAt, isFetched)
      const { items } = this.pageAt(record.spot)
      const item = items.findLast(item => item.sheet.mark === sheet.mark)
      if (item) item.sequence = Math.max(item.sequence, record.sequence)
      else if (this.size < MAX_SHEETS) {
        items.push({ sheet, tag: sheet.tag, sequence: record.sequence, bornAt, keptAt: now })
        this.size++
        spots.push(record.spot)
      }
    }
    return spots
  }

  review(): void {
    const { now, store } = this.core
    for (const [key, page] of this.pages) {
      const fresh = page.items.filter(({ bornAt }) => now - bornAt < LOG_MS)
      this.size -= page.items.length - fresh.length
      page.items = fresh
      for (const [tag, { bornAt }] of page.rumours) {
        if (now - bornAt >= LOG_MS && page.rumours.delete(tag)) this.rumourCount--
      }
      if (fresh.length + page.rumours.size === 0) this.pages.delete(key)
      else this.tellHeads(store.shelfAt(page.spot), page)
    }
  }

  fetch(from: Address, shelf: Shelf, { tag, sequence, after, since }: Wish): void {
    this.core.mail.send(from, FETCH, writer => {
      writeSpot(writer, shelf)
      writer.u48(tag)
      writer.varint(sequence)
      writer.varint(after)
      writer.varint(Math.max(0, Math.min(LOG_MS, this.core.now - since)))
    })
  }

  readHeads(reader: Reader, sender: Sender): void {
    const { store, ordering, plans, surroundings, now } = this.core
    const shelf = store.shelfAt(readSpot(reader))
    for (const [tag, sequence, ageMs] of readList(reader, MAX_HEADS, () => [
      reader.u48(),
      reader.varint(),
      reader.varint()
    ])) {
      const bornAt = now - ageMs - sender.transitMs
      if (surroundings.hasFollowed(shelf, bornAt)) ordering.expect({ tag, sequence, shelf, bornAt }, sender)
      else if (plans.of(shelf).isKept) this.noteRumour(shelf, { tag, sequence, bornAt, keptAt: now, teller: sender })
    }
  }

  readFetch(reader: Reader, sender: Sender): void {
    const { store, now } = this.core
    const [spot, tag, sequence, after] = [readSpot(reader), reader.u48(), reader.varint(), reader.varint()]
    const since = now - reader.varint() - sender.transitMs
    const page = this.pages.get(keyOf(spot))
    if (!page) return
    const rumour = page.rumours.get(tag)
    if (rumour && rumour.sequence >= sequence && rumour.teller.tag !== sender.tag && !holds(page, rumour))
      this.fetch(rumour.teller, store.shelfAt(spot), { tag, sequence, after, since })
    const items = page.items.filter(item => item.tag === tag && item.sequence > after).sort(bySequence)
    const wanted = items.find(({ sheet }) =>
      sheet.records.some(one => one.kind === 'event' && one.sequence === sequence)
    )
    if (!wanted) return
    // A longer gap shows again before the first of these.
    const before = items.filter(item => item.sequence < sequence && item.bornAt >= since).slice(1 - MAX_FETCHED)
    for (const { sheet, bornAt } of [...before, wanted]) this.send(sender, sheet, bornAt)
  }

  readEvents(reader: Reader, sender: Sender): void {
    const { now, sheets, store, plans, keepers } = this.core
    const bornAt = now - reader.varint() - sender.transitMs
    const sheet = sheets.read(reader.sized(MAX_SHEET_BYTES))
    if (keepers.decrees.banned.has(sheet.records[0].person)) return
    const spots = this.keep(sheet, bornAt, true)
    if (now - bornAt >= LOG_MS) return
    // Those whom this peer serves have missed it too, and heads take over a second for each step.
    const shelves = spots.map(spot => store.shelfAt(spot)).filter(shelf => plans.of(shelf).isKept)
    for (const partner of new Set(shelves.flatMap(shelf => plans.partners(shelf))))
      if (partner.tag !== sender.tag && partner.tag !== sheet.tag) this.send(partner, sheet, bornAt)
  }

  private send(to: Address, sheet: Sheet, bornAt: number): void {
    this.core.mail.send(to, EVENTS, writer => {
      writer.varint(this.core.now - bornAt)
      writer.sized(sheet.bytes)
    })
  }

  private pageAt(spot: Spot): Page {
    const key = keyOf(spot)
    if (!this.pages.has(key)) this.pages.set(key, { spot, items: [], rumours: new Map(), told: new Map() })
    return this.pages.get(key)!
  }

  private noteRumour(spot: Spot, rumour: Rumour): void {
    if (this.rumourCount >= MAX_RUMOURS || this.core.now - rumour.bornAt >= LOG_MS) return
    const page = this.pageAt(spot)
    const known = page.rumours.get(rumour.tag)
    if (holds(page, rumour) || (known && known.sequence >= rumour.sequence)) return
    if (!known) this.rumourCount++
    page.rumours.set(rumour.tag, rumour)
  }

  private tellHeads(shelf: Shelf, page: Page): void {
    const { plans, mail, now } = this.core
    const former = page.told
    const upTo = now - TELL_AFTER_MS
    const known: Array<Head & { teller?: Address }> = [...page.items, ...page.rumours.values()]
    page.told = new Map()
    for (const target of plans.contacts(shelf)) {
      const tag = 'tag' in target ? target.tag : 0
      const since = former.get(tag) ?? -Infinity
      page.told.set(tag, upTo)
      const heads = new Map<number, Head>()
      for (const head of known) {
        const isNews = head.keptAt > since && head.keptAt <= upTo && head.tag !== tag && head.teller?.tag !== tag
        if (isNews && head.sequence > (heads.get(head.tag)?.sequence ?? 0)) heads.set(head.tag, head)
      }
      if (heads.size === 0) continue
      mail.send(
        target,
        HEADS,
        writer => {
          writeSpot(writer, shelf)
          writeList(writer, [...heads.values()].slice(-MAX_HEADS), head => {
            writer.u48(head.tag)
            writer.varint(head.sequence)
            writer.varint(now - head.bornAt)
          })
        },
        LAZY_MS
      )
    }
  }
}

function holds({ items }: Page, { tag, sequence }: Head): boolean {
  return items.some(item => item.tag === tag && item.sequence >= sequence)
}

function bySequence(a: Head, b: Head): number {
  return a.sequence - b.sequence
}
