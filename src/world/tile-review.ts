// Reviews the tiles twice a second. A tile on which nothing has happened lately is skipped most times.
import { rehouse } from './authority/rehousing.js'
import type { LiveObject } from './objects/live-object.js'
import type { Tile } from './objects/tile.js'
import type { Wiring } from './wiring.js'

/** All that follows from a change has been set going by then. */
const SETTLED_MS = 5000
const REST_MS = 2000

export class TileReview {
  constructor(private readonly wiring: Wiring) {}

  /** Says whether every tile was skipped. */
  review(): boolean {
    const { overlay, store, interest, surroundings, now } = this.wiring
    let isAtRest = overlay.isPlaced
    for (const tile of overlay.isPlaced ? Array.from(store.stocked) : []) {
      if (now < tile.restsUntil && tile.restingPlan === interest.of(tile)) continue
      isAtRest = false
      this.visit(tile)
    }
    for (const object of surroundings.ofScene) if (object.hash === 0) this.watch(object)
    return isAtRest
  }

  private visit(tile: Tile): void {
    const { interest, store, antiEntropy, handoff, now } = this.wiring
    const plan = interest.of(tile)
    const { isKept, isRoot } = plan
    tile.rootSince = isRoot ? Math.min(tile.rootSince, now) : Infinity
    if (isKept && tile.count > 0) antiEntropy.review(tile)
    else antiEntropy.forget(tile)
    handoff.review(tile)
    // Watching may move an object to another tile.
    const active: LiveObject[] = []
    if (isKept) for (const object of tile.objects) if (object.hash !== 0 && !isInert(object)) active.push(object)
    for (const object of active) this.watch(object)
    if (isRoot) rehouse(this.wiring, tile)
    store.tidy(tile)
    const hasParked = [...tile.parked].some(object => !object.hasVanished)
    if (plan.isRemote || active.length > 0 || hasParked || now - tile.changedAt < SETTLED_MS) return
    tile.restingPlan = plan
    // All wake together, so that most rounds find nothing to do.
    tile.restsUntil = (Math.floor(now / REST_MS) + 1) * REST_MS
  }

  private watch(object: LiveObject): void {
    if (isInert(object) || object.isDead) return
    this.wiring.leases.watch(object)
    if (!object.isDead) this.wiring.stewards.watch(object)
  }
}

function isInert(object: LiveObject): boolean {
  return !object.isLively && !object.isTied && object.isFree
}
