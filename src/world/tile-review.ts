// The round of the shelves, twice a second. One on which nothing has happened of late is passed over most times.
import { rehouse } from './authority/rehousing.js'
import type { Core } from './core.js'
import type { Entry } from './objects/live-object.js'
import type { Shelf } from './objects/tile.js'

/** All that follows from a change has been set going by then. */
const SETTLED_MS = 5000
const REST_MS = 2000

export class Rounds {
  constructor(private readonly core: Core) {}

  /** Says whether every shelf was passed over. */
  review(): boolean {
    const { overlay, store, plans, surroundings, now } = this.core
    let isAtRest = overlay.isPlaced
    for (const shelf of overlay.isPlaced ? Array.from(store.stocked) : []) {
      if (now < shelf.restsUntil && shelf.restingPlan === plans.of(shelf)) continue
      isAtRest = false
      this.visit(shelf)
    }
    for (const entry of surroundings.ofScene) if (entry.hash === 0) this.watch(entry)
    return isAtRest
  }

  private visit(shelf: Shelf): void {
    const { plans, store, comparing, custody, now } = this.core
    const plan = plans.of(shelf)
    const { isKept, isRoot } = plan
    shelf.rootSince = isRoot ? Math.min(shelf.rootSince, now) : Infinity
    if (isKept && shelf.count > 0) comparing.review(shelf)
    else comparing.forget(shelf)
    custody.review(shelf)
    // Watching may move an object to another shelf.
    const active: Entry[] = []
    if (isKept) for (const entry of shelf.entries) if (entry.hash !== 0 && !isInert(entry)) active.push(entry)
    for (const entry of active) this.watch(entry)
    if (isRoot) rehouse(this.core, shelf)
    store.tidy(shelf)
    const hasParked = [...shelf.parked].some(entry => !entry.hasVanished)
    if (plan.isRemote || active.length > 0 || hasParked || now - shelf.changedAt < SETTLED_MS) return
    shelf.restingPlan = plan
    // All wake together, so that most rounds find nothing to do.
    shelf.restsUntil = (Math.floor(now / REST_MS) + 1) * REST_MS
  }

  private watch(entry: Entry): void {
    if (isInert(entry) || entry.isDead) return
    this.core.tending.watch(entry)
    if (!entry.isDead) this.core.stewarding.watch(entry)
  }
}

function isInert(entry: Entry): boolean {
  return !entry.isLively && !entry.isTied && entry.isFree
}
