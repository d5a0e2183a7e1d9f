// A protocol of your own: `vorld sim --protocol examples/protocol.js --parameter tickMs=200 --peers 50`.
// Everyone sends their state to a hub in each tick, and the hub sends everyone all of them.

export default {
  parameters: { tickMs: 100 },
  countServers: () => 1,

  createServer(host) {
    const states = new Map()
    return {
      receive: (from, message) => states.set(from, message.states[0]),
      tick() {
        for (const [id, { at }] of states) if (host.now - at > 3000) states.delete(id)
        for (const id of states.keys()) host.send(id, { type: 0, states: [...states.values()] })
      }
    }
  },

  createPeer(host) {
    let states = []
    return {
      join() {},
      tick: () => host.send(host.servers[0], { type: 0, states: [host.avatar()] }),
      receive(_, message) {
        states = message.states
        host.placed(1)
      },
      look: () => states
    }
  }
}
