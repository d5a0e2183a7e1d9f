// For each tile: who follows it, who keeps it, and with whom this peer exchanges its news.
import { star, type Neighbour, type Vicinity } from '../../../overlay/index.js'
import { COPIES } from '../../messaging/messages.js'
import type { TileRoots } from '../../messaging/needs.js'
import { squareTo } from '../../model/maths.js'
import type { TileId } from '../../wire/records.js'
import type { Needs } from './needs.js'
import type { Tile } from './tile.js'

const MAX_RING = 64
/** A new site may take this long to be known. Until then others go by the old tree, so its edges are kept up too. */
const LINGER_MS = 2500
/** Among more peers than this, sites and links change so often that a tree always has a gap. */
const CROWD = 40
/** For a tile to arrive before its objects come into view. */
const LOOK_AHEAD_SECONDS = 0.5

/** How a peer stands to a tile: in its zone and near, inside a container whose walls lie on it, or neither. */
export const NEAR = 0
const INSIDE = 1
export const FAR = 2

export interface Plan {
  /** What it was made from. */
  readonly revision: number
  readonly shellOf: readonly number[]
  readonly isSpare: boolean
  readonly tier: number
  /** The first few by tier and then by distance, this peer included. The first is the tile's root. */
  readonly ranked: readonly Neighbour[]
  readonly isKept: boolean
  readonly isRoot: boolean
  /** This peer is outside the tile's tree, and reaches it through the root. */
  readonly isRemote: boolean
  partners: readonly Neighbour[] | undefined
  audience?: readonly Neighbour[]
}

const ringIndices = new Int32Array(MAX_RING)

export class Interest implements TileRoots {
  private revision = -1
  private linked: Neighbour[] = []
  private unlinkedRing: Neighbour[] | undefined = undefined
  private followSquare = 0

  constructor(private readonly parts: Needs<'neighbours' | 'store'>) {}

  /** From this peer's site to the centre of a tile that it follows. */
  get followMetres(): number {
    this.refresh()
    return Math.sqrt(this.followSquare)
  }

  tierOf(peer: Neighbour, tile: Tile): number {
    if (this.revision < 0) this.refresh()
    if (peer.zone === tile.zone && squareTo(peer, tile) <= this.followSquare) return NEAR
    return tile.shellOf.includes(peer.zone) ? INSIDE : FAR
  }

  follows(tile: Tile): boolean {
    return this.tierOf(this.refresh().self, tile) !== FAR
  }

  /** The others that follow it. */
  followers(tile: Tile): Neighbour[] {
    return this.refresh().others.filter(peer => this.tierOf(peer, tile) !== FAR)
  }

  of(tile: Tile): Plan {
    const { self, others } = this.refresh()
    const { plan, shellOf } = tile
    if (plan?.revision === this.revision && plan.shellOf === shellOf && plan.isSpare === tile.isSpare) return plan
    const ranked = [self]
    for (const peer of others) {
      let at = ranked.length
      for (; at > 0 && this.isBefore(peer, ranked[at - 1], tile); at--) if (at <= COPIES) ranked[at] = ranked[at - 1]
      if (at <= COPIES) ranked[at] = peer
    }
    const tier = this.tierOf(self, tile)
    const isRoot = ranked[0] === self
    const isRemote = tier === FAR && !isRoot
    const isSpare = (tile.isSpare &&= isRemote)
    const isKept = !isRemote || (ranked.slice(0, COPIES).includes(self) && !isSpare)
    const { revision } = this
    return (tile.plan = { revision, shellOf, isSpare, tier, ranked, isKept, isRoot, isRemote, partners: undefined })
  }

  at(tileId: TileId): Tile {
    return this.parts.store.tileAt(tileId)
  }

  isRoot(tile: Tile): boolean {
    return this.of(tile).isRoot
  }

  /** Far from a tile, those whom this peer knows are only the first step toward it. */
  rootOf(tile: Tile): Neighbour | undefined {
    const { ranked, isRoot } = this.of(tile)
    return isRoot || this.tierOf(ranked[0], tile) === FAR ? undefined : ranked[0]
  }

