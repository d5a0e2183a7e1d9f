import { z } from 'zod'
import { define, duration, type Context } from './define.js'
import { TICK_SECONDS } from './motion.js'

const schema = z.strictObject({
  seconds: duration.min(TICK_SECONDS).default(1),
  repeat: z.boolean().default(true),
  running: z.boolean().default(true)
})

interface State {
  due: number | null
  /** Who started it, so that a delayed teleport still knows whom to send. */
  by: string | null
}

/** Sums of tenths fall just short of whole numbers, which would cost a whole tick. */
const ROUNDING_SECONDS = 1e-6

function run(self: Context<State, typeof schema>, shouldRun: boolean, by: string | null): void {
  self.state.due = shouldRun ? self.time + self.settings.seconds : null
  self.state.by = shouldRun ? by : null
}

export const timer = define(schema, {
  events: { fired: [] },
  state: ({ running, seconds }): State => ({ due: running ? seconds : null, by: null }),
  tick(self) {
    const { state, settings } = self
    if (state.due === null) return
    const late = self.time + ROUNDING_SECONDS - state.due
    if (late < 0) return
    // After a stall it keeps its beat, and does not make up for what it missed.
    state.due = settings.repeat ? state.due + (Math.floor(late / settings.seconds) + 1) * settings.seconds : null
    self.emit('fired', null, state.by)
  },
  messages: {
    start: (self, { by }) => run(self, true, by),
    stop: self => run(self, false, null),
    toggle: (self, { by }) => run(self, self.state.due === null, by)
  }
})
