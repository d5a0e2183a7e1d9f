// Every follower keeps a shelf's recent events, tells its partners how far each sender has got, and fills their gaps.
import type { Reader } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import { keyOf, readList, readSpot, writeList, writeSpot } from '../records/fields.js'
import type { Sheet, Spot } from '../records/records.js'
import { MAX_SHEET_BYTES } from '../records/sheet.js'
import type { Shelf } from '../store/shelf.js'
import { EVENTS, FETCH, HEADS } from './codes.js'
import type { Sender } from './inbox.js'
import { LAZY_MS, type Address } from './mail.js'

export const LOG_MS = 30_000
const MAX_SHEETS = 8192
const MAX_HEADS = 256
/** Sheets in one answer; the asker goes on from there. */
const MAX_FETCHED = 64
/** The event itself has usually arrived by then. */
const TELL_AFTER_MS = 700

interface Item {
  sheet: Sheet
  /** Of its last event on this shelf. */
  sequence: number
  bornAt: number
  keptAt: number
}

interface Page {
  spot: Spot
  items: Item[]
  /** For each partner: it has been told of all that was kept until then. */
  told: Map<number, number>
}

export class Log {
  private readonly pages = new Map<string, Page>()
  private size = 0

  constructor(private readonly core: Core) {}

  keep(sheet: Sheet, bornAt: number, isFetched = false): void {
    const { now, ordering } = this.core
    for (const record of sheet.records) {
      if (record.kind !== 'event') continue
      ordering.arrive(record, bornAt, isFetched)
      const key = keyOf(record.spot)
      if (!this.pages.has(key)) this.pages.set(key, { spot: record.spot, items: [], told: new Map() })
      const { items } = this.pages.get(key)!
      const item = items.findLast(item => item.sheet.mark === sheet.mark)
      if (item) item.sequence = Math.max(item.sequence, record.sequence)
      else if (this.size < MAX_SHEETS) {
        items.push({ sheet, sequence: record.sequence, bornAt, keptAt: now })
        this.size++
      }
    }
  }

  review(): void {
    const { now, store } = this.core
    for (const [key, page] of this.pages) {
      const fresh = page.items.filter(({ bornAt }) => now - bornAt < LOG_MS)
      this.size -= page.items.length - fresh.length
      page.items = fresh
      if (fresh.length === 0) this.pages.delete(key)
      else this.tellHeads(store.shelfAt(page.spot), page)
    }
  }

  fetch(from: Address, shelf: Shelf, tag: number, after: number): void {
    this.core.mail.send(from, FETCH, writer => {
      writeSpot(writer, shelf)
      writer.u48(tag)
      writer.varint(after)
    })
  }

  readHeads(reader: Reader, sender: Sender): void {
    const { store, ordering, now } = this.core
    const shelf = store.shelfAt(readSpot(reader))
    for (const [tag, sequence, ageMs] of readList(reader, MAX_HEADS, () => [
      reader.u48(),
      reader.varint(),
      reader.varint()
    ])) {
      ordering.expect({ tag, sequence, shelf, bornAt: now - ageMs - sender.transitMs }, sender)
    }
  }

  readFetch(reader: Reader, sender: Sender): void {
    const { mail, now } = this.core
    const [key, tag, after] = [keyOf(readSpot(reader)), reader.u48(), reader.varint()]
    const items = (this.pages.get(key)?.items ?? []).filter(
      ({ sheet, sequence }) => sheet.tag === tag && sequence > after
    )
    // The latest are the ones that a newcomer is waiting for; any gap before them shows in turn.
    const latest = items.sort((a, b) => a.sequence - b.sequence).slice(after === 0 ? -MAX_FETCHED : 0)
    for (const { sheet, bornAt } of latest.slice(0, MAX_FETCHED)) {
      mail.send(sender, EVENTS, writer => {
        writer.varint(now - bornAt)
        writer.sized(sheet.bytes)
      })
    }
  }

  readEvents(reader: Reader, sender: Sender): void {
    const bornAt = this.core.now - reader.varint() - sender.transitMs
    this.keep(this.core.sheets.read(reader.sized(MAX_SHEET_BYTES)), bornAt, true)
  }

  private tellHeads(shelf: Shelf, page: Page): void {
    const { plans, mail, now } = this.core
    const former = page.told
    const upTo = now - TELL_AFTER_MS
    page.told = new Map()
    for (const target of plans.contacts(shelf)) {
      const tag = 'tag' in target ? target.tag : 0
      const since = former.get(tag) ?? -Infinity
      page.told.set(tag, upTo)
      const heads = new Map<number, Item>()
      for (const item of page.items) {
        const isNews = item.keptAt > since && item.keptAt <= upTo && item.sheet.tag !== tag
        if (isNews && item.sequence > (heads.get(item.sheet.tag)?.sequence ?? 0)) heads.set(item.sheet.tag, item)
      }
      if (heads.size === 0) continue
      mail.send(
        target,
        HEADS,
        writer => {
          writeSpot(writer, shelf)
          writeList(writer, [...heads.values()].slice(-MAX_HEADS), ({ sheet, sequence, bornAt }) => {
            writer.u48(sheet.tag)
            writer.varint(sequence)
            writer.varint(now - bornAt)
          })
        },
        LAZY_MS
      )
    }
  }
}
