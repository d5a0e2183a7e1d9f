// Which container something is in.
import type { Vector3 } from '../model.js'
import type { Entry } from './entry.js'
import { contains, radiusOf, type Frame } from './frames.js'

export interface Room {
  readonly entry: Entry
  readonly frame: Frame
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
