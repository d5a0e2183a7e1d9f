// What peers used, counted by the network rather than by the overlay.
import { BYTE_KINDS } from '../../overlay/index.js'
import { share, type Team } from '../kernel/team.js'
import type { Wheel } from '../kernel/wheel.js'
import { upkeepFor } from '../models/network/headers.js'
import type { RelayUsage } from '../models/relay.js'
import { ratio, rounded, type Histogram, type Spread } from './histogram.js'

/** A mean is null when there was nothing to measure. */
export interface Usage {
  peerSeconds: number
  bytesPerPeerSecond: { mean: number | null; max: number }
  /** That mean, by what the bytes are for, from the largest part down. */
  bytesByKind: Record<string, number>
  bytesDownPerPeerSecond: { mean: number | null; max: number }
  /** The means again, as at a network interface: with headers, ACKs, dials and the DHT. */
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
  dht: Record<`${keyof DhtCounts}PerPeerSecond`, number | null> | null
  /** Only with a rendezvous. */
  relay?: RelayUsage
  /** Only for a protocol that has metrics of its own. */
  protocolMetrics?: Record<string, number | null>
}

const MAX_KINDS = 64
const COUNTERS = ['bytes', 'bytesIn', 'headerBytes', 'headerBytesIn', 'frames', 'dials', 'gossipBytes'] as const
const SUMS = [...COUNTERS, 'peerMs', 'linkMs', 'peers'] as const
const PEAKS = ['mostLinks', 'busiest', 'busiestIn'] as const
const TOTALS = [...SUMS, ...PEAKS] as const

/** A peer, with what it has used since `meteredSinceMs`. */
export type Metered = Record<(typeof COUNTERS)[number] | 'mostLinks' | 'meteredSinceMs' | 'linkCount', number>
type Totals = Record<(typeof TOTALS)[number], number>
export type JoinFigures = Record<'seconds' | 'hops' | 'dhtRounds', Histogram> & { unfinished: number }
type DhtCounts = Record<'lookUps' | 'registrations' | 'messages' | 'dials', number>

const NOTHING = Object.fromEntries(TOTALS.map(name => [name, 0])) as Totals

function totalOf(peers: Iterable<Metered>, now: number, before = NOTHING): Totals {
  const totals = { ...before }
  for (const peer of peers) {
    const livedMs = now - peer.meteredSinceMs
    totals.peers++
    totals.peerMs += livedMs
    for (const name of COUNTERS) totals[name] += peer[name]
    totals.mostLinks = Math.max(totals.mostLinks, peer.mostLinks)
    // Count at least a second, or one frame from a short-lived peer would set the maximum.
    totals.busiest = Math.max(totals.busiest, peer.bytes / Math.max(1, livedMs / 1000))
    totals.busiestIn = Math.max(totals.busiestIn, peer.bytesIn / Math.max(1, livedMs / 1000))
  }
  return totals
}

/** Of all threads. Counters are whole numbers, so that their sums do not depend on who ran where. */
function merged(team: Team, own: Totals): Totals {
  const totals = { ...NOTHING }
  for (const part of share(team, own)) {
    for (const name of SUMS) totals[name] += part[name]
    for (const name of PEAKS) totals[name] = Math.max(totals[name], part[name])
  }
  return totals
}

export class Traffic {
  /** What this thread's peers have sent, and the name of each kind. Another protocol brings its own names. */
  readonly bytesByKind = new Float64Array(MAX_KINDS)
  kinds = BYTE_KINDS
  private retired = NOTHING
  private links = 0
  private linkMs = 0
  private linksChangedAtMs = 0

  constructor(
    private readonly wheel: Wheel,
    private readonly team: Team,
    private readonly alive: ReadonlySet<Metered>,
    private readonly servers: readonly Metered[]
  ) {}

  linksChanged(by: number): void {
    this.linkMs += this.links * (this.wheel.now - this.linksChangedAtMs)
    this.linksChangedAtMs = this.wheel.now
    this.links += by
  }

  retire(peer: Metered): void {
    this.retired = totalOf([peer], this.wheel.now, this.retired)
  }

  reset(): void {
    this.retired = NOTHING
    this.bytesByKind.fill(0)
    this.linkMs = 0
    this.linksChangedAtMs = this.wheel.now
    for (const peer of [...this.alive, ...this.servers]) {
      peer.meteredSinceMs = this.wheel.now
      for (const name of COUNTERS) peer[name] = 0
      peer.mostLinks = peer.linkCount
    }
  }

  usage(joins: JoinFigures, dht: DhtCounts | undefined): Usage {
    this.linksChanged(0)
    const { team, wheel, linkMs } = this
    const totals = merged(team, { ...totalOf(this.alive, wheel.now, this.retired), linkMs })
    const servers = merged(team, totalOf(this.servers, wheel.now))
    const rate = (count: number): number | null => ratio(count, totals.peerMs / 1000)
    const upkeep = upkeepFor(totals.dials + (dht?.dials ?? 0), dht?.messages ?? 0)
    return {
      peerSeconds: totals.peerMs / 1000,
      bytesPerPeerSecond: { mean: rate(totals.bytes), max: rounded(totals.busiest) },
      bytesByKind: this.ratesByKind(totals),
      bytesDownPerPeerSecond: { mean: rate(totals.bytesIn), max: rounded(totals.busiestIn) },
      withHeaders: {
        up: rate(totals.bytes + totals.headerBytes + upkeep),
        down: rate(totals.bytesIn + totals.headerBytesIn + upkeep)
      },
      gossipBytesPerPeerSecond: { mean: rate(totals.gossipBytes) },
      ...(servers.peers > 0 && { servers: serverUsage(servers) }),
      framesPerPeerSecond: { mean: rate(totals.frames) },
      dialsPerPeerSecond: { mean: rate(totals.dials) },
      links: { mean: ratio(totals.linkMs, totals.peerMs), max: totals.mostLinks },
      joins: {
        count: joins.hops.count,
        unfinished: joins.unfinished,
        seconds: joins.seconds.spread,
        hops: joins.hops.spread,
        dhtRounds: joins.dhtRounds.spread
      },
      dht: dht
        ? {
            lookUpsPerPeerSecond: rate(dht.lookUps),
            registrationsPerPeerSecond: rate(dht.registrations),
            messagesPerPeerSecond: rate(dht.messages),
            dialsPerPeerSecond: rate(dht.dials)
          }
        : null
    }
  }

  /** Kinds of one name are added up. */
  private ratesByKind({ gossipBytes, peerMs }: Totals): Usage['bytesByKind'] {
    const bytes = new Map([['gossip', gossipBytes]])
    for (const part of share(this.team, this.bytesByKind))
      this.kinds.forEach((name, kind) => bytes.set(name, (bytes.get(name) ?? 0) + part[kind]))
    const used = [...bytes].filter(([, count]) => count > 0 && peerMs > 0).sort(([, a], [, b]) => b - a)
    return Object.fromEntries(used.map(([name, count]) => [name, rounded((1000 * count) / peerMs)]))
  }
}

function serverUsage(totals: Totals): Usage['servers'] {
  const count = totals.peers
  const [up, down, upWithHeaders] = [totals.bytes, totals.bytesIn, totals.bytes + totals.headerBytes].map(
    bytes => ratio(1000 * count * bytes, totals.peerMs) ?? 0
  )
  return { count, up, down, upWithHeaders, busiestUp: rounded(totals.busiest) }
}
