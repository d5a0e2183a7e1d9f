// IP multicast at its best: joining a group is free and immediate, and a packet takes each pair's own path.
import type { Network } from '../models/network/network.js'
import type { Peer } from '../engine/peer.js'

export interface Subscriber {
  readonly peer: Peer
  hearCast(from: number, frame: Uint8Array): void
}

export class Groups {
  private readonly members = new Map<number, Set<Subscriber>>()

  constructor(private readonly network: Network) {}

  add(group: number, subscriber: Subscriber): void {
    this.members.set(group, (this.members.get(group) ?? new Set()).add(subscriber))
  }

  delete(group: number, subscriber: Subscriber): void {
    const members = this.members.get(group)
    if (members?.delete(subscriber) && members.size === 0) this.members.delete(group)
  }

  /** `frame` is kept. */
  cast(group: number, from: Peer, frame: Uint8Array): void {
    const { paths, wheel } = this.network
    const departureMs = this.network.departureMs(from, frame.length)
    from.wrote(frame.length, true)
    const receivers: Subscriber[] = []
    const alarm = {
      fire(rank: number): void {
        const { peer } = receivers[rank]
        if (!peer.isAlive || peer.isFrozen || paths.isCut(from.index, peer.index)) return
        peer.read(frame.length, true)
        receivers[rank].hearCast(from.index, frame)
        peer.arm()
      }
    }
    for (const member of this.members.get(group) ?? []) {
      if (!member.peer.isAlive) this.delete(group, member)
      else if (member.peer !== from && !paths.isLost()) {
        const transitMs = paths.transitMs(paths.latencyMs(from.index, member.peer.index))
        wheel.schedule(departureMs + transitMs, alarm, receivers.push(member) - 1)
      }
    }
  }
}
