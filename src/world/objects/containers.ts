// Which container something is in.
import { contains, radiusOf, restingFrame, type Frame } from '../../crdt/frames.js'
import { centreOf } from '../../crdt/tiles.js'
import { BoundedMap } from '../../model/bounded-map.js'
import type { Vector3 } from '../../model/objects.js'
import { keyOf } from '../../wire/fields.js'
import { zoneOf } from '../../wire/ids.js'
import type { TileId } from '../../wire/records.js'
import type { LiveObject } from './live-object.js'
import type { Needs } from './needs.js'

interface Room {
  readonly object: LiveObject
  readonly frame: Frame
}

/** A moving container's signed place trails it by up to about this many tiles, and a tile's corner is this far out. */
const TRAIL_TILES = 2.5
const MAX_CACHED_TILES = 1024

export class Containers {
  private readonly byTile = new BoundedMap<string, LiveObject[]>(MAX_CACHED_TILES)

  constructor(private readonly parts: Needs<'poses' | 'store' | 'interest'>) {}

  /** When a container, or anything that may carry one, has changed. */
  outdate(): void {
    this.byTile.clear()
  }

  hasAny(tileId: TileId): boolean {
    return this.around(tileId).length > 0
  }

  /** The container that holds the point; given a subject, the one that it would be in there. */
  at(point: Readonly<Vector3>, subject?: LiveObject): LiveObject | undefined {
    const { store, interest, now, poses } = this.parts
    if (store.containers.size === 0) return undefined
    // One that has left a tile which this peer follows is not where this peer last knew it.
    const standing = this.around(store.tileIdOf(point, 0)).filter(one => !one.isParked || !interest.follows(one.tile))
    const rooms = standing.map(object => ({ object, frame: poses.shownFrame(object, now) }))
    return innermost(rooms, point, subject)
  }

  zoneAt(point: Readonly<Vector3>, subject?: LiveObject): number {
    const room = this.at(point, subject)
    return room ? zoneOf(room.id) : 0
  }

  private around(tileId: TileId): LiveObject[] {
    const { store, tileMetres } = this.parts
    if (store.containers.size === 0) return []
    const { x, z } = centreOf(tileId, tileMetres)
    const reaches = (object: LiveObject): boolean => {
      const frame = restingFrame(object)
      const metres = Math.hypot(frame.position[0] - x, frame.position[2] - z)
      return !object.isDead && metres <= radiusOf(object, frame) + TRAIL_TILES * tileMetres
    }
    return this.byTile.ensure(keyOf({ ...tileId, zone: 0 }), () => [...store.containers].filter(reaches))
  }
}

/** The smallest that holds the point. A child is in none, nor is what has a container: two could hide each other. */
export function innermost(
  rooms: readonly Room[],
  point: Readonly<Vector3>,
  subject?: LiveObject
): LiveObject | undefined {
  let best: Room | undefined
  for (const room of rooms) {
    if (!contains(room.object, room.frame, point)) continue
    if (!best || radiusOf(room.object, room.frame) < radiusOf(best.object, best.frame)) best = room
  }
  return best && subject && (subject.parent || hasContainer(subject)) ? undefined : best?.object
}

/** What is seen from inside besides the inside: the container's parent and all its parts, which are the walls. */
export function shellOf(container: LiveObject): LiveObject[] {
  const shell = [container.parent ?? container]
  for (const object of shell) if (!object.blueprint.container) shell.push(...object.children)
  return shell.includes(container) ? shell : [container]
}

function hasContainer(object: LiveObject): boolean {
  return object.blueprint.container === true || object.children.some(hasContainer)
}
