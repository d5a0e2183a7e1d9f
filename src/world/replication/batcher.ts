// This peer's own records: they take effect here at once, and go out in batches, one signature for each.
import type { OpenCalls } from '../../model/diagnosis.js'
import { MAX_PROPS } from '../../model/limits.js'
import { ensure, groupBy } from '../../model/lists.js'
import { tooLarge } from '../../model/refusal.js'
import type { Done } from '../../model/world.js'
import type { Written } from '../../wire/excerpts.js'
import { batchesOf } from '../../wire/proofs.js'
import type { Draft } from '../../wire/record-codec.js'
import type { Definition, Edit, EventRecord, Title, Update } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

/** A lone record goes at once, and those that follow within this time go together. */
const BATCH_MS = 50
/** A caller that makes as many edits again this soon after its answers was waiting for them, and will have nothing to add. */
const PROMPT_MS = 5
/** Even so, since only two of those who must check a batch have answered. */
const MIN_GAP_MS = 8

interface Unsigned extends Written<Definition | Exclude<Update, Title> | EventRecord> {
  object: LiveObject
  /** Where the object lay before, whose followers must hear that it has gone. */
  from: Tile
}

type Parts = Needs<'proofs' | 'store' | 'stats' | 'multicast' | 'receipts' | 'eventLog' | 'eventOrder'>

export class Batcher {
  private unsigned: Unsigned[] = []
  private readonly awaited = new Map<LiveObject, Done[]>()
  private signedAt = -Infinity
  private dueAt = -Infinity
  /** Calls: for the next batch, in the last, and in all that are unanswered. */
  private readonly calls = { next: 0, last: 0, open: 0 }
  private answeredAt = -Infinity

  constructor(private readonly parts: Parts) {}

  get deadline(): number {
    return this.unsigned.length + this.awaited.size > 0 ? Math.max(this.parts.now, this.dueAt) : Infinity
  }

  get count(): number {
    return this.unsigned.length
  }

  get openCalls(): OpenCalls[] {
    const common = { call: 'edit', since: this.parts.now, why: 'witnesses' } as const
    return Array.from(this.awaited, ([{ id }, dones]) => ({ ...common, object: id, count: Math.max(1, dones.length) }))
  }

  define(draft: Extract<Draft, { kind: 'definition' }>): LiveObject {
    const written = this.parts.proofs.write(draft)
    const object = this.parts.store.define(written.record)!
    this.unsigned.push({ ...written, object, from: object.tile })
    return object
  }

  /** Throws the `Refusal` that every receiver would meet it with. */
  change(object: LiveObject, draft: Extract<Draft, { kind: Update['kind'] }>): void {
    const { proofs, store, now } = this.parts
    const written = proofs.write(draft)
    const { record } = written
    const objection = object.objection(record)
    if (objection) throw objection
    if (record.kind === 'edit' && object.excessOf(record) > 0)
      throw tooLarge(`An object has at most ${MAX_PROPS} properties.`)
    this.unsigned.push({ ...written, object, from: object.tile })
    store.list(object)
    store.merge(object, record, now)
  }

  emit(object: LiveObject, draft: Extract<Draft, { kind: 'event' }>): void {
    this.unsigned.push({ ...this.parts.proofs.write(draft), object, from: object.tile })
  }

  /** For what keepers have certified, which is signed already. */
  announce(object: LiveObject, title: Title, done: Done): void {
    const { store, multicast, receipts, now } = this.parts
    const { tile } = object
    store.list(object)
    store.offer(object, title, now)
    this.sign()
    multicast.send(title.proof!, store.tileAt(tile), receipts.open([object], [done]))
  }

  /** Calls `done` once others hold what has been written of the object so far. */
  await(object: LiveObject, done?: Done): void {
    const dones = ensure(this.awaited, object, () => [])
    if (!done) return
    const { calls, parts } = this
    dones.push(refusal => {
      // An answer that comes after the next call was not waited for.
      this.answeredAt = --calls.open === 0 ? parts.now : -Infinity
      done(refusal)
    })
    calls.open++
    // Not at once, or a loop of edits with nobody to answer them would keep the sockets from being read.
    if (++calls.next >= calls.last && parts.now - this.answeredAt <= PROMPT_MS)
      this.dueAt = Math.min(this.dueAt, Math.max(parts.now + 1, this.signedAt + MIN_GAP_MS))
  }

  sign(): void {
    if (this.deadline === Infinity) return
    const { proofs, store, multicast, receipts, eventOrder, stats, now, eventLog } = this.parts
    const signed = this.grouped().flatMap(({ tiles, records }) =>
      batchesOf(records).map(batch => ({
        tiles,
        objects: new Set(batch.map(one => one.object)),
        proof: proofs.sign(batch)
      }))
    )
    const awaited = new Map(this.awaited)
    this.awaited.clear()
    this.signedAt = now
    this.dueAt = now + BATCH_MS
    this.answeredAt = -Infinity
    Object.assign(this.calls, { last: this.calls.next, next: 0 })
    const edits = signed.flatMap(({ proof }) => proof.records.filter(record => record.kind === 'edit'))
    const editsById = groupBy(edits, ({ id }) => id)
    const editsOf = ({ id }: LiveObject): Edit[] => editsById.get(id) ?? []
    const proofCounts = new Map<LiveObject, number>()
    for (const { objects } of signed)
      for (const object of objects) proofCounts.set(object, (proofCounts.get(object) ?? 0) + 1)
    for (const { tiles, objects, proof } of signed) {
      stats.written++
      const witnessed = [...objects].filter(object => awaited.has(object) && proofCounts.get(object) === 1)
      const dones = witnessed.flatMap(object => awaited.get(object)!)
      const token = witnessed.length > 0 ? receipts.open(witnessed, dones, witnessed.flatMap(editsOf)) : 0
      for (const object of witnessed) awaited.delete(object)
      eventLog.keep(proof, now)
      eventOrder.drain()
      tiles.forEach((tile, index) => multicast.send(proof, store.tileAt(tile), index === 0 ? token : 0))
    }
    // A witness of one proof says nothing of another, so an object in several, or in none, is confirmed as a whole.
    for (const [object, dones] of awaited) receipts.insist(receipts.open([object], dones, editsOf(object)))
  }

  /** The unsigned records, by the tiles that must hear of them, without those that later ones have replaced. */
  private grouped(): Array<{ tiles: Tile[]; records: Unsigned[] }> {
    const unsigned = this.unsigned.splice(0)
    const tilesOf = new Map<LiveObject, Set<Tile>>()
    for (const { object, from, record } of unsigned) {
      const tiles = ensure(tilesOf, object, () => new Set([object.tile, from]))
      if (record.kind === 'event') tiles.add(from)
    }
    const groups = new Map<string, { tiles: Tile[]; records: Unsigned[] }>()
    for (const one of unsigned) {
      const { object, record } = one
      if (record.kind !== 'definition' && record.kind !== 'event' && !object.uses(record)) continue
      const tiles = [...tilesOf.get(object)!]
      const key = tiles.map(tile => tile.key).join(' ')
      ensure(groups, key, () => ({ tiles, records: [] })).records.push(one)
    }
    return [...groups.values()]
  }
}
