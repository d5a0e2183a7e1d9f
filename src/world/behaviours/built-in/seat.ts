import { z } from 'zod'
import { add, length } from '../../../model/maths.js'
import type { Vector3 } from '../../../model/objects.js'
import { define, vector, type Context } from './define.js'

const schema = z.strictObject({
  // Each rider's id is in the state and in a property, and both must fit one record.
  capacity: z.int().min(1).max(16).default(1),
  offset: vector.optional(),
  spacing: vector.default([0.9, 0, 0]),
  reach: z.number().min(0).max(100).default(8)
})

interface State {
  /** Who has each place. */
  places: Array<string | null>
}

type Self = Context<State, typeof schema>

/** A rider is seen a little late, and so trails a fast carrier. */
const TRAIL_METRES = 5

function offsetOf({ settings, worldSize }: Self, place: number): Vector3 {
  return add(settings.offset ?? [0, worldSize[1] / 2, 0], settings.spacing, place - (settings.capacity - 1) / 2)
}

function isWithin(self: Self, id: string, metres: number): boolean {
  return self.avatars(metres).some(avatar => avatar.id === id)
}

function sittingRadius(self: Self): number {
  return length(self.worldSize) / 2 + self.settings.reach
}

function assign(self: Self, place: number, rider: string | null): void {
  const { places } = self.state
  const by = rider ?? places[place]
  places[place] = rider
  const riders = places.flatMap((id, index) => (id === null ? [] : [[id, offsetOf(self, index)] as const]))
  self.set({ riders: Object.fromEntries(riders) })
  self.emit(rider === null ? 'stood' : 'sat', null, by)
}

function sit(self: Self, { by }: { by: string | null }): void {
  const { places } = self.state
  if (by === null || places.includes(by) || !places.includes(null)) return
  if (isWithin(self, by, sittingRadius(self))) assign(self, places.indexOf(null), by)
}

function stand(self: Self, { by }: { by: string | null }): void {
  if (by !== null && self.state.places.includes(by)) assign(self, self.state.places.indexOf(by), null)
}

export const seat = define(schema, {
  drives: ['riders'],
  events: { sat: ['click', 'sit'], stood: ['click', 'stand'] },
  state: ({ capacity }): State => ({ places: new Array<string | null>(capacity).fill(null) }),
  tick(self) {
    self.state.places.forEach((id, place) => {
      if (id === null) return
      const radius = Math.max(sittingRadius(self), length(offsetOf(self, place))) + TRAIL_METRES
      if (!isWithin(self, id, radius)) assign(self, place, null)
    })
  },
  messages: {
    sit,
    stand,
    click: (self, message) => (self.state.places.includes(message.by) ? stand : sit)(self, message)
  }
})
