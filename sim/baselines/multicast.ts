// Dead reckoning and heartbeats over IP multicast: to everyone, after SIMNET and DIS, or by grid cells, after NPSNET.
import { mix } from '../../overlay/index.js'
import type { Agent, Host, Protocol, State } from './protocol.js'
import { isDue, View } from './reckoning.js'

const [POSE, BYE] = [0, 1]
const kinds = ['poses', 'goodbyes']
/** A group is joined a heartbeat and a delay before its avatars can come into view. */
const LOOK_AHEAD_SECONDS = 2.2

/** `threshold` is the error allowed, in metres. */
export const broadcast: Protocol = {
  kinds,
  parameters: { tickMs: 50, threshold: 0.35 },
  createPeer: host =>
    castingPeer(
      host,
      () => 0,
      () => [0]
    )
}

/** `cell` is the side of a group's square, in radii. */
export const multicast: Protocol = {
  kinds,
  parameters: { tickMs: 50, threshold: 0.35, cell: 0.5 },
  limits: { cell: { least: 0.05 } },
  createPeer(host) {
    const { aoi, maxSpeed } = host.world
    const [side, reach] = [host.parameters.cell * aoi, aoi + LOOK_AHEAD_SECONDS * maxSpeed]
    const groupAt = (column: number, row: number): number => mix(mix(column) + row)
    const gap = (at: number, index: number): number => Math.max(0, index * side - at, at - (index + 1) * side)
    return castingPeer(
      host,
      ({ x, z }) => groupAt(Math.floor(x / side), Math.floor(z / side)),
      ({ x, z }) => {
        const groups: number[] = []
        for (let column = Math.floor((x - reach) / side); column * side <= x + reach; column++)
          for (let row = Math.floor((z - reach) / side); row * side <= z + reach; row++)
            if (gap(x, column) ** 2 + gap(z, row) ** 2 <= reach ** 2) groups.push(groupAt(column, row))
        return groups
      }
    )
  }
}

function castingPeer(host: Host, groupOf: (self: State) => number, groupsNear: (self: State) => number[]): Agent {
  const view = new View()
  let [subscribed, reviewedAt] = [new Set<number>(), -Infinity]
  let sent: State | undefined
  return {
    join: () => host.placed(0),
    tick() {
      const [self, { now }] = [host.avatar(), host]
      if (now - reviewedAt >= 200) {
        const wanted = new Set(groupsNear(self))
        for (const group of subscribed) if (!wanted.has(group)) host.unsubscribe(group)
        for (const group of wanted) if (!subscribed.has(group)) host.subscribe(group)
        ;[subscribed, reviewedAt] = [wanted, now]
        view.expire(now)
      }
      if (!isDue(sent, self, now, host.parameters.threshold) && groupOf(sent!) === groupOf(self)) return
      sent = self
      host.multicast(groupOf(self), { type: POSE, states: [self] })
    },
    receive(from, { type, states }) {
      if (type === BYE) view.drop(from)
      for (const state of states) view.take(state, host.now)
    },
    leave: () => host.multicast(groupOf(host.avatar()), { type: BYE }),
    look: () => view.states.values()
  }
}
