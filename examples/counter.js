// Behaviours of your own: give this module to `vorld peer --behaviours`, or its export to `enterWorld`.
export default {
  counter: {
    drives: ['count'],
    state: () => ({ count: 0 }),
    messages: {
      add(self, { data }) {
        self.state.count += typeof data === 'number' ? data : 1
        self.set({ count: self.state.count })
        self.emit('counted', self.state.count)
      }
    }
  }
}
