import { z } from 'zod'
import { define, type Context } from './define.js'

/** Whole numbers up to here stay exact. */
const MAX_COUNT = 1e15
const amount = z.number().min(-MAX_COUNT).max(MAX_COUNT)
const schema = z.strictObject({ from: amount.default(0), goal: amount.optional() })

function change(self: Context<{ count: number }, typeof schema>, wanted: number): void {
  const before = self.state.count
  const count = Math.max(-MAX_COUNT, Math.min(MAX_COUNT, wanted))
  if (count === before) return
  self.state.count = count
  self.set({ count })
  self.emit('changed', count)
  const { from, goal } = self.settings
  if (goal === undefined) return
  const isAtGoal = (value: number): boolean => (goal >= from ? value >= goal : value <= goal)
  if (isAtGoal(count) && !isAtGoal(before)) self.emit('reached', count)
}

export const counter = define(schema, {
  drives: ['count'],
  keepsState: true,
  events: { changed: ['add', 'reset'], reached: ['add'] },
  state: ({ from }) => ({ count: from }),
  start: self => self.set({ count: self.state.count }),
  messages: {
    add: (self, { data }) => change(self, self.state.count + (typeof data === 'number' ? data : 1)),
    reset: self => change(self, self.settings.from)
  }
})
