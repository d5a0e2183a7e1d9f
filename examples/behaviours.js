// Try it with `npx vorld peer --world examples/traffic-light.yaml --behaviours examples/behaviours.js`.

/** @type {import('vorld').Behaviour<{ index: number }, { colors: string[] }>} */
const palette = {
  drives: ['color'],
  settings({ colors = ['red', 'green'] }) {
    if (!Array.isArray(colors) || colors.length === 0) throw new Error('"colors" must be a list of colours.')
    return { colors }
  },
  state: () => ({ index: 0 }),
  start: self => self.set({ color: self.settings.colors[0] }),
  messages: {
    next(self) {
      const { state, settings } = self
      state.index = (state.index + 1) % settings.colors.length
      self.set({ color: settings.colors[state.index] })
      if (state.index === 0) self.emit('wrapped')
    }
  }
}

export default { palette }
