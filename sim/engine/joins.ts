// Gives each newcomer a contact, as an invite would, and times its join.
import { oneOf, streamFor, type Random } from '../kernel/random.js'
import { Histogram } from '../metrics/histogram.js'
import type { Network } from '../models/network/network.js'
import type { Peer, Entrance } from './peer.js'

/** How often a newcomer checks that its contact is still there, or tries again to find one. */
const CHECK_MS = 250
/** Blind draws before searching through everyone. */
const DRAWS = 16

interface Join {
  startedAtMs: number
  contact?: Peer
  dhtRounds: number
  /** The hops of the first routed join request that arrived; 0 until then. */
  leadHops: number
  isFounder: boolean
}

export class Joins {
  readonly seconds = new Histogram()
  readonly hops = new Histogram()
  readonly dhtRounds = new Histogram()
  private readonly pending = new Map<Peer, Join>()
  /** Those alive who have been placed, and where each stands in the list. */
  private readonly members: Peer[] = []
  private readonly ranks = new Map<Peer, number>()
  private readonly random: Random

  constructor(private readonly network: Network) {
    this.random = streamFor(network.settings.seed, 'contacts')
  }

  get unfinished(): number {
    return this.pending.size
  }

  begin(peer: Peer, via: Entrance['via']): void {
    const join: Join = { startedAtMs: this.network.wheel.now, dhtRounds: 0, leadHops: 0, isFounder: false }
    this.pending.set(peer, join)
    if (via === 'found') this.found(peer)
    else if (via) peer.whenAwake((overlay, now) => overlay.join(now, [via.peerRecord]))
    else if (!this.network.settings.rendezvous) this.check(peer, join)
  }

  lookedUp(peer: Peer, rounds: number): void {
    const join = this.pending.get(peer)
    if (join?.leadHops === 0) join.dhtRounds += rounds
  }

  joinRouted(peer: Peer, hops: number): void {
    const join = this.pending.get(peer)
    if (join !== undefined) join.leadHops ||= hops
  }

  /** Only a peer's first placing is a join. */
  placed(peer: Peer, hops: number): void {
    const join = this.pending.get(peer)
    if (join === undefined) return
    this.pending.delete(peer)
    this.ranks.set(peer, this.members.push(peer) - 1)
    peer.joinHops = Math.max(hops, join.leadHops) + join.dhtRounds
    if (join.isFounder) return
    this.seconds.add((this.network.wheel.now - join.startedAtMs) / 1000)
    this.hops.add(peer.joinHops)
    this.dhtRounds.add(join.dhtRounds)
  }

  gone(peer: Peer): void {
    this.pending.delete(peer)
    const rank = this.ranks.get(peer)
    if (rank === undefined) return
    const last = this.members.pop()!
    this.ranks.delete(peer)
    if (last === peer) return
    this.members[rank] = last
    this.ranks.set(last, rank)
  }

  found(peer: Peer): void {
    const join = this.pending.get(peer)
    if (join) join.isFounder = true
    peer.whenAwake((overlay, now) => overlay.found(now))
    this.placed(peer, 0)
  }

  private check(peer: Peer, join: Join): void {
    if (!this.pending.has(peer)) return
    if (!peer.isFrozen && (join.contact === undefined || !this.network.answers(join.contact, peer))) {
      // Other newcomers do not count: if the last member went while two were joining, both would wait for ever.
      if (this.members.length === 0) return this.found(peer)
      const contact = (join.contact = this.findContact(peer))
      if (contact !== undefined) peer.whenAwake((overlay, now) => overlay.join(now, [contact.peerRecord]))
    }
    this.network.wheel.after(CHECK_MS, () => this.check(peer, join))
  }

  private findContact(peer: Peer): Peer | undefined {
    const serves = (member: Peer): boolean =>
      !member.isBrowser && this.network.answers(member, peer) && member.overlay.isPlaced
    for (let draw = 0; draw < DRAWS; draw++) {
      const member = oneOf(this.random, this.members)
      if (serves(member)) return member
    }
    return oneOf(this.random, this.members.filter(serves))
  }
}
