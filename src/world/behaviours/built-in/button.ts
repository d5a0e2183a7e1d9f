import { z } from 'zod'
import { define, duration, type Context } from './define.js'

const schema = z.strictObject({ seconds: duration.default(0.4) })

interface State {
  glowsUntil: number | null
}

function press(self: Context<State, typeof schema>): void {
  self.state.glowsUntil = self.time + self.settings.seconds
  self.set({ glow: true })
  self.emit('pressed')
}

export const button = define(schema, {
  drives: ['glow'],
  events: { pressed: ['click', 'press'] },
  state: (): State => ({ glowsUntil: null }),
  tick(self) {
    if (self.state.glowsUntil === null || self.time < self.state.glowsUntil) return
    self.state.glowsUntil = null
    self.set({ glow: false })
  },
  messages: { click: press, press }
})
