// A full mesh at frame rate, after the MR Toolkit and Doom: everyone tells everyone, in every frame.
import { HEARTBEAT_MS } from '../../overlay/index.js'
import type { Address, Protocol } from './protocol.js'
import { View } from './reckoning.js'

const [JOIN, HELLO, MEMBERS, POSE, BYE] = [0, 1, 2, 3, 4]
const kinds = ['joins', 'hellos', 'members', 'poses', 'goodbyes']
/** Two who join at once hear of each other from those whom both have greeted. */
const NEWCOMER_MS = 5000
/** A silent member may only be cut off, so it is tried for this long. */
const FORGET_MS = 300_000

export const mesh: Protocol = {
  kinds,
  parameters: { tickMs: 33 },
  createPeer(host) {
    const view = new View()
    const members = new Map<Address, { metAt: number; heardAt: number; triedAt: number }>()
    const meet = (id: Address): void => {
      if (id === host.address || members.has(id)) return
      members.set(id, { metAt: host.now, heardAt: host.now, triedAt: -Infinity })
      host.send(id, { type: HELLO })
    }
    return {
      join: contact => (contact === undefined ? host.placed(0) : host.send(contact, { type: JOIN })),
      tick() {
        const { now } = host
        const pose = { type: POSE, states: [host.avatar()] }
        view.expire(now)
        for (const [id, member] of members) {
          if (now - member.heardAt > FORGET_MS) members.delete(id)
          else if (view.states.has(id) || now - member.triedAt >= HEARTBEAT_MS) {
            member.triedAt = now
            host.send(id, pose, false)
          }
        }
      },
      receive(from, { type, states = [], peers = [] }) {
        if (type === BYE) {
          members.delete(from)
          return view.drop(from)
        }
        if (type === JOIN || type === HELLO) {
          const named = [...members].filter(([, { metAt }]) => type === JOIN || host.now - metAt < NEWCOMER_MS)
          host.send(from, { type: MEMBERS, peers: named.map(([id]) => id) })
        }
        if (type === MEMBERS) host.placed(1)
        for (const id of [from, ...peers]) meet(id)
        members.get(from)!.heardAt = host.now
        for (const state of states) view.take(state, host.now)
      },
      leave() {
        for (const id of view.states.keys()) host.send(id, { type: BYE })
      },
      look: () => view.states.values()
    }
  }
}
