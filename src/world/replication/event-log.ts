// Every follower keeps a tile's recent events, tells its partners how far each sender has got, and fills their gaps.
import { MAX_IDS, type Address, type Said, type Sender } from '../../messaging/messages.js'
import { LAZY_MS } from '../../messaging/messenger.js'
import { LOG_MS } from '../../model/limits.js'
import { ensure } from '../../model/lists.js'
import { keyOf } from '../../wire/fields.js'
import type { RecordProof, TileId } from '../../wire/records.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

const MAX_PROOFS = 8192
const MAX_RUMOURS = 8192
/** Proofs in one answer. */
const MAX_FETCHED = 64
/** The event itself has usually arrived by then. */
const TELL_AFTER_MS = 700

/** How far a sender has got on a tile. */
interface Head {
  incarnation: number
  sequence: number
  bornAt: number
  keptAt: number
}

interface Item extends Head {
  proof: RecordProof
}

/** An event from before this peer came. It is fetched only for a partner, who may have no other way to it. */
interface Rumour extends Head {
  teller: Address
}

/** One of a sender's events, with those before it that came after another and since some time. */
interface Range {
  incarnation: number
  sequence: number
  after: number
  since: number
}

interface Log {
  tileId: TileId
  items: Item[]
  /** By sender. */
  rumours: Map<number, Rumour>
  /** For each partner: it has been told of all that was kept until then. */
  told: Map<number, number>
}

type Parts = Needs<'proofs' | 'messenger' | 'store' | 'interest' | 'surroundings' | 'eventOrder'>

export class EventLog {
  private readonly logs = new Map<string, Log>()
  private size = 0
  private rumourCount = 0

  constructor(private readonly parts: Parts) {}

  /** Returns the tiles to whose logs it was new. */
  keep(proof: RecordProof, bornAt: number, isFetched = false): TileId[] {
    const { now, eventOrder } = this.parts
    const tileIds: TileId[] = []
    for (const record of proof.records) {
      if (record.kind !== 'event') continue
      eventOrder.arrive(record, bornAt, isFetched)
      const { items } = this.logAt(record.tileId)
      const item = items.findLast(item => item.proof.fingerprint === proof.fingerprint)
      if (item) item.sequence = Math.max(item.sequence, record.sequence)
      else if (this.size < MAX_PROOFS) {
        items.push({ proof, incarnation: proof.incarnation, sequence: record.sequence, bornAt, keptAt: now })
        this.size++
        tileIds.push(record.tileId)
      }
    }
    return tileIds
  }

  review(): void {
    const { now, store } = this.parts
    for (const [key, log] of this.logs) {
      const fresh = log.items.filter(({ bornAt }) => now - bornAt < LOG_MS)
      this.size -= log.items.length - fresh.length
      log.items = fresh
      for (const [incarnation, { bornAt }] of log.rumours)
        if (now - bornAt >= LOG_MS && log.rumours.delete(incarnation)) this.rumourCount--
      if (fresh.length + log.rumours.size === 0) this.logs.delete(key)
      else this.tellHeads(store.tileAt(log.tileId), log)
    }
  }

  fetch(from: Address, tile: Tile, { incarnation, sequence, after, since }: Range): void {
    const ageMs = Math.min(LOG_MS, this.parts.now - since)
    this.parts.messenger.send(from, { kind: 'fetchEvents', tileId: tile, incarnation, sequence, after, ageMs })
  }

  onHeads(sender: Sender, { tileId, heads }: Said<'heads'>): void {
    const { store, eventOrder, interest, surroundings, now } = this.parts
    const tile = store.tileAt(tileId)
    for (const { incarnation, sequence, ageMs } of heads) {
      const bornAt = now - ageMs - sender.transitMs
      if (surroundings.hasFollowed(tile, bornAt)) eventOrder.expect({ incarnation, sequence, tile, bornAt }, sender)
      else if (interest.of(tile).isKept)
        this.noteRumour(tile, { incarnation, sequence, bornAt, keptAt: now, teller: sender })
    }
  }

