// A full mesh at frame rate, after the MR Toolkit and Doom: everyone tells everyone, in every frame.
import { KINDS, Members, OWN as POSE } from './members.js'
import type { Protocol } from './protocol.js'

const FORGET_MS = 300_000

export const mesh: Protocol = {
  parameters: { tickMs: 33 },
  kinds: [...KINDS, 'poses'],
  createPeer(host) {
    const members = new Members(host, FORGET_MS)
    return {
      join: contact => members.join(contact),
      tick() {
        const pose = { type: POSE, states: [host.avatar()] }
        members.expire()
        for (const [id, member] of members.all) {
          if (!members.isAttentive(id, member)) continue
          member.sentAt = host.now
          host.send(id, pose, false)
        }
      },
      receive: (from, message) => members.receive(from, message),
      leave: () => members.leave(),
      look: () => members.view.states.values()
    }
  }
}
