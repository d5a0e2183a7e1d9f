// Events reach the application once, and in their sender's order. Each names those before it, so a gap shows.
import type { Core } from '../core.js'
import type { Json } from '../../model/objects.js'
import { MAX_AFTER } from '../../wire/record-codec.js'
import type { Happening } from '../../wire/records.js'
import type { Entry } from '../objects/live-object.js'
import type { Shelf } from '../objects/tile.js'
import { LOG_MS } from './event-log.js'
import type { Address } from '../../messaging/mail.js'

/** Gossip reorders by less than this. */
const FIRST_FETCH_MS = 200
const FETCH_EVERY_MS = 500
/** Then nobody near has it, and what came after it is delivered without it. */
const GIVE_UP_MS = 10_000
/** An event can overtake its object's definition. */
const DEFINITION_WAIT_MS = 4000
const MAX_WAITING = 4096
const MAX_SOURCES = 8192
const MAX_GAPS = 1024

/** An event that is known to exist. */
interface Gap {
  tag: number
  sequence: number
  shelf: Shelf
  bornAt: number
}

interface Source {
  person: string
  /** The last that was delivered or passed over. */
  last: number
  heardAt: number
  waiting: Array<{ event: Happening; bornAt: number; at: number }>
}

export class Ordering {
  private sequence = 0
  /** This peer's own last event on each shelf, oldest first. */
  private readonly latest = new Map<string, { spot: Shelf; sequence: number; at: number }>()
  private readonly sources = new Map<number, Source>()
  private readonly blocked = new Set<Source>()
  private readonly gaps = new Map<string, Gap & { teller?: Address; tries: number; fetchAt: number; endsAt: number }>()

  constructor(private readonly core: Core) {}

  get isIdle(): boolean {
    return this.blocked.size + this.gaps.size === 0
  }

  emit(entry: Entry, name: string, data: Json, by: string | null, isOfBehaviour: boolean): void {
    const { now, writing } = this.core
    const { id, shelf: spot } = entry
    for (const [key, { at }] of this.latest)
      if (now - at > LOG_MS || this.latest.size > MAX_AFTER) this.latest.delete(key)
    const after = [...this.latest.values()].map(({ spot, sequence, at }) => ({ spot, sequence, agoMs: now - at }))
    const sequence = this.sequence + 1
    writing.emit(entry, { kind: 'event', id, sequence, spot, after, name, data, by, isOfBehaviour })
    this.sequence = sequence
    this.latest.delete(spot.key)
    this.latest.set(spot.key, { spot, sequence, at: now })
  }

  arrive(event: Happening, bornAt: number, isFetched: boolean): void {
    const { now, store, surroundings } = this.core
    const { tag, person, sequence, spot } = event
    if (this.core.plans.isImpostor(tag, person)) return
    const isAwaited = this.gaps.delete(`${tag} ${sequence}`)
    // A log goes back to before this peer came.
    if (isFetched && !isAwaited && !surroundings.hasFollowed(store.shelfAt(spot), bornAt)) return
    if (!this.sources.has(tag) && this.sources.size < MAX_SOURCES)
      this.sources.set(tag, { person, last: 0, heardAt: now, waiting: [] })
    const source = this.sources.get(tag)
    if (source?.person !== person || this.has(tag, sequence) || source.waiting.length >= MAX_WAITING) return
    source.heardAt = now
    const index = source.waiting.findLastIndex(other => other.event.sequence < sequence) + 1
    source.waiting.splice(index, 0, { event, bornAt, at: now })
    this.blocked.add(source)
  }

  /** Says whether the event is still to come. */
  expect(gap: Gap, teller?: Address): boolean {
    const { now, surroundings } = this.core
    const key = `${gap.tag} ${gap.sequence}`
    if (this.gaps.has(key)) return true
    if (this.has(gap.tag, gap.sequence) || !surroundings.hasFollowed(gap.shelf, gap.bornAt)) return false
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
        this.core.happened(event)
      }
      if (source.waiting.length === 0) this.blocked.delete(source)
    }
  }

  tick(): void {
    const { now, plans, log, store, surroundings } = this.core
    for (const [key, gap] of this.gaps) {
      if (now >= gap.endsAt || this.has(gap.tag, gap.sequence)) this.gaps.delete(key)
      else if (now >= gap.fetchAt) {
        const shelf = store.shelfAt(gap.shelf)
        const holders = [gap.teller, plans.peer(gap.tag), ...plans.partners(shelf)].filter(peer => peer !== undefined)
        gap.fetchAt = now + FETCH_EVERY_MS
        const wish = { ...gap, after: this.sources.get(gap.tag)?.last ?? 0, since: surroundings.followedSince(shelf) }
        if (holders.length > 0) log.fetch(holders[gap.tries++ % holders.length], shelf, wish)
      }
    }
  }

  sweep(): void {
    for (const [tag, { heardAt }] of this.sources) if (this.core.now - heardAt > 4 * LOG_MS) this.sources.delete(tag)
  }

  private has(tag: number, sequence: number): boolean {
    const source = this.sources.get(tag)
    return (
      source !== undefined &&
      (sequence <= source.last || source.waiting.some(({ event }) => event.sequence === sequence))
    )
  }

  private isReady({ event, bornAt, at }: Source['waiting'][number]): boolean {
    const { now, store } = this.core
    if (now - at >= GIVE_UP_MS) return true
    const gaps = event.after.filter(
      ({ spot, sequence, agoMs }) =>
        !this.has(event.tag, sequence) &&
        this.expect({ tag: event.tag, sequence, shelf: store.shelfAt(spot), bornAt: bornAt - agoMs })
    )
    return gaps.length === 0 && (store.entries.has(event.id) || now - at >= DEFINITION_WAIT_MS)
  }
}
