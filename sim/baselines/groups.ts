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
    this.tell(from, [group, this.network.departureMs(from, frame.length, true), frame])
  }

  private copy(from: Party, [group, departureMs, frame]: Cast): void {
    const { network } = this
    const { paths, wheel } = network
    const receivers: Subscriber[] = []
    const landing = {
      fire(rank: number): void {
        const { peer } = receivers[rank]
        if (!peer.isAlive || peer.isFrozen || paths.isCut(from.index, peer.index)) return
        peer.read(frame.length, true)
        receivers[rank].hearCast(from.index, frame)
        peer.arm()
      }
    }
    const arrival = {
      fire(rank: number): void {
        const { peer } = receivers[rank]
        if (peer.access?.down.isFull(wheel.now)) return
        const landingMs = network.landingMs(peer, wheel.now, frame.length, true)
        if (landingMs > wheel.now) wheel.schedule(landingMs, landing, rank)
        else landing.fire(rank)
      }
    }
    for (const member of this.members.get(group) ?? []) {
      if (!member.peer.isAlive) this.delete(group, member)
      else if (member.peer !== from) {
        const [path, { luck }] = [paths.between(from.index, member.peer.index), member.peer]
        if (paths.isLost(path, luck)) continue
        wheel.schedule(departureMs + paths.transitMs(path, luck), arrival, receivers.push(member) - 1)
      }
    }
  }
}
