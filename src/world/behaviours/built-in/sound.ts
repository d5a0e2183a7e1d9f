import { z } from 'zod'
import { define, type Context } from './define.js'

const schema = z.strictObject({
  pitch: z.number().min(20).max(20_000).default(440),
  seconds: z.number().min(0.01).max(10).default(0.3),
  wave: z.enum(['sine', 'square', 'sawtooth', 'triangle']).default('sine'),
  volume: z.number().min(0).max(1).default(0.5),
  range: z.number().min(0.1).max(1000).default(30)
})

function play(self: Context<unknown, typeof schema>): void {
  self.emit('sound', { ...self.settings })
}

export const sound = define(schema, { events: { sound: ['click', 'play'] }, messages: { click: play, play } })
