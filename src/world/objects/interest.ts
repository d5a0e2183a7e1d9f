// For each tile: who follows it, who keeps it, and with whom this peer exchanges its news.
import { star, type Neighbour, type Vicinity } from '../../../overlay/index.js'
import type { Core } from '../wiring.js'
import type { Tile } from './tile.js'

/** An author and two others. */
export const COPIES = 3
/** Sites move every few seconds, and what a stale plan misses is repaired. */
const FRESH_MS = 250
const MAX_RING = 64
/** For a tile to arrive before its objects come into view. */
const LOOK_AHEAD_SECONDS = 0.5

/** How a peer stands to a tile: in its zone and near, inside a container whose walls lie on it, or neither. */
export const NEAR = 0
export const INSIDE = 1
export const FAR = 2

export interface Plan {
  /** What it was made from. */
  readonly survey: number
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
}

const ringIndices = new Int32Array(MAX_RING)

export class Interest {
  private current: Vicinity | undefined = undefined
  private surveyedAt = 0
  private surveyedJumps = 0
  /** Rises whenever the picture of the peers around has changed. */
  survey = 0
  private byIncarnation = new Map<number, Neighbour>()
  private linked: Neighbour[] = []
  private unlinkedRing: Neighbour[] | undefined = undefined
  private followSquare = 0

  constructor(private readonly core: Core) {}

  get vicinity(): Vicinity {
    const { now, overlay, rules, tileMetres } = this.core
    if (this.current && now - this.surveyedAt < FRESH_MS && overlay.jumps === this.surveyedJumps) return this.current
    const vicinity = overlay.vicinity()
    this.surveyedAt = now
    this.surveyedJumps = overlay.jumps
    if (this.current && isSamePicture(this.current, vicinity)) {
      for (const [index, peer] of this.current.others.entries()) peer.roundTripMs = vicinity.others[index].roundTripMs
      return this.current
    }
    this.current = vicinity
    this.survey++
    this.byIncarnation = new Map([vicinity.self, ...vicinity.others].map(peer => [peer.incarnation, peer]))
    this.linked = vicinity.others.filter(peer => peer.links)
    this.unlinkedRing = undefined
    const margin = vicinity.strayMetres + tileMetres * Math.SQRT1_2 + rules.maxSpeed * LOOK_AHEAD_SECONDS
    this.followSquare = (rules.aoi + margin) ** 2
    return vicinity
  }

  get self(): Neighbour {
    return this.vicinity.self
  }

  /** From this peer's site to the centre of a tile that it follows. */
  get followMetres(): number {
    return this.vicinity && Math.sqrt(this.followSquare)
  }

  outdate(): void {
    this.current = undefined
  }

  peer(incarnation: number): Neighbour | undefined {
    return this.vicinity && this.byIncarnation.get(incarnation)
  }

  /** A proof names its peer's incarnation id, but only that peer's peer record says whose the incarnation id is. */
  isImpostor(incarnation: number, person: string): boolean {
    return this.peer(incarnation)?.peerRecord?.id.startsWith(person) === false
  }

  tierOf(peer: Neighbour, tile: Tile): number {
    if (peer.zone === tile.zone && squareTo(peer, tile) <= this.followSquare) return NEAR
    return tile.shellOf.includes(peer.zone) ? INSIDE : FAR
  }

  follows(tile: Tile): boolean {
    return this.tierOf(this.self, tile) !== FAR
  }

  /** The others that follow it. */
  followers(tile: Tile): Neighbour[] {
    return this.vicinity.others.filter(peer => this.tierOf(peer, tile) !== FAR)
  }

  of(tile: Tile): Plan {
    const { self, others } = this.vicinity
    const { plan, shellOf } = tile
    if (plan?.survey === this.survey && plan.shellOf === shellOf && plan.isSpare === tile.isSpare) return plan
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
    const { survey } = this
    return (tile.plan = { survey, shellOf, isSpare, tier, ranked, isKept, isRoot, isRemote, partners: undefined })
  }

  /**
   * News flows along a tree: each follower is served by its link that is nearest to the tile. The root also serves
   * those that keep the tile from afar or from inside. Cell neighbours that could not be linked count as links.
   */
  partners(tile: Tile): readonly Neighbour[] {
    const plan = this.of(tile)
    if (plan.partners) return plan.partners
    const { self, others } = this.vicinity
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
    return (plan.partners = [...partners])
  }

  /** Its partners; or from afar, the tile itself, which stands for its root. */
  contacts(tile: Tile): ReadonlyArray<Neighbour | Tile> {
    return this.of(tile).isRemote ? [tile] : this.partners(tile)
  }

  private isBefore(a: Neighbour, b: Neighbour, tile: Tile): boolean {
    return (this.tierOf(a, tile) - this.tierOf(b, tile) || squareTo(a, tile) - squareTo(b, tile)) < 0
  }

  /** Those of this peer's zone whose cells would touch its own if there were no other zones, and that have no link. */
  private ring(): Neighbour[] {
    if (this.unlinkedRing) return this.unlinkedRing
    const { self, others } = this.vicinity
    const fellows = others.filter(peer => peer.zone === self.zone)
    const sites = new Float64Array(2 * fellows.length)
    fellows.forEach(({ x, z }, index) => sites.set([x, z], 2 * index))
    const count = star(self.x, self.z, sites, fellows.length, ringIndices)
    return (this.unlinkedRing = Array.from(ringIndices.subarray(0, count), index => fellows[index]).filter(
      peer => !peer.links
    ))
  }
}

/** Round trips aside, which no plan depends on. */
function isSamePicture(a: Vicinity, b: Vicinity): boolean {
  return (
    a.others.length === b.others.length &&
    isSamePeer(a.self, b.self) &&
    a.others.every((peer, index) => isSamePeer(peer, b.others[index]))
  )
}

function isSamePeer(a: Neighbour, b: Neighbour): boolean {
  return (
    a.x === b.x &&
    a.z === b.z &&
    a.incarnation === b.incarnation &&
    a.peerRecord === b.peerRecord &&
    a.zone === b.zone &&
    a.willingness === b.willingness &&
    a.links?.length === b.links?.length &&
    (a.links?.every(({ incarnation }, index) => incarnation === b.links![index].incarnation) ?? true)
  )
}

export function squareTo(a: { x: number; z: number }, b: { x: number; z: number }): number {
  return (a.x - b.x) ** 2 + (a.z - b.z) ** 2
}
