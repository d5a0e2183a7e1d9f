// IP multicast at its best: joining a group is free and immediate, and a packet takes each pair's own path.
import type { Party } from '../models/network/host.js'
import type { Network } from '../models/network/network.js'
import type { Peer } from '../engine/peer.js'

export interface Subscriber {
  readonly peer: Peer
  hearCast(from: number, frame: Uint8Array): void
}

type Cast = [group: number, departureMs: number, frame: Uint8Array]

export class Groups {
  /** Those on this thread. */
  private readonly members = new Map<number, Set<Subscriber>>()
  private readonly tell: (from: Party, cast: Cast) => void

  constructor(private readonly network: Network) {
    this.tell = network.board.open((from, cast) => this.copy(from, cast))
  }

  add(group: number, subscriber: Subscriber): void {
    this.members.set(group, (this.members.get(group) ?? new Set()).add(subscriber))
  }

  delete(group: number, subscriber: Subscriber): void {
    const members = this.members.get(group)
    if (members?.delete(subscriber) && members.size === 0) this.members.delete(group)
  }

  /** `frame` is kept. */
  cast(group: number, from: Peer, frame: Uint8Array): void {
    from.wrote(frame.length, true)
    this.tell(from, [group, this.network.departureMs(from, frame.length), frame])
  }

  private copy(from: Party, [group, departureMs, frame]: Cast): void {
    const { paths, wheel } = this.network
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
      else if (member.peer !== from && !paths.isLost(member.peer.luck)) {
        const transitMs = paths.transitMs(paths.latencyMs(from.index, member.peer.index), member.peer.luck)
        wheel.schedule(departureMs + transitMs, alarm, receivers.push(member) - 1)
      }
    }
  }
}
