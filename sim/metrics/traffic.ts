// What peers used, counted by the network rather than by the overlay.
import type { Dht } from '../models/dht/dht.js'
import type { Joins } from '../engine/joins.js'
import type { Peer } from '../engine/peer.js'
import type { Wheel } from '../kernel/wheel.js'
import { ratio, rounded, type Spread } from './histogram.js'

/** A mean is null when there was nothing to measure. */
export interface Usage {
  peerSeconds: number
  bytesPerPeerSecond: { mean: number | null; max: number }
  bytesDownPerPeerSecond: { mean: number | null; max: number }
  /** The means again, with the transports' headers. */
  withHeaders: { up: number | null; down: number | null }
  /** The part of the upload that is gossip. */
  gossipBytesPerPeerSecond: { mean: number | null }
  /** Only for a protocol that has some. Bytes a second, of all together and of the busiest. */
  servers?: { count: number; up: number; down: number; upWithHeaders: number; busiestUp: number }
  framesPerPeerSecond: { mean: number | null }
  dialsPerPeerSecond: { mean: number | null }
  links: { mean: number | null; max: number }
  /** Over the whole run, since most joins come before the measured time. */
  joins: { count: number; unfinished: number; seconds: Spread; hops: Spread; dhtRounds: Spread }
  /** None of this is in the figures for links. */
  dht: {
    lookUpsPerPeerSecond: number | null
    registrationsPerPeerSecond: number | null
    messagesPerPeerSecond: number | null
    dialsPerPeerSecond: number | null
  } | null
}

class Totals {
  peerMs = 0
  bytes = 0
  bytesIn = 0
  headerBytes = 0
  headerBytesIn = 0
  frames = 0
  dials = 0
  gossipBytes = 0
  mostLinks = 0
  busiest = 0
  busiestIn = 0

  add(peer: Peer, now: number): void {
    const livedMs = now - peer.meteredSinceMs
    this.peerMs += livedMs
    this.bytes += peer.bytes
    this.bytesIn += peer.bytesIn
    this.headerBytes += peer.headerBytes
    this.headerBytesIn += peer.headerBytesIn
    this.frames += peer.frames
    this.dials += peer.dials
    this.gossipBytes += peer.gossipBytes
    this.mostLinks = Math.max(this.mostLinks, peer.mostLinks)
    // One frame in a life of a millisecond is no rate.
    this.busiest = Math.max(this.busiest, peer.bytes / Math.max(1, livedMs / 1000))
    this.busiestIn = Math.max(this.busiestIn, peer.bytesIn / Math.max(1, livedMs / 1000))
  }
}

export class Traffic {
  private retired = new Totals()
  private links = 0
  private linkMs = 0
  private linksChangedAtMs = 0

  constructor(
    private readonly wheel: Wheel,
    private readonly alive: ReadonlySet<Peer>,
    private readonly servers: readonly Peer[]
  ) {}

  linksChanged(by: number): void {
    this.linkMs += this.links * (this.wheel.now - this.linksChangedAtMs)
    this.linksChangedAtMs = this.wheel.now
    this.links += by
  }

  retire(peer: Peer): void {
    this.retired.add(peer, this.wheel.now)
  }

  reset(): void {
    this.retired = new Totals()
    this.linkMs = 0
    this.linksChangedAtMs = this.wheel.now
    for (const peer of [...this.alive, ...this.servers]) {
      peer.meteredSinceMs = this.wheel.now
      peer.bytes = peer.bytesIn = peer.headerBytes = peer.headerBytesIn = peer.frames = peer.dials = 0
      peer.gossipBytes = 0
      peer.mostLinks = peer.linkCount
    }
  }

  usage(joins: Joins, dht: Dht | undefined): Usage {
    const totals = Object.assign(new Totals(), this.retired)
    for (const peer of this.alive) totals.add(peer, this.wheel.now)
    this.linksChanged(0)
    const rate = (count: number): number | null => ratio(count, totals.peerMs / 1000)
    return {
      peerSeconds: totals.peerMs / 1000,
      bytesPerPeerSecond: { mean: rate(totals.bytes), max: rounded(totals.busiest) },
      bytesDownPerPeerSecond: { mean: rate(totals.bytesIn), max: rounded(totals.busiestIn) },
      withHeaders: { up: rate(totals.bytes + totals.headerBytes), down: rate(totals.bytesIn + totals.headerBytesIn) },
      gossipBytesPerPeerSecond: { mean: rate(totals.gossipBytes) },
      ...(this.servers.length > 0 && { servers: this.serverUsage() }),
      framesPerPeerSecond: { mean: rate(totals.frames) },
      dialsPerPeerSecond: { mean: rate(totals.dials) },
      links: { mean: ratio(this.linkMs, totals.peerMs), max: totals.mostLinks },
      joins: {
        count: joins.hops.count,
        unfinished: joins.unfinished,
        seconds: joins.seconds.spread,
        hops: joins.hops.spread,
        dhtRounds: joins.dhtRounds.spread
      },
      dht:
        dht === undefined
          ? null
          : {
              lookUpsPerPeerSecond: rate(dht.counts.lookUps),
              registrationsPerPeerSecond: rate(dht.counts.registrations),
              messagesPerPeerSecond: rate(dht.counts.messages),
              dialsPerPeerSecond: rate(dht.counts.dials)
            }
    }
  }

  private serverUsage(): Usage['servers'] {
    const count = this.servers.length
    const totals = new Totals()
    for (const server of this.servers) totals.add(server, this.wheel.now)
    const [up, down, upWithHeaders] = [totals.bytes, totals.bytesIn, totals.bytes + totals.headerBytes].map(
      bytes => ratio(1000 * count * bytes, totals.peerMs) ?? 0
    )
    return { count, up, down, upWithHeaders, busiestUp: rounded(totals.busiest) }
  }
}
