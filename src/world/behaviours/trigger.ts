import { z } from 'zod'
import { MAX_SIZE } from '../limits.js'
import { define } from './define.js'

/** So that an avatar on the edge, whose place is an estimate, does not flicker in and out. */
const MARGIN_METRES = 0.25
/** Their ids must fit the object's state. More avatars enter as these leave. */
const MAX_INSIDE = 48

export const trigger = define(z.strictObject({ radius: z.number().min(0.1).max(MAX_SIZE).default(2) }), {
  events: { entered: [], left: [], 'first-in': [], 'last-out': [] },
  state: (): { inside: string[] } => ({ inside: [] }),
  tick(self) {
    const idsWithin = (radius: number): string[] => self.avatars(radius).map(({ id }) => id)
    const before = self.state.inside
    const near = new Set(idsWithin(self.settings.radius + MARGIN_METRES))
    const gone = before.filter(id => !near.has(id))
    const staying = before.filter(id => near.has(id))
    const come = idsWithin(self.settings.radius)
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
