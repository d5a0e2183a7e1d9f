import { z } from 'zod'
import { define, type Context } from './define.js'

type Self = Context<{ isOn: boolean }>

function show(self: Self): void {
  self.set({ on: self.state.isOn, glow: self.state.isOn })
}

function turn(self: Self, isOn: boolean): void {
  if (isOn === self.state.isOn) return
  self.state.isOn = isOn
  show(self)
  self.emit(isOn ? 'turned-on' : 'turned-off')
}

function toggle(self: Self): void {
  turn(self, !self.state.isOn)
}

export const onOffSwitch = define(z.strictObject({ on: z.boolean().default(false) }), {
  drives: ['on', 'glow'],
  keepsState: true,
  events: { 'turned-on': ['click', 'toggle', 'turn-on'], 'turned-off': ['click', 'toggle', 'turn-off'] },
  state: ({ on }) => ({ isOn: on }),
  start: show,
  messages: { click: toggle, toggle, 'turn-on': self => turn(self, true), 'turn-off': self => turn(self, false) }
})
