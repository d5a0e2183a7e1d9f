// Tells a peer that has just arrived when the objects around it are there: those in the archive, and its neighbours'.
import type { Reader } from '../../../overlay/index.js'
import { centreOf } from '../../keepers/disk/object-keys.js'
import type { Core } from '../wiring.js'
import { groupBy } from '../../model/lists.js'
import { keyOf, readList, readTileId, writeList, writeTileId } from '../../wire/fields.js'
import type { TileId } from '../../wire/records.js'
import { COUNT, COUNTED } from '../../messaging/codes.js'
import type { Sender } from '../inbox.js'
import { squareTo } from '../objects/interest.js'

const POLL_MS = 25
const ASK_AGAIN_MS = 300
/** A neighbour that says nothing for this long may have crashed. */
const SILENT_MS = 2000
/** A neighbour may name more than it ever sends. */
const MAX_WAIT_MS = 10_000
const MAX_TILE_IDS = 256

export class Arrival {
  private waiting: Array<{ endsAt: number; done: () => void }> = []
  /** How many objects a neighbour lists on each tile. */
  private readonly counts = new Map<string, number>()
  private readonly neighbours = new Map<number, { askedAt: number; heardAt: number }>()

  constructor(private readonly core: Core) {}

  await(done: () => void): void {
    const { now, keepers, interest } = this.core
    interest.outdate()
    this.counts.clear()
    this.neighbours.clear()
    keepers.regionLoader.hurry()
    if (this.waiting.push({ endsAt: now + MAX_WAIT_MS, done }) === 1) this.poll()
  }

  leave(): void {
    for (const { done } of this.waiting.splice(0)) done()
  }

  readCount(reader: Reader, sender: Sender): void {
    const { store, keepers, mail } = this.core
    const loaded = readList(reader, MAX_TILE_IDS, () => readTileId(reader)).filter(
      tileId => !keepers.regionLoader.isLoading(tileId)
    )
    mail.send(sender, COUNTED, writer =>
      writeList(writer, loaded, tileId => {
        writeTileId(writer, tileId)
        writer.varint(store.tiles.get(keyOf(tileId))?.count ?? 0)
      })
    )
  }

  readCounted(reader: Reader, { incarnation }: Sender): void {
    const counts = readList(reader, MAX_TILE_IDS, () => [keyOf(readTileId(reader)), reader.varint()] as const)
    const neighbour = this.neighbours.get(incarnation)
    if (!neighbour) return
    neighbour.heardAt = this.core.now
    for (const [key, count] of counts) if (this.counts.size < 4 * MAX_TILE_IDS) this.counts.set(key, count)
  }

  private poll(): void {
    const { now, keepers, overlay, interest } = this.core
    if (interest.vicinity.others.length === 0) interest.outdate()
    keepers.regionLoader.tick()
    const tileIds = this.tileIdsInView()
    const isThere =
      overlay.isPlaced && this.askAbout(tileIds) && !tileIds.some(tileId => keepers.regionLoader.isLoading(tileId))
    const over = this.waiting.filter(({ endsAt }) => isThere || now >= endsAt)
    this.waiting = this.waiting.filter(one => !over.includes(one))
    if (this.waiting.length > 0) keepers.later(POLL_MS, () => this.poll())
    else this.neighbours.clear()
    for (const { done } of over) done()
  }

  /** Says whether this peer has all that the nearest other lists, on each. */
  private askAbout(tileIds: readonly TileId[]): boolean {
    const { store, interest, failureDetector, mail, now } = this.core
    if (failureDetector.company === 0) return true
    const short = tileIds
      .map(tileId => store.tileAt(tileId))
      .filter(({ key, count }) => count < (this.counts.get(key) ?? Infinity))
    let isComplete = true
    for (const [peer, tiles] of groupBy(short, tile => interest.of(tile).ranked.find(peer => peer !== interest.self))) {
      // A link may come before the vicinity shows anyone.
      const incarnation = peer?.incarnation ?? 0
      const neighbour = this.neighbours.get(incarnation) ?? { askedAt: -Infinity, heardAt: now }
      this.neighbours.set(incarnation, neighbour)
      if (now - neighbour.heardAt >= SILENT_MS) continue
      isComplete = false
      if (!peer || now - neighbour.askedAt < ASK_AGAIN_MS) continue
      neighbour.askedAt = now
      mail.send(peer, COUNT, writer => writeList(writer, tiles, tile => writeTileId(writer, tile)))
    }
    return isComplete
  }

  private tileIdsInView(): TileId[] {
    const { store, interest, rules, tileMetres } = this.core
    const { x, z, zone } = interest.self
    const reach = Math.min(interest.followMetres, rules.aoi + tileMetres / Math.SQRT2)
    const [low, high] = [-reach, reach].map(offset => store.tileIdOf([x + offset, 0, z + offset], zone))
    const tileIds: TileId[] = []
    for (let tileX = low.tileX; tileX <= high.tileX; tileX++)
      for (let tileZ = low.tileZ; tileZ <= high.tileZ; tileZ++)
        if (squareTo(interest.self, centreOf({ tileX, tileZ }, tileMetres)) <= reach ** 2)
          tileIds.push({ zone, tileX, tileZ })
    return tileIds
  }
}
