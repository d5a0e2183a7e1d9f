import { z } from 'zod'
import { within } from '../../../crdt/frames.js'
import { AVATAR_HEIGHT, MAX_SIZE } from '../../../model/limits.js'
import { add, length, scaled } from '../../../model/maths.js'
import type { Vector3 } from '../../../model/objects.js'
import { define, type Context } from './define.js'

/** So that an avatar on the edge, whose place is an estimate, does not flicker in and out. */
const MARGIN_METRES = 0.25
/** Their ids must fit the object's state. More avatars enter as these leave. */
const MAX_INSIDE = 48

const schema = z.strictObject({
  radius: z.number().min(0.1).max(MAX_SIZE).default(2),
  box: z.boolean().default(false)
})

/** Any part of an avatar's height counts. */
function idsInBox(self: Context, margin: number): string[] {
  const [placement, size] = [{ position: self.worldPosition, rotation: self.worldRotation }, self.worldSize]
  const reach = add(scaled(size, 0.5), [margin, margin + AVATAR_HEIGHT / 2, margin])
  const isInside = (feet: Vector3): boolean =>
    within(placement, add(feet, [0, AVATAR_HEIGHT / 2, 0])).every((part, axis) => Math.abs(part) <= reach[axis])
  return self.avatars(length(reach) + AVATAR_HEIGHT).flatMap(({ id, position }) => (isInside(position) ? id : []))
}

export const trigger = define(schema, {
  events: { entered: [], left: [], 'first-in': [], 'last-out': [] },
  keepsState: true,
  state: (): { inside: string[] } => ({ inside: [] }),
  tick(self) {
    const idsWithin = (margin: number): string[] =>
      self.settings.box ? idsInBox(self, margin) : self.avatars(self.settings.radius + margin).map(({ id }) => id)
    const before = self.state.inside
    const near = new Set(idsWithin(MARGIN_METRES))
    const gone = before.filter(id => !near.has(id))
    const staying = before.filter(id => near.has(id))
    const come = idsWithin(0)
      .filter(id => !before.includes(id))
      .slice(0, MAX_INSIDE - staying.length)
    if (gone.length + come.length === 0) return
    self.state.inside = [...staying, ...come]
    for (const id of gone) self.emit('left', null, id)
    for (const id of come) self.emit('entered', null, id)
    if (before.length === 0) self.emit('first-in', null, come[0])
    if (staying.length + come.length === 0) self.emit('last-out', null, gone.at(-1))
  }
})
