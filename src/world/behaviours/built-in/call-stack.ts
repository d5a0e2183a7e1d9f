// An exhibit: the calls of fib(n) = fib(n - 1) + fib(n - 2), one step at a time.
import { z } from 'zod'
import { define, type Context } from './define.js'

const MAX_FRAMES = 6
const FRAME_EVENTS = ['pushed', 'popped', 'frame']

interface State {
  /** Each call's argument, and the results that it has got back. */
  frames: Array<{ n: number; results: number[] }>
}

type Self = Context<State>

const fib = (n: number): string => `fib(${n})`

function showTop(self: Self): void {
  const { frames } = self.state
  const { n, results } = frames.at(-1)!
  const terms = [n - 1, n - 2].map((argument, at) => results[at] ?? fib(argument))
  self.emit(`frame-${frames.length}`, `${fib(n)} = ${n < 2 ? n : terms.join(' + ')}`)
}

function push(self: Self, n: number, text: string): void {
  self.emit(`pushed-${self.state.frames.push({ n, results: [] })}`)
  showTop(self)
  self.set({ text })
}

function pop(self: Self): State['frames'][number] {
  self.emit(`popped-${self.state.frames.length}`)
  self.emit(`frame-${self.state.frames.length}`, '')
  return self.state.frames.pop()!
}

export const callStack = define(z.strictObject({}), {
  drives: ['text'],
  events: Object.fromEntries(
    FRAME_EVENTS.flatMap(name => Array.from({ length: MAX_FRAMES }, (_, at) => [`${name}-${at + 1}`, ['call', 'step']]))
  ),
  state: (): State => ({ frames: [] }),
  messages: {
    call(self, { data }) {
      if (typeof data !== 'number' || !Number.isInteger(data) || data < 0 || data > MAX_FRAMES) return
      while (self.state.frames.length > 0) pop(self)
      push(self, data, `${fib(data)} is called`)
    },
    step(self) {
      const { frames } = self.state
      const top = frames.at(-1)
      if (!top) return self.set({ text: 'The stack is empty. Make a call.' })
      const next = top.n - 1 - top.results.length
      if (top.n >= 2 && top.results.length < 2) return push(self, next, `${fib(top.n)} calls ${fib(next)}`)
      const value = top.n < 2 ? top.n : top.results[0] + top.results[1]
      pop(self)
      self.set({ text: `${fib(top.n)} returns ${value}` })
      frames.at(-1)?.results.push(value)
      if (frames.length > 0) showTop(self)
    }
  }
})
