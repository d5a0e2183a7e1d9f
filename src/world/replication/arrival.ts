// Tells a peer that has just arrived when the objects around it are there: those in the archive, and its neighbours'.
import type { Reader } from '../../../overlay/index.js'
import { centreOf } from '../../keepers/disk/object-keys.js'
import type { Core } from '../core.js'
import { groupBy } from '../../model/lists.js'
import { keyOf, readList, readSpot, writeList, writeSpot } from '../../wire/fields.js'
import type { Spot } from '../../wire/records.js'
import { COUNT, COUNTED } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { squareTo } from '../objects/interest.js'

const POLL_MS = 25
const ASK_AGAIN_MS = 300
/** A neighbour that says nothing for this long may have crashed. */
const SILENT_MS = 2000
/** A neighbour may name more than it ever sends. */
const MAX_WAIT_MS = 10_000
const MAX_SPOTS = 256

export class Arrival {
  private waiting: Array<{ endsAt: number; done: () => void }> = []
  /** How many objects a neighbour lists on each shelf. */
  private readonly counts = new Map<string, number>()
  private readonly neighbours = new Map<number, { askedAt: number; heardAt: number }>()

  constructor(private readonly core: Core) {}

  await(done: () => void): void {
    const { now, keepers, plans } = this.core
    plans.outdate()
    this.counts.clear()
    this.neighbours.clear()
    keepers.visiting.hurry()
    if (this.waiting.push({ endsAt: now + MAX_WAIT_MS, done }) === 1) this.poll()
  }

  leave(): void {
    for (const { done } of this.waiting.splice(0)) done()
  }

  readCount(reader: Reader, sender: Sender): void {
    const { store, keepers, mail } = this.core
    const loaded = readList(reader, MAX_SPOTS, () => readSpot(reader)).filter(spot => !keepers.visiting.isLoading(spot))
    mail.send(sender, COUNTED, writer =>
      writeList(writer, loaded, spot => {
        writeSpot(writer, spot)
        writer.varint(store.shelves.get(keyOf(spot))?.count ?? 0)
      })
    )
  }

  readCounted(reader: Reader, { tag }: Sender): void {
    const counts = readList(reader, MAX_SPOTS, () => [keyOf(readSpot(reader)), reader.varint()] as const)
    const neighbour = this.neighbours.get(tag)
    if (!neighbour) return
    neighbour.heardAt = this.core.now
    for (const [key, count] of counts) if (this.counts.size < 4 * MAX_SPOTS) this.counts.set(key, count)
  }

  private poll(): void {
    const { now, keepers, overlay, plans } = this.core
    if (plans.vicinity.others.length === 0) plans.outdate()
    keepers.visiting.tick()
    const spots = this.spotsInView()
    const isThere = overlay.isPlaced && this.askAbout(spots) && !spots.some(spot => keepers.visiting.isLoading(spot))
    const over = this.waiting.filter(({ endsAt }) => isThere || now >= endsAt)
    this.waiting = this.waiting.filter(one => !over.includes(one))
    if (this.waiting.length > 0) keepers.later(POLL_MS, () => this.poll())
    else this.neighbours.clear()
    for (const { done } of over) done()
  }

  /** Says whether this peer has all that the nearest other lists, on each. */
  private askAbout(spots: readonly Spot[]): boolean {
    const { store, plans, presence, mail, now } = this.core
    if (presence.company === 0) return true
    const short = spots
      .map(spot => store.shelfAt(spot))
      .filter(({ key, count }) => count < (this.counts.get(key) ?? Infinity))
    let isComplete = true
    for (const [peer, shelves] of groupBy(short, shelf => plans.of(shelf).ranked.find(peer => peer !== plans.self))) {
      // A link may come before the vicinity shows anyone.
      const tag = peer?.tag ?? 0
      const neighbour = this.neighbours.get(tag) ?? { askedAt: -Infinity, heardAt: now }
      this.neighbours.set(tag, neighbour)
      if (now - neighbour.heardAt >= SILENT_MS) continue
      isComplete = false
      if (!peer || now - neighbour.askedAt < ASK_AGAIN_MS) continue
      neighbour.askedAt = now
      mail.send(peer, COUNT, writer => writeList(writer, shelves, shelf => writeSpot(writer, shelf)))
    }
    return isComplete
  }

  private spotsInView(): Spot[] {
    const { store, plans, rules, tileMetres } = this.core
    const { x, z, zone } = plans.self
    const reach = Math.min(plans.followMetres, rules.aoi + tileMetres / Math.SQRT2)
    const [low, high] = [-reach, reach].map(offset => store.spotOf([x + offset, 0, z + offset], zone))
    const spots: Spot[] = []
    for (let tileX = low.tileX; tileX <= high.tileX; tileX++)
      for (let tileZ = low.tileZ; tileZ <= high.tileZ; tileZ++)
        if (squareTo(plans.self, centreOf({ tileX, tileZ }, tileMetres)) <= reach ** 2)
          spots.push({ zone, tileX, tileZ })
    return spots
  }
}
