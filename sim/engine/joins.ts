// Gives each newcomer a contact, as an invite would, and times its join. Every thread picks the contacts of all.
import { oneOf, streamFor, type Random } from '../kernel/random.js'
import { share } from '../kernel/team.js'
import { Histogram } from '../metrics/histogram.js'
import type { JoinFigures } from '../metrics/traffic.js'
import type { Party } from '../models/network/host.js'
import type { Network } from '../models/network/network.js'
import type { Peer, Entrance } from './peer.js'

/** How often a newcomer checks that its contact is still there, or tries again to find one. */
const CHECK_MS = 250
/** Blind draws before searching through everyone. */
const DRAWS = 16

/** Of a peer on this thread. */
interface Join {
  peer: Peer
  startedAtMs: number
  dhtRounds: number
  /** The hops of the first routed join request that arrived; 0 until then. */
  leadHops: number
}

export class Joins {
  private readonly timed = new Map<Party, Join>()
  private readonly done: Record<'seconds' | 'hops' | 'dhtRounds', number[]> = { seconds: [], hops: [], dhtRounds: [] }
  private readonly newcomers = new Set<Party>()
  /** Those alive who have been placed, and where each stands in the list. */
  private readonly members: Party[] = []
  private readonly ranks = new Map<Party, number>()
  /** The members that have jumped, and are looking for their place. */
  private readonly displaced = new Set<Party>()
  private readonly random: Random
  private readonly tellPlaced: (peer: Party, isPlaced: boolean) => void
  private readonly tellRouted: (peer: Party, join: [joiner: number, hops: number]) => void

  constructor(private readonly network: Network<Peer>) {
    this.random = streamFor(network.settings.seed, 'contacts')
    this.tellPlaced = network.board.open((peer, isPlaced) => {
      if (isPlaced) this.enrol(peer)
      else if (peer.isAlive) this.displaced.add(peer)
    })
    this.tellRouted = network.board.open((_, [joiner, hops]) => {
      const join = this.timed.get(network.roster[joiner])
      if (join !== undefined) join.leadHops ||= hops
    })
  }

  /** Of all threads. */
  figures(): JoinFigures {
    const parts = share(this.network.team, { ...this.done, unfinished: this.timed.size })
    const [seconds, hops, dhtRounds] = (['seconds', 'hops', 'dhtRounds'] as const).map(name =>
      Histogram.of(parts.flatMap(part => part[name]))
    )
    return { seconds, hops, dhtRounds, unfinished: parts.reduce((count, part) => count + part.unfinished, 0) }
  }

  begin(newcomer: Party, via: Entrance['via']): void {
    const { wheel, directory, settings } = this.network
    const peer: Peer | undefined = directory[newcomer.index]
    this.newcomers.add(newcomer)
    if (peer) this.timed.set(peer, { peer, startedAtMs: wheel.now, dhtRounds: 0, leadHops: 0 })
    if (via === 'found') this.found(newcomer)
    else if (via) this.introduce(newcomer, via)
    else if (!settings.rendezvous) this.check(newcomer)
  }

  lookedUp(peer: Peer, rounds: number): void {
    const join = this.timed.get(peer)
    if (join?.leadHops === 0) join.dhtRounds += rounds
  }

  joinRouted(at: Peer, joiner: number, hops: number): void {
    this.tellRouted(at, [joiner, hops])
  }

  /** Only a peer's first placing is a join. */
  placed(peer: Peer, hops: number): void {
    this.review(peer, true)
    const join = this.timed.get(peer)
    if (join === undefined) return
    this.timed.delete(peer)
    peer.joinHops = Math.max(hops, join.leadHops) + join.dhtRounds
    this.done.seconds.push((this.network.wheel.now - join.startedAtMs) / 1000)
    this.done.hops.push(peer.joinHops)
    this.done.dhtRounds.push(join.dhtRounds)
  }

  /** Only one that has its place is given as a contact. */
  review(peer: Peer, isPlaced: boolean): void {
    if (isPlaced !== peer.isListed) this.tellPlaced(peer, (peer.isListed = isPlaced))
  }

  gone(peer: Party): void {
    for (const list of [this.timed, this.newcomers, this.displaced]) list.delete(peer)
    const rank = this.ranks.get(peer)
    if (rank === undefined) return
    const last = this.members.pop()!
    this.ranks.delete(peer)
    if (last === peer) return
    this.members[rank] = last
    this.ranks.set(last, rank)
  }

  found(founder: Party): void {
    const peer = this.timed.get(founder)?.peer
    this.timed.delete(founder)
    this.enrol(founder)
    if (peer === undefined) return
    peer.joinHops = 0
    peer.isListed = true
    peer.whenAwake((overlay, now) => overlay.found(now))
  }

  private enrol(peer: Party): void {
    this.displaced.delete(peer)
    if (this.newcomers.delete(peer)) this.ranks.set(peer, this.members.push(peer) - 1)
  }

  private introduce(newcomer: Party, contact: Party): void {
    this.timed.get(newcomer)?.peer.whenAwake((overlay, now) => overlay.join(now, [contact.peerRecord]))
  }

  private check(peer: Party, contact?: Party): void {
    if (!this.newcomers.has(peer)) return
    if (!peer.isFrozen && (contact === undefined || !this.network.answers(contact, peer))) {
      // Other newcomers do not count: if the last member went while two were joining, both would wait for ever.
      if (this.members.length === 0) return this.found(peer)
      contact = this.findContact(peer)
      if (contact !== undefined) this.introduce(peer, contact)
    }
    this.network.wheel.after(CHECK_MS, () => this.check(peer, contact))
  }

  private findContact(peer: Party): Party | undefined {
    const serves = (member: Party): boolean =>
      !member.isBrowser && this.network.answers(member, peer) && !this.displaced.has(member)
    for (let draw = 0; draw < DRAWS; draw++) {
      const member = oneOf(this.random, this.members)
      if (serves(member)) return member
    }
    return oneOf(this.random, this.members.filter(serves))
  }
}
