// This peer's own records: they take effect here at once, and go out in batches, one signature for each.
import type { Core } from '../core.js'
import { MAX_PROPS } from '../../model/limits.js'
import { groupBy } from '../../model/lists.js'
import type { Draft } from '../../wire/record-codec.js'
import type { Definition, Edit, Happening, Title } from '../../wire/records.js'
import { batchesOf, type Written } from '../../wire/proofs.js'
import { Refusal } from '../../model/refusal.js'
import type { Entry, Layer } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import type { Done } from '../types.js'

/** A lone record goes at once, and those that follow within this time go together. */
const BATCH_MS = 50

interface Unsealed extends Written<Definition | Exclude<Layer, Title> | Happening> {
  entry: Entry
  /** Where the object lay before, whose followers must hear that it has gone. */
  from: Shelf
}

export class Writing {
  private unsealed: Unsealed[] = []
  private readonly awaited = new Map<Entry, Done[]>()
  private sealedAt = -Infinity

  constructor(private readonly core: Core) {}

  get deadline(): number {
    return this.unsealed.length + this.awaited.size > 0 ? Math.max(this.core.now, this.sealedAt + BATCH_MS) : Infinity
  }

  get count(): number {
    return this.unsealed.length
  }

  define(draft: Extract<Draft, { kind: 'definition' }>): Entry {
    const written = this.core.sheets.write(draft)
    const entry = this.core.store.define(written.record)!
    this.unsealed.push({ ...written, entry, from: entry.shelf })
    return entry
  }

  /** Throws the `Refusal` that every receiver would meet it with. */
  change<D extends Extract<Draft, { kind: Layer['kind'] }>>(
    entry: Entry,
    draft: D
  ): Extract<Layer, { kind: D['kind'] }> {
    const { sheets, store, now } = this.core
    const written = sheets.write<Extract<Draft, { kind: Layer['kind'] }>>(draft)
    const { record } = written
    const objection = entry.objection(record)
    if (objection) throw objection
    if (record.kind === 'edit' && entry.excessOf(record) > 0)
      throw new Refusal('too-large', `An object has at most ${MAX_PROPS} properties.`)
    this.unsealed.push({ ...written, entry, from: entry.shelf })
    store.list(entry)
    store.merge(entry, record, now)
    return record as Extract<Layer, { kind: D['kind'] }>
  }

  emit(entry: Entry, draft: Extract<Draft, { kind: 'event' }>): void {
    this.unsealed.push({ ...this.core.sheets.write(draft), entry, from: entry.shelf })
  }

  /** For what keepers have certified, which is signed already. */
  announce(entry: Entry, title: Title, done: Done): void {
    const { store, pushing, receipts, now } = this.core
    const { shelf } = entry
    store.list(entry)
    store.offer(entry, title, now)
    this.seal()
    pushing.send(title.sheet!, store.shelfAt(shelf), receipts.open([entry], [done]))
  }

  /** Calls `done` once others hold what has been written of the object so far. */
  await(entry: Entry, done: Done | undefined): void {
    if (!this.awaited.has(entry)) this.awaited.set(entry, [])
    if (done) this.awaited.get(entry)!.push(done)
  }

  seal(): void {
    if (this.deadline === Infinity) return
    const { sheets, store, pushing, receipts, log, ordering, stats, now } = this.core
    const sealed = this.grouped().flatMap(({ shelves, records }) =>
      batchesOf(records).map(batch => ({
        shelves,
        entries: new Set(batch.map(one => one.entry)),
        sheet: sheets.seal(batch)
      }))
    )
    const awaited = new Map(this.awaited)
    this.awaited.clear()
    this.sealedAt = now
    const edits = sealed.flatMap(({ sheet }) => sheet.records.filter(record => record.kind === 'edit'))
    const editsById = groupBy(edits, ({ id }) => id)
    const editsOf = ({ id }: Entry): Edit[] => editsById.get(id) ?? []
    const sheetCounts = new Map<Entry, number>()
    for (const { entries } of sealed)
      for (const entry of entries) sheetCounts.set(entry, (sheetCounts.get(entry) ?? 0) + 1)
    for (const { shelves, entries, sheet } of sealed) {
      stats.written++
      const witnessed = [...entries].filter(entry => awaited.has(entry) && sheetCounts.get(entry) === 1)
      const token =
        witnessed.length > 0
          ? receipts.open(
              witnessed,
              witnessed.flatMap(entry => awaited.get(entry)!),
              witnessed.flatMap(editsOf)
            )
          : 0
      for (const entry of witnessed) awaited.delete(entry)
      log.keep(sheet, now)
      ordering.drain()
      shelves.forEach((shelf, index) => pushing.send(sheet, store.shelfAt(shelf), index === 0 ? token : 0))
    }
    // A witness of one sheet says nothing of another, so an object in several, or in none, is confirmed as a whole.
    for (const [entry, dones] of awaited) receipts.insist(receipts.open([entry], dones, editsOf(entry)))
  }

  /** By the shelves that must hear of them, and without those that later ones have replaced. */
  private grouped(): Array<{ shelves: Shelf[]; records: Unsealed[] }> {
    const unsealed = this.unsealed.splice(0)
    const shelvesOf = new Map<Entry, Set<Shelf>>()
    for (const { entry, from, record } of unsealed) {
      if (!shelvesOf.has(entry)) shelvesOf.set(entry, new Set([entry.shelf, from]))
      if (record.kind === 'event') shelvesOf.get(entry)!.add(from)
    }
    const groups = new Map<string, { shelves: Shelf[]; records: Unsealed[] }>()
    for (const one of unsealed) {
      const { entry, record } = one
      if (record.kind !== 'definition' && record.kind !== 'event' && !entry.uses(record)) continue
      const shelves = [...shelvesOf.get(entry)!]
      const key = shelves.map(shelf => shelf.key).join(' ')
      if (!groups.has(key)) groups.set(key, { shelves, records: [] })
      groups.get(key)!.records.push(one)
    }
    return [...groups.values()]
  }
}
