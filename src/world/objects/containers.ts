// Which container something is in.
import type { Core } from '../core.js'
import type { Vector3 } from '../../model/objects.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import type { Spot } from '../../wire/records.js'
import type { Entry } from './live-object.js'
import { contains, frameOf, radiusOf, restingFrame, type Frame } from '../../crdt/frames.js'

export interface Room {
  readonly entry: Entry
  readonly frame: Frame
}

/** A moving container's signed place trails it by up to about this many tiles, and a tile's corner is this far out. */
const TRAIL_TILES = 2.5
const MAX_CACHED_TILES = 1024

export class Rooms {
  private readonly byTile = new Map<string, Entry[]>()

  constructor(private readonly core: Core) {}

  /** When a container, or anything that may carry one, has changed. */
  outdate(): void {
    this.byTile.clear()
  }

  hasAny(spot: Spot): boolean {
    return this.around(spot).length > 0
  }

  /** The container that holds the point; given a subject, the one that it would be in there. */
  at(point: Readonly<Vector3>, subject?: Entry): Entry | undefined {
    const { store, plans, views, now } = this.core
    if (store.containers.size === 0) return undefined
    // One that has left a shelf which this peer follows is not where this peer last knew it.
    const standing = this.around(store.spotOf(point, 0)).filter(
      entry => entry.parkedAt === undefined || !plans.follows(entry.shelf)
    )
    const rooms = standing.map(entry => ({ entry, frame: frameOf(entry, one => views.poseOf(one, now)) }))
    return innermost(rooms, point, subject)
  }

  zoneAt(point: Readonly<Vector3>, subject?: Entry): number {
    const room = this.at(point, subject)
    return room ? zoneOf(room.id) : 0
  }

  private around({ tileX, tileZ }: Spot): Entry[] {
    const { store, tileMetres } = this.core
    if (store.containers.size === 0) return []
    const key = keyOf({ zone: 0, tileX, tileZ })
    if (!this.byTile.has(key)) {
      if (this.byTile.size >= MAX_CACHED_TILES) this.byTile.clear()
      const reaches = (entry: Entry): boolean => {
        const frame = restingFrame(entry)
        const [dx, dz] = [
          frame.position[0] - (tileX + 0.5) * tileMetres,
          frame.position[2] - (tileZ + 0.5) * tileMetres
        ]
        return !entry.isDead && Math.hypot(dx, dz) <= radiusOf(entry, frame) + TRAIL_TILES * tileMetres
      }
      this.byTile.set(key, [...store.containers].filter(reaches))
    }
    return this.byTile.get(key)!
  }
}

/** The smallest that holds the point. Only a root is placed so, and none that has a container: two could hide each other. */
export function innermost(rooms: readonly Room[], point: Readonly<Vector3>, subject?: Entry): Entry | undefined {
  let best: Room | undefined
  for (const room of rooms) {
    if (!contains(room.entry, room.frame, point)) continue
    if (!best || radiusOf(room.entry, room.frame) < radiusOf(best.entry, best.frame)) best = room
  }
  return best && subject && (subject.parent || hasContainer(subject)) ? undefined : best?.entry
}

/** What is seen from inside besides the inside: the container's parent and all its parts, which are the walls. */
export function shellOf(container: Entry): Entry[] {
  const shell = [container.parent ?? container]
  for (const entry of shell) if (!entry.blueprint.container) shell.push(...entry.children)
  return shell.includes(container) ? shell : [container]
}

function hasContainer(entry: Entry): boolean {
  return entry.blueprint.container === true || entry.children.some(hasContainer)
}
