// Tells a peer that has just arrived when the objects around it are there: those in the archive, and its neighbours'.
import { centreOf } from '../../crdt/tiles.js'
import { MAX_IDS, type Said, type Sender } from '../../messaging/messages.js'
import { ensure, groupBy } from '../../model/lists.js'
import { squareTo } from '../../model/maths.js'
import { keyOf } from '../../wire/fields.js'
import type { TileId } from '../../wire/records.js'
import type { Needs } from './needs.js'

const POLL_MS = 25
const ASK_AGAIN_MS = 300
/** A neighbour that says nothing for this long may have crashed. */
const SILENT_MS = 2000
/** A neighbour may name more than it ever sends. */
const MAX_WAIT_MS = 10_000

type Parts = Needs<'overlay' | 'clock' | 'neighbours' | 'messenger' | 'store' | 'interest' | 'regionLoader'>

export class Arrival {
  private waiting: Array<{ endsAt: number; done: () => void }> = []
  /** How many objects a neighbour lists on each tile. */
  private readonly counts = new Map<string, number>()
  private readonly asked = new Map<number, { askedAt: number; heardAt: number }>()

  constructor(private readonly parts: Parts) {}

  await(done: () => void): void {
    const { now, neighbours, regionLoader } = this.parts
    neighbours.outdate()
    this.counts.clear()
    this.asked.clear()
    regionLoader.hurry()
    if (this.waiting.push({ endsAt: now + MAX_WAIT_MS, done }) === 1) this.poll()
  }

  leave(): void {
    for (const { done } of this.waiting.splice(0)) done()
  }

  onCount(sender: Sender, { tileIds }: Said<'count'>): void {
    const { regionLoader, store, messenger } = this.parts
    const loaded = tileIds.filter(tileId => !regionLoader.isLoading(tileId))
    const counts = loaded.map(tileId => ({ tileId, count: store.tiles.get(keyOf(tileId))?.count ?? 0 }))
    messenger.send(sender, { kind: 'counted', counts })
  }

  onCounted({ incarnation }: Sender, { counts }: Said<'counted'>): void {
    const neighbour = this.asked.get(incarnation)
    if (!neighbour) return
    neighbour.heardAt = this.parts.now
    for (const { tileId, count } of counts) if (this.counts.size < 4 * MAX_IDS) this.counts.set(keyOf(tileId), count)
  }

  private poll(): void {
    const { now, overlay, neighbours, regionLoader, clock } = this.parts
    if (neighbours.others.length === 0) neighbours.outdate()
    regionLoader.tick()
    const tileIds = this.tileIdsInView()
    const isThere =
      overlay.isPlaced && this.askAbout(tileIds) && !tileIds.some(tileId => regionLoader.isLoading(tileId))
    const over = this.waiting.filter(({ endsAt }) => isThere || now >= endsAt)
    this.waiting = this.waiting.filter(one => !over.includes(one))
    if (this.waiting.length > 0) clock.later(POLL_MS, () => this.poll())
    else this.asked.clear()
    for (const { done } of over) done()
  }

  /** Says whether this peer has as many objects on each tile as the nearest other peer lists. */
  private askAbout(tileIds: readonly TileId[]): boolean {
    const { store, interest, now, neighbours, messenger } = this.parts
    if (neighbours.company === 0) return true
    const short = tileIds
      .map(tileId => store.tileAt(tileId))
      .filter(({ key, count }) => count < (this.counts.get(key) ?? Infinity))
    let isComplete = true
    const byNearest = groupBy(short, tile => interest.of(tile).ranked.find(peer => peer !== neighbours.self))
    for (const [peer, tiles] of byNearest) {
      // A link may come before the vicinity shows anyone.
      const neighbour = ensure(this.asked, peer?.incarnation ?? 0, () => ({ askedAt: -Infinity, heardAt: now }))
      if (now - neighbour.heardAt >= SILENT_MS) continue
      isComplete = false
      if (!peer || now - neighbour.askedAt < ASK_AGAIN_MS) continue
      neighbour.askedAt = now
      messenger.send(peer, { kind: 'count', tileIds: tiles })
    }
    return isComplete
  }

  private tileIdsInView(): TileId[] {
    const { store, interest, rules, tileMetres, neighbours } = this.parts
    const { self } = neighbours
    const reach = Math.min(interest.followMetres, rules.aoi + tileMetres / Math.SQRT2)
    return store.tileIdsAround(self, reach).filter(one => squareTo(self, centreOf(one, tileMetres)) <= reach ** 2)
  }
}
