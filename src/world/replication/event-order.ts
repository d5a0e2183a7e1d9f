// Events reach the application once, and in their sender's order. Each names those before it, so a gap shows.
import type { Address } from '../../messaging/messages.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { LOG_MS } from '../../model/limits.js'
import type { Json } from '../../model/objects.js'
import { MAX_AFTER } from '../../wire/record-codec.js'
import type { EventRecord } from '../../wire/records.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Tile } from '../objects/tile.js'
import type { Needs } from './needs.js'

/** Gossip reorders by less than this. */
const FIRST_FETCH_MS = 200
const FETCH_EVERY_MS = 500
/** By then nobody near has a missing event, and later ones are delivered without it. */
const GIVE_UP_MS = 10_000
/** An event can overtake its object's definition. */
const DEFINITION_WAIT_MS = 4000
const MAX_WAITING = 4096
const MAX_SOURCES = 8192
const MAX_GAPS = 1024

/** An event that is known to exist. */
interface Gap {
  incarnation: number
  sequence: number
  tile: Tile
  bornAt: number
}

interface Source {
  person: string
  /** The last that was delivered or passed over. */
  last: number
  heardAt: number
  waiting: Array<{ event: EventRecord; bornAt: number; at: number }>
}

type Parts = Needs<'neighbours' | 'store' | 'interest' | 'surroundings' | 'batcher' | 'eventLog' | 'events'>

export class EventOrder {
  private sequence = 0
  /** This peer's own last event on each tile, oldest first. */
  private readonly latest = new BoundedMap<string, { tileId: Tile; sequence: number; at: number }>(Infinity)
  private readonly sources = new Map<number, Source>()
  private readonly blocked = new Set<Source>()
  private readonly gaps = new Map<string, Gap & { teller?: Address; tries: number; fetchAt: number; endsAt: number }>()

  constructor(private readonly parts: Parts) {}

  get isIdle(): boolean {
    return this.blocked.size + this.gaps.size === 0
  }

  emit(object: LiveObject, name: string, data: Json, by: string | null, isOfBehaviour: boolean): void {
    const { now, batcher } = this.parts
    const { id, tile: tileId } = object
    this.latest.evictWhile(({ at }) => now - at > LOG_MS || this.latest.size > MAX_AFTER)
    const after = [...this.latest.values()].map(({ tileId, sequence, at }) => ({ tileId, sequence, agoMs: now - at }))
    const sequence = this.sequence + 1
    batcher.emit(object, { kind: 'event', id, sequence, tileId, after, name, data, by, isOfBehaviour })
    this.sequence = sequence
    this.latest.set(tileId.key, { tileId, sequence, at: now })
  }

  arrive(event: EventRecord, bornAt: number, isFetched: boolean): void {
    const { now, store, surroundings } = this.parts
    const { incarnation, person, sequence, tileId } = event
    if (this.parts.neighbours.isImpostor(incarnation, person)) return
    const isAwaited = this.gaps.delete(`${incarnation} ${sequence}`)
    // A log goes back to before this peer came.
    if (isFetched && !isAwaited && !surroundings.hasFollowed(store.tileAt(tileId), bornAt)) return
    if (!this.sources.has(incarnation) && this.sources.size < MAX_SOURCES)
      this.sources.set(incarnation, { person, last: 0, heardAt: now, waiting: [] })
    const source = this.sources.get(incarnation)
    if (source?.person !== person || this.has(incarnation, sequence) || source.waiting.length >= MAX_WAITING) return
    source.heardAt = now
    const index = source.waiting.findLastIndex(other => other.event.sequence < sequence) + 1
    source.waiting.splice(index, 0, { event, bornAt, at: now })
    this.blocked.add(source)
  }

  /** Says whether the event is still to come. */
  expect(gap: Gap, teller?: Address): boolean {
    const { now, surroundings } = this.parts
    const key = `${gap.incarnation} ${gap.sequence}`
    if (this.gaps.has(key)) return true
    if (this.has(gap.incarnation, gap.sequence) || !surroundings.hasFollowed(gap.tile, gap.bornAt)) return false
    if (this.gaps.size < MAX_GAPS)
      this.gaps.set(key, { ...gap, teller, tries: 0, fetchAt: now + FIRST_FETCH_MS, endsAt: now + GIVE_UP_MS })
    return true
  }

  /** Delivers all that has its turn. */
  drain(): void {
    for (const source of this.blocked) {
      while (source.waiting.length > 0 && this.isReady(source.waiting[0])) {
        const { event } = source.waiting.shift()!
        source.last = event.sequence
        this.parts.events.happened(event)
      }
      if (source.waiting.length === 0) this.blocked.delete(source)
    }
  }

  tick(): void {
    const { now, interest, store, surroundings, neighbours, eventLog } = this.parts
    for (const [key, gap] of this.gaps) {
      if (now >= gap.endsAt || this.has(gap.incarnation, gap.sequence)) this.gaps.delete(key)
      else if (now >= gap.fetchAt) {
        const tile = store.tileAt(gap.tile)
        const holders = [gap.teller, neighbours.peer(gap.incarnation), ...interest.partners(tile)].filter(one => !!one)
        const [after, since] = [this.sources.get(gap.incarnation)?.last ?? 0, surroundings.followedSince(tile)]
        gap.fetchAt = now + FETCH_EVERY_MS
        if (holders.length > 0) eventLog.fetch(holders[gap.tries++ % holders.length], tile, { ...gap, after, since })
      }
    }
  }

  sweep(): void {
    for (const [incarnation, { heardAt }] of this.sources)
      if (this.parts.now - heardAt > 4 * LOG_MS) this.sources.delete(incarnation)
  }

  private has(incarnation: number, sequence: number): boolean {
    const source = this.sources.get(incarnation)
    return !!source && (sequence <= source.last || source.waiting.some(({ event }) => event.sequence === sequence))
  }

  private isReady({ event, bornAt, at }: Source['waiting'][number]): boolean {
    const { now, store } = this.parts
    if (now - at >= GIVE_UP_MS) return true
    const gaps = event.after.filter(
      ({ tileId, sequence, agoMs }) =>
        !this.has(event.incarnation, sequence) &&
        this.expect({ incarnation: event.incarnation, sequence, tile: store.tileAt(tileId), bornAt: bornAt - agoMs })
    )
    return gaps.length === 0 && (store.objects.has(event.id) || now - at >= DEFINITION_WAIT_MS)
  }
}
