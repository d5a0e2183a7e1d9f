import { z } from 'zod'
import { define } from './define.js'

const MAX_CHARACTERS = 400
const text = z.string().max(MAX_CHARACTERS)

export const sign = define(z.strictObject({ text: text.optional(), format: text.default('{}') }), {
  drives: ['text'],
  events: {},
  start(self) {
    if (self.settings.text !== undefined) self.set({ text: self.settings.text })
  },
  messages: {
    show(self, { data }) {
      if (typeof data === 'object') return
      const shown = self.settings.format.split('{}').join(String(data))
      self.set({ text: shown.slice(0, MAX_CHARACTERS).toWellFormed() })
    },
    reset: self => self.set({ text: self.settings.text ?? '' })
  }
})
