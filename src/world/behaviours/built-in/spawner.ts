import { z } from 'zod'
import { add, rotate } from '../../../model/maths.js'
import { appearance, optionsOf } from './appearance.js'
import { define, duration, vector, type Context } from './define.js'

const schema = z.strictObject({
  // It takes no behaviours, so a spawner cannot make spawners.
  object: appearance
    .refine(({ shape, body }) => shape !== 'none' || body === 'none', 'without a shape it needs "body: none"')
    .default({}),
  offset: vector.optional(),
  max: z.int().min(1).max(64).default(10),
  cooldown: duration.default(0.25)
})

interface State {
  /** Oldest first. */
  ids: string[]
  made: number
  readyAt: number
}

/** An object that cannot be reused may be only far away, not removed, so replacements are bounded too. */
const LIFETIME_FACTOR = 4

function spawn(self: Context<State, typeof schema>): void {
  const { state, settings, worldRotation: rotation } = self
  if (self.time < state.readyAt) return
  const position = add(self.worldPosition, rotate(rotation, settings.offset ?? [0, self.worldSize[1] / 2 + 1, 0]))
  let id = state.ids.length < settings.max ? undefined : state.ids.find(old => self.edit(old, { position, rotation }))
  if (id === undefined) {
    if (state.made >= settings.max * LIFETIME_FACTOR) return
    const options = optionsOf({ body: 'dynamic', size: 0.5, ...settings.object })
    id = self.spawn({ ...options, position, rotation, shared: true })
    state.made++
  }
  state.ids = [...state.ids.filter(other => other !== id), id].slice(-settings.max)
  state.readyAt = self.time + settings.cooldown
  self.emit('spawned', id)
}

export const spawner = define(schema, {
  events: { spawned: ['click', 'spawn'] },
  keepsState: true,
  state: (): State => ({ ids: [], made: 0, readyAt: 0 }),
  messages: { click: spawn, spawn }
})
