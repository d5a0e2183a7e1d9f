// The peer of each zone that is nearest to a tile asks its keepers what rests there, and offers them what they lack.
import { Bucket } from '../../../overlay/index.js'
import { centreOf, type TileIndex } from '../../crdt/tiles.js'
import { inOrder } from '../../keepers/disk/item-order.js'
import type { Item } from '../../keepers/disk/items.js'
import { bitOf, parseKey, regionOf } from '../../keepers/disk/object-keys.js'
import type { KnownShard } from '../../keepers/shards/directory.js'
import type { Finished, Page } from '../../keepers/shards/reader.js'
import { ALL_ZONES, isAmong, isWider, type Zones } from '../../keepers/shards/zones.js'
import { MAX_LISTED_ZONES } from '../../messaging/shard-messages.js'
import { groupBy } from '../../model/lists.js'
import { squareTo } from '../../model/maths.js'
import { differing } from '../../sync/reconciler.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import { homeRange, startOf } from '../../wire/ring.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Needs } from './needs.js'

const SURVEY_MS = 1000
const AGAIN_MS = 300_000
/** A shard that a repair has founded is still gathering what it holds; and some objects are left out as still moving. */
const MIN_AGAIN_MS = 5000
/** Among so many, a tile's objects are at hand already, and its nearest peer changes every few seconds. */
const CROWD = 8
const CROWD_WAIT_MS = 15_000
/** Then this peer shows its own copies, though they may be out of date. */
const OWN_COPIES_MS = 3000
const SILENT_MS = 10_000
/** Regions. Each may cost a dial. */
const VISIT_RATE = { burst: 32, perSecond: 1 }
const MAX_ERAS = 1024

interface NearTile extends TileIndex {
  readonly key: string
  /** The square of its distance. */
  readonly square: number
  readonly isCrowded: boolean
  /** This peer is in a container, and another asks for what lies outside it. */
  readonly isServed: boolean
}

interface Visit extends TileIndex {
  nearestSince: number
  seenAt: number
  dueAt: number
  /** Its keepers have been heard, or this peer's own copies stand in. */
  isLoaded: boolean
  /** Those of its last listing, less any that this peer has stopped looking after since. */
  zones: Zones
}

type Parts = Needs<'overlay' | 'clock' | 'neighbours' | 'store' | 'interest' | 'keepers' | 'archiver' | 'restorer'>

export class RegionLoader {
  private readonly visits = new Map<string, Visit>()
  private readonly allowance = new Bucket(VISIT_RATE)
  /** When each era that is not the founder's first answered. */
  private readonly eras = new Map<number, number>()
  private readonly silentAt = new WeakMap<KnownShard, number>()
  private surveyAt = -Infinity
  private linkedAt?: number
  private charges = { survey: -1, tiles: new Array<NearTile>() }

  constructor(private readonly parts: Parts) {}

  tick(): void {
    const { now, overlay, neighbours } = this.parts
    if (!overlay.isPlaced || now < this.surveyAt) return
    // A link comes before the vicinity shows its peer, and until then a request to that peer would be lost.
    if (neighbours.company <= neighbours.others.length) this.linkedAt = undefined
    else if (now - (this.linkedAt ??= now) < SURVEY_MS) return
    this.surveyAt = now + SURVEY_MS
    const byRegion = groupBy(this.dueVisits(), ({ visit, zones }) => `${regionOf(visit)} ${zones.only.length}`)
    for (const due of byRegion.values()) {
      const visits = due.map(({ visit }) => visit)
      if (this.allowance.take(now)) this.visit(visits, due[0].zones)
    }
    // What a peer has left, it forgets within a minute, so it must ask again when it is back.
    for (const [key, { seenAt }] of this.visits) if (now - seenAt > CROWD_WAIT_MS) this.visits.delete(key)
  }

  hurry(): void {
    this.surveyAt = -Infinity
  }

