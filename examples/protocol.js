// A protocol of your own: `vorld sim --protocol examples/protocol.js --parameter tickMs=200 --peers 50`.
// Everyone sends their state to a hub in each tick, and the hub sends everyone those that are near.
import { metresApart, View } from 'vorld/sim'

const [POSE, NEWS] = [0, 1]

/** @type {import('vorld/sim').Protocol} */
export default {
  parameters: { tickMs: 100, payloadBytes: 0 },
  kinds: ['poses', 'news'],
  metrics: { nearby: 'mean', lostLinks: 'sum' },
  countServers: () => 1,

  createServer(host) {
    const view = new View()
    return {
      receive: (_, { states }) => view.take(states[0], host.now),
      linkLost(client) {
        view.drop(client)
        host.record('lostLinks')
      },
      tick() {
        const all = [...view.states.values()]
        for (const client of all) {
          const states = all.filter(one => one !== client && metresApart(one, client, host.now) < 1.2 * host.world.aoi)
          host.record('nearby', states.length)
          host.send(client.id, { type: NEWS, states })
        }
      }
    }
  },

  createPeer(host) {
    const { payloadBytes } = host.parameters
    let states = []
    return {
      join() {},
      tick: () => host.send(host.servers[0], { type: POSE, states: [host.avatar()], payloadBytes }),
      receive(_, message) {
        states = message.states
        host.placed(1)
      },
      look: () => states
    }
  }
}