  /**
   * News flows along a tree: each follower is served by its link that is nearest to the tile. The root also serves
   * those that keep the tile from afar or from inside. Cell neighbours that could not be linked count as links.
   */
  partners(tile: Tile): readonly Neighbour[] {
    const plan = this.of(tile)
    if (plan.partners) return plan.partners
    const { self, others } = this.refresh()
    const partners = new Set<Neighbour>()
    const mine = squareTo(self, tile)
    const isNear = (peer: Neighbour): boolean => this.tierOf(peer, tile) === NEAR
    let up = plan.ranked[0]
    if (plan.tier === NEAR) {
      let upSquare = mine
      for (const peer of this.linked) {
        if (!isNear(peer)) continue
        const square = squareTo(peer, tile)
        if (square < upSquare) [up, upSquare] = [peer, square]
        if (square > mine && !peer.links!.some(rival => squareTo(rival, tile) < mine && isNear(rival)))
          partners.add(peer)
      }
      for (const peer of this.ring()) if (isNear(peer) && squareTo(peer, tile) > mine) partners.add(peer)
    }
    // Those who are indoors may be all that joins the outsiders on two sides of a house.
    for (const peer of plan.tier === INSIDE ? this.linked : []) {
      const isServed = (): boolean =>
        peer.links!.some(rival => isNear(rival) && squareTo(rival, tile) < squareTo(peer, tile))
      if (isNear(peer) && !isServed()) partners.add(peer)
    }
    partners.add(up)
    if (plan.isRoot) {
      for (const peer of plan.ranked.slice(0, COPIES)) partners.add(peer)
      if (tile.shellOf.length > 0) for (const peer of others) if (this.tierOf(peer, tile) === INSIDE) partners.add(peer)
    }
    partners.delete(self)
    this.noteServed(tile, partners)
    return (plan.partners = [...partners])
  }

  /** Those to whom news is pushed: its partners of late, and in a crowd the links for whom this peer is the second nearest. */
  audience(tile: Tile): readonly Neighbour[] {
    const { now, neighbours } = this.parts
    const plan = this.of(tile)
    const { self, others } = this.refresh()
    const mine = squareTo(self, tile)
    const isSecond = (peer: Neighbour): boolean =>
      squareTo(peer, tile) > mine &&
      this.tierOf(peer, tile) === NEAR &&
      peer.links!.filter(rival => squareTo(rival, tile) < mine).length === 1
    plan.audience ??= [...this.partners(tile), ...(others.length > CROWD ? this.linked.filter(isSecond) : [])]
    const former = [...tile.servedAt].flatMap(([id, at]) => (now - at <= LINGER_MS && neighbours.peer(id)) || [])
    return [...new Set([...plan.audience, ...former])]
  }

  /** Its partners; or from afar, the tile itself, which stands for its root. */
  contacts(tile: Tile): ReadonlyArray<Neighbour | Tile> {
    return this.of(tile).isRemote ? [tile] : this.partners(tile)
  }

  private noteServed({ servedAt }: Tile, partners: ReadonlySet<Neighbour>): void {
    const { now } = this.parts
    for (const [incarnation, at] of servedAt) {
      if (now - at > LINGER_MS) servedAt.delete(incarnation)
      else servedAt.set(incarnation, Math.min(at, now))
    }
    for (const { incarnation } of partners) servedAt.set(incarnation, Infinity)
  }

  /** Returns the vicinity that all else here follows from. */
  private refresh(): Vicinity {
    const { neighbours, rules, tileMetres } = this.parts
    const { vicinity, revision } = neighbours
    if (revision === this.revision) return vicinity
    const margin = vicinity.strayMetres + tileMetres * Math.SQRT1_2 + rules.maxSpeed * LOOK_AHEAD_SECONDS
    this.revision = revision
    this.linked = vicinity.others.filter(peer => peer.links)
    this.unlinkedRing = undefined
    this.followSquare = (rules.aoi + margin) ** 2
    return vicinity
  }

  private isBefore(a: Neighbour, b: Neighbour, tile: Tile): boolean {
    return (this.tierOf(a, tile) - this.tierOf(b, tile) || squareTo(a, tile) - squareTo(b, tile)) < 0
  }

  /** Those of this peer's zone whose cells would touch its own if there were no other zones, and that have no link. */
  private ring(): Neighbour[] {
    if (this.unlinkedRing) return this.unlinkedRing
    const { self, others } = this.refresh()
    const fellows = others.filter(peer => peer.zone === self.zone)
    const sites = new Float64Array(2 * fellows.length)
    fellows.forEach(({ x, z }, index) => sites.set([x, z], 2 * index))
    const count = star(self.x, self.z, sites, fellows.length, ringIndices)
    const ring = Array.from(ringIndices.subarray(0, count), index => fellows[index])
    return (this.unlinkedRing = ring.filter(peer => !peer.links))
  }
}