  /** Whether it falls to this peer to bring back what rests on the tile, and that is still to be done. */
  isLoading({ tileX, tileZ }: TileIndex): boolean {
    const key = keyOf({ zone: 0, tileX, tileZ })
    return !this.visits.get(key)?.isLoaded && this.nearestTiles().some(one => one.key === key && !one.isCrowded)
  }

  /** The insides of containers that this peer is not in. Whoever enters one asks for what rests there. */
  hiddenZones(): number[] {
    const { store, neighbours } = this.parts
    const zones = [...store.containers].flatMap(({ id, isDead }) => (isDead ? [] : zoneOf(id)))
    return zones.filter(zone => zone !== neighbours.self.zone)
  }

  /** That of this peer's container, and those of removed ones that stood in it at any depth, whose contents fall to it. */
  private ownZones(): number[] {
    const { store, neighbours } = this.parts
    const removed = [...store.containers].filter(({ isDead }) => isDead)
    const zones = new Set([neighbours.self.zone])
    for (const zone of zones) for (const { id, tile } of removed) if (tile.zone === zone) zones.add(zoneOf(id))
    return [...zones]
  }

  private dueVisits(): Array<{ visit: Visit; zones: Zones }> {
    const { now } = this.parts
    const indoors: Zones = { only: this.ownZones().slice(0, MAX_LISTED_ZONES), skipped: [] }
    const anywhere: Zones = { only: [], skipped: this.hiddenZones().slice(0, MAX_LISTED_ZONES) }
    const due = []
    for (const { key, tileX, tileZ, isCrowded, isServed } of this.nearestTiles()) {
      const fresh = { tileX, tileZ, nearestSince: now, seenAt: now, dueAt: now, isLoaded: false, zones: ALL_ZONES }
      const visit = this.visits.get(key) ?? fresh
      this.visits.set(key, visit)
      if (now - visit.seenAt > 2 * SURVEY_MS) visit.nearestSince = now
      visit.seenAt = now
      const zones = isServed ? indoors : anywhere
      if (visit.dueAt < Infinity) {
        // This peer has gone in or out, or a container has gone and spilled what it held.
        if (isWider(zones, visit.zones)) visit.dueAt = now
        visit.zones = zones
      }
      if (visit.dueAt <= now && (!isCrowded || now - visit.nearestSince >= CROWD_WAIT_MS)) due.push({ visit, zones })
    }
    return due
  }

  /**
   * Those to which no peer of its zone is nearer, the nearest first. From inside a container it asks for the outside
   * only where it would keep that too, or it would fetch the same objects and hand them on at every visit.
   */
  private nearestTiles(): readonly NearTile[] {
    const { interest, store, rules, tileMetres, neighbours } = this.parts
    const { self, others } = neighbours.vicinity
    if (this.charges.survey === neighbours.revision) return this.charges.tiles
    const reach = interest.followMetres
    const rivals = others.filter(({ zone }) => zone === self.zone).sort((a, b) => squareTo(a, self) - squareTo(b, self))
    const [low, high] = [-reach, reach].map(offset => store.tileIdOf([self.x + offset, 0, self.z + offset], 0))
    const tiles: NearTile[] = []
    for (let tileX = low.tileX; tileX <= high.tileX; tileX++) {
      for (let tileZ = low.tileZ; tileZ <= high.tileZ; tileZ++) {
        const centre = centreOf({ tileX, tileZ }, tileMetres)
        const square = squareTo(self, centre)
        if (square > reach ** 2 || rivals.some(peer => squareTo(peer, centre) < square)) continue
        const isCrowded = rivals.filter(peer => squareTo(peer, centre) < rules.aoi ** 2).length > CROWD
        const isServed =
          self.zone !== 0 && others.some(peer => squareTo(peer, centre) < (peer.zone === 0 ? reach ** 2 : square))
        tiles.push({ tileX, tileZ, key: keyOf({ zone: 0, tileX, tileZ }), square, isCrowded, isServed })
      }
    }
    this.charges = { survey: neighbours.revision, tiles: tiles.sort((a, b) => a.square - b.square) }
    return tiles
  }

