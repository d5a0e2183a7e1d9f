import { z } from 'zod'
import { spun } from '../../../../overlay/index.js'
import { scaled } from '../../../model/maths.js'
import { axis, define, type Context } from './define.js'
import { turnAbout } from './motion.js'
import { reading, stopwatch, stopwatchMessages, type Stopwatch } from './stopwatch.js'

const schema = z.strictObject({
  speed: z.number().min(-3600).max(3600).default(45),
  axis: axis.default([0, 1, 0]),
  running: z.boolean().default(true)
})

function spin(self: Context<Stopwatch, typeof schema>): void {
  const { settings, state, origin } = self
  const rate = turnAbout(settings.axis, settings.speed, origin.rotation)
  self.move({
    rotation: spun(origin.rotation, rate, reading(state, self.time)),
    angularVelocity: scaled(rate, state.since === null ? 0 : 1)
  })
}

export const spinner = define(schema, {
  moves: true,
  events: {},
  state: stopwatch,
  start: spin,
  tick: spin,
  messages: stopwatchMessages(spin)
})
