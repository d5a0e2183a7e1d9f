// What is around this peer: the objects on the shelves that it follows, and the avatars.
import type { Neighbour } from '../../../overlay/index.js'
import { EAGERNESS } from '../authority/stewards.js'
import type { Core } from '../core.js'
import { add } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { AVATAR_HEIGHT } from '../physics/walls.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import { LOG_MS } from '../replication/event-log.js'
import { FAR, squareTo } from './interest.js'
import type { Entry } from './live-object.js'
import { radiusOf, restingFrame } from '../../crdt/frames.js'
import { shellOf } from './containers.js'
import type { Shelf } from './tile.js'
import type { Eagerness } from '../types.js'

interface Near {
  filings: number
  fittings: number
  self: Neighbour
  /** Parents first. */
  entries: Entry[]
  solids: Entry[]
  walls: Entry[]
  seats: Entry[]
  ofScene: Entry[]
}

export interface Figure {
  id: string
  name: string
  position: Readonly<Vector3>
  velocity: Readonly<Vector3>
}

export class Surroundings {
  eagerness: Eagerness = 'shares'
  private room: Entry | undefined = undefined
  private near: Near | undefined = undefined
  /** Scenery that reaches beyond the tiles next to its own. */
  private large: Entry[] = []
  private shellShelves = new Set<Shelf>()
  /** Where this peer has been lately, oldest first; undefined while it was not placed. */
  private readonly trail: Array<{ since: number; self: Neighbour | undefined }> = []
  private figures: { at: number; all: Figure[] } | undefined = undefined

  constructor(private readonly core: Core) {}

  get entries(): readonly Entry[] {
    if (this.near?.filings !== this.core.store.filings) this.near = undefined
    return this.current().entries
  }

  get ofScene(): readonly Entry[] {
    return this.current().ofScene
  }

  /** The same array for as long as no body comes, goes or changes. */
  get solids(): readonly Entry[] {
    return this.current().solids
  }

  get walls(): readonly Entry[] {
    return this.current().walls
  }

  get seats(): readonly Entry[] {
    return this.current().seats
  }

  /** This peer's own first. Those across a container's wall count too, since a door's trigger must see both sides. */
  get avatars(): readonly Figure[] {
    const { overlay, now, peerId, plans } = this.core
    if (this.figures?.at === now) return this.figures.all
    const others = overlay
      .look(now, false, true)
      .map(({ card, position, velocity }) => ({ id: card.id, name: card.name, position, velocity }))
    const { position, velocity } = overlay.self(now)
    this.figures = { at: now, all: [{ id: peerId, name: plans.self.card?.name ?? '', position, velocity }, ...others] }
    return this.figures.all
  }

  noteScenery(): void {
    const { store, tileMetres } = this.core
    this.large = [...store.entries.values()].filter(
      entry => entry.isFixture && radiusOf(entry, restingFrame(entry)) > tileMetres / 2
    )
  }

  /** Whether this peer has followed the shelf without a break since then. */
  hasFollowed(shelf: Shelf, since: number): boolean {
    return this.followedSince(shelf, since) <= since
  }

  /** Infinity if it does not follow the shelf. It looks no further back than it takes to pass `enough`. */
  followedSince(shelf: Shelf, enough = -Infinity): number {
    let start = Infinity
    for (let i = this.trail.length - 1; i >= 0 && start > enough; i--) {
      const { self, since } = this.trail[i]
      if (!self || this.core.plans.tierOf(self, shelf) === FAR) break
      start = since
    }
    return start
  }

  /** Tells the overlay which container the avatar is in, and how gladly this peer runs objects. */
  tick(): void {
    const { overlay, now, plans, rooms } = this.core
    const room = rooms.at(add(overlay.self(now).position, [0, AVATAR_HEIGHT / 2, 0]))
    const [zone, mark] = [room ? zoneOf(room.id) : 0, EAGERNESS.indexOf(this.eagerness)]
    if (room === this.room && mark === plans.self.mark) return
    this.room = room
    overlay.setRole(now, zone, mark)
    plans.outdate()
    this.review()
  }

  review(): void {
    const { plans, now, overlay } = this.core
    const self = overlay.isPlaced ? plans.self : undefined
    const last = this.trail.at(-1)
    if (!last || !(last.self && self ? isSame(last.self, self) : last.self === self))
      this.trail.push({ since: now, self })
    while (this.trail.length > 1 && now - this.trail[1].since > LOG_MS) this.trail.shift()
    this.markShells()
  }

  private markShells(): void {
    const { plans, store } = this.core
    if (store.containers.size + this.shellShelves.size === 0) return
    const zones = new Set([plans.self, ...plans.vicinity.others].map(({ zone }) => zone))
    for (const shelf of this.shellShelves) shelf.shellOf = []
    this.shellShelves.clear()
    for (const container of store.containers) {
      const zone = zoneOf(container.id)
      if (!zones.has(zone) || container.isDead) continue
      for (const shelf of new Set(shellOf(container).map(({ shelf }) => shelf))) {
        shelf.shellOf = [...shelf.shellOf, zone]
        this.shellShelves.add(shelf)
      }
    }
  }

  private current(): Near {
    const { store, plans } = this.core
    const { self } = plans
    if (this.near?.fittings === store.fittings && isSame(this.near.self, self)) return this.near
    const { filings, fittings } = store
    const near: Near = { filings, fittings, self, entries: [], solids: [], walls: [], seats: [], ofScene: [] }
    const shelves = this.followedShelves()
    const isAround = (entry: Entry): boolean =>
      entry.shelf.zone === self.zone &&
      Math.sqrt(squareTo(self, entry.shelf)) <= plans.followMetres + radiusOf(entry, restingFrame(entry))
    const beyond = [...this.large.filter(isAround), ...(this.room ? shellOf(this.room) : [])]
    const byDepth: Entry[][] = []
    for (const entries of [
      ...shelves.map(({ entries }) => entries),
      new Set(beyond.filter(({ shelf }) => !shelves.includes(shelf)))
    ]) {
      for (const entry of entries) {
        if (entry.isDead) continue
        const { body, drives } = entry.blueprint
        ;(byDepth[entry.depth] ??= []).push(entry)
        if (entry.isOfScene) near.ofScene.push(entry)
        if (body) near.solids.push(entry)
        if (body === 'fixed') near.walls.push(entry)
        if (drives?.includes('riders')) near.seats.push(entry)
      }
    }
    near.entries = byDepth.length === 1 ? byDepth[0] : byDepth.flat()
    return (this.near = near)
  }

  private followedShelves(): Shelf[] {
    const { store, plans } = this.core
    const { x, z, zone } = plans.self
    const reach = plans.followMetres
    const [low, high] = [store.spotOf([x - reach, 0, z - reach], zone), store.spotOf([x + reach, 0, z + reach], zone)]
    const shelves: Shelf[] = []
    for (let tileX = low.tileX; tileX <= high.tileX && store.shelves.size > 0; tileX++) {
      for (let tileZ = low.tileZ; tileZ <= high.tileZ; tileZ++) {
        const shelf = store.shelves.get(keyOf({ zone, tileX, tileZ }))
        if (shelf && plans.follows(shelf)) shelves.push(shelf)
      }
    }
    return shelves
  }
}

function isSame(a: Neighbour, b: Neighbour): boolean {
  return a.x === b.x && a.z === b.z && a.zone === b.zone
}