  private isSilent(known: KnownShard | undefined): boolean {
    const at = known && this.silentAt.get(known)
    return at !== undefined && known!.answeredAt < at && this.parts.now - at < SILENT_MS
  }

  private visit(visits: readonly Visit[], zones: Zones): void {
    const { keepers, store, interest, clock, restorer } = this.parts
    const { shardReader, items, archive } = keepers
    const region = regionOf(visits[0])
    const tiles = visits.reduce((bits, visit) => bits | bitOf(visit), 0)
    const range = homeRange(startOf(region))
    const listed = new Set<LiveObject | undefined>()
    let [againMs, isAnswered] = [AGAIN_MS, false]
    for (const visit of visits) Object.assign(visit, { dueAt: Infinity, zones })
    const ownCopies = (): Item[] => items.within(range).filter(item => archive.liesOn(item, tiles, zones))
    const asked = (): KnownShard | undefined => keepers.archiveShards.directory.best(range.low)
    // Nobody should wait again for a shard that has just been waited for in vain.
    if (this.isSilent(asked()) && ownCopies().length === 0) for (const visit of visits) visit.isLoaded = true
    clock.later(OWN_COPIES_MS, () => {
      if (isAnswered) return
      const known = asked()
      if (known) this.silentAt.set(known, this.parts.now)
      for (const { object } of restorer.adoptItems(ownCopies().sort(inOrder))) store.list(object)
      for (const visit of visits) visit.isLoaded = true
    })
    const compare = ({ hashes, config, isSettling }: Page, next: Finished): void => {
      const { now, archiver, restorer } = this.parts
      isAnswered = true
      if (config.repairs > 0 && !this.eras.has(config.era) && this.eras.size < MAX_ERAS) this.eras.set(config.era, now)
      const youthMs = now - (this.eras.get(config.era) ?? -Infinity)
      againMs = Math.min(againMs, MIN_AGAIN_MS + Math.min(isSettling ? MIN_AGAIN_MS : Infinity, youthMs / 2))
      const objectAt = (key: string): LiveObject | undefined => store.objects.get(parseKey(key)?.id ?? '')
      const noteListed = (): void => {
        for (const { key, hash } of hashes) {
          const object = objectAt(key)
          if (object?.hash !== hash) continue
          archiver.noteArchived(object)
          listed.add(object)
        }
      }
      noteListed()
      // One that is parked on a tile in view must be brought back, even if it is the same.
      const keys = differing(hashes, key => {
        const object = objectAt(key)
        return object?.parkedAt !== undefined && interest.follows(object.tile) ? undefined : object?.hash
      })
      restorer.bringBack(keys, isWhole => {
        // Or all that the keepers have just given would be offered back to them.
        if (keys.length > 0) noteListed()
        next(isWhole)
      })
    }
    shardReader.list({ ...range, prefix: `o/${region}/`, tiles, zones }, compare, isWhole => {
      for (const visit of visits)
        Object.assign(visit, { dueAt: this.parts.now + (isWhole ? againMs : 0), isLoaded: true })
      if (isWhole) this.repair(region, tiles, zones, listed)
    })
  }

  /** What lies on these tiles and is not as the keepers listed it, they are offered. If they know better, they say so. */
  private repair(region: string, tiles: number, zones: Zones, listed: ReadonlySet<LiveObject | undefined>): void {
    const { store, archiver } = this.parts
    for (const tile of store.stocked) {
      if (!(tiles & bitOf(tile)) || regionOf(tile) !== region || !isAmong(zones, tile.zone)) continue
      for (const object of [...tile.objects, ...[...tile.parked].filter(({ removal }) => removal)]) {
        // Keepers list nothing that is out of the world.
        const isInDoubt = object.isDead ? !archiver.isArchived(object) : !listed.has(object)
        if (isInDoubt && object.isFree) archiver.check(object)
      }
    }
  }
}