  onFetch(sender: Sender, { tileId, incarnation, sequence, after, ageMs }: Said<'fetchEvents'>): void {
    const { store, now } = this.parts
    const since = now - ageMs - sender.transitMs
    const log = this.logs.get(keyOf(tileId))
    if (!log) return
    const rumour = log.rumours.get(incarnation)
    const isRumoured = rumour && rumour.sequence >= sequence && !holds(log, rumour)
    if (isRumoured && rumour.teller.incarnation !== sender.incarnation)
      this.fetch(rumour.teller, store.tileAt(tileId), { incarnation, sequence, after, since })
    const items = log.items.filter(item => item.incarnation === incarnation && item.sequence > after)
    items.sort((a, b) => a.sequence - b.sequence)
    const wanted = items.find(item => item.proof.records.some(one => one.kind === 'event' && one.sequence === sequence))
    if (!wanted) return
    // If more are missing, the first of these reveals that, and the asker fetches again.
    const before = items.filter(item => item.sequence < sequence && item.bornAt >= since).slice(1 - MAX_FETCHED)
    for (const { proof, bornAt } of [...before, wanted]) this.send(sender, proof, bornAt)
  }

  onEvents(sender: Sender, { ageMs, batch }: Said<'events'>): void {
    const { now, proofs, store, interest } = this.parts
    const bornAt = now - ageMs - sender.transitMs
    const proof = proofs.read(batch)
    if (!proof) return
    const tileIds = this.keep(proof, bornAt, true)
    if (now - bornAt >= LOG_MS) return
    // Those whom this peer serves have missed it too, and heads take over a second for each step.
    const tiles = tileIds.map(tileId => store.tileAt(tileId)).filter(tile => interest.of(tile).isKept)
    for (const partner of new Set(tiles.flatMap(tile => interest.partners(tile))))
      if (partner.incarnation !== sender.incarnation && partner.incarnation !== proof.incarnation)
        this.send(partner, proof, bornAt)
  }

  private send(to: Address, proof: RecordProof, bornAt: number): void {
    this.parts.messenger.send(to, { kind: 'events', ageMs: this.parts.now - bornAt, batch: proof.bytes })
  }

  private logAt(tileId: TileId): Log {
    return ensure(this.logs, keyOf(tileId), () => ({ tileId, items: [], rumours: new Map(), told: new Map() }))
  }

  private noteRumour(tileId: TileId, rumour: Rumour): void {
    if (this.rumourCount >= MAX_RUMOURS || this.parts.now - rumour.bornAt >= LOG_MS) return
    const log = this.logAt(tileId)
    const known = log.rumours.get(rumour.incarnation)
    if (holds(log, rumour) || (known && known.sequence >= rumour.sequence)) return
    if (!known) this.rumourCount++
    log.rumours.set(rumour.incarnation, rumour)
  }

  private tellHeads(tile: Tile, log: Log): void {
    const { interest, now, messenger } = this.parts
    const former = log.told
    const upTo = now - TELL_AFTER_MS
    const known: Array<Head & { teller?: Address }> = [...log.items, ...log.rumours.values()]
    log.told = new Map()
    for (const target of interest.contacts(tile)) {
      const incarnation = 'incarnation' in target ? target.incarnation : 0
      const since = former.get(incarnation) ?? -Infinity
      log.told.set(incarnation, upTo)
      const heads = new Map<number, Head>()
      for (const head of known) {
        if (head.keptAt <= since || head.keptAt > upTo) continue
        if (head.incarnation === incarnation || head.teller?.incarnation === incarnation) continue
        if (head.sequence > (heads.get(head.incarnation)?.sequence ?? 0)) heads.set(head.incarnation, head)
      }
      if (heads.size === 0) continue
      const latest = [...heads.values()].slice(-MAX_IDS).map(head => ({ ...head, ageMs: now - head.bornAt }))
      messenger.send(target, { kind: 'heads', tileId: tile, heads: latest }, LAZY_MS)
    }
  }
}

function holds({ items }: Log, { incarnation, sequence }: Head): boolean {
  return items.some(item => item.incarnation === incarnation && item.sequence >= sequence)
}
