// How a run goes from second to second, and how its figures are spread.
import { share, type Team } from '../kernel/team.js'
import type { Consistency } from './consistency.js'
import { Histogram, ratio } from './histogram.js'
import type { JoinFigures, Metered } from './traffic.js'
import { sum } from './statistics.js'

/** `up` is bytes for each peer in the second before. */
export type Sample = { t: number; peers: number; islands?: number | null } & Record<
  'recall' | 'drift' | 'up' | 'links',
  number | null
>

/** Each at `QUANTILES`. `up` is over the peers that are there at the end. */
export type Distributions = Record<'drift' | 'updateAge' | 'up' | 'joinSeconds' | 'discovery', number[]>

/** What a timeline reads of the simulation. */
interface Source {
  readonly now: number
  readonly peers: readonly Metered[]
  readonly network: { team: Team; directory: ReadonlyArray<{ isServer: boolean; traffic: { sent: number } }> }
  readonly joins: { figures(): JoinFigures }
}

export class Timeline {
  private sent = 0

  constructor(private readonly simulation: Source) {}

  sample(t: number, figures: Pick<Sample, 'recall' | 'drift' | 'islands'>): Sample {
    const { peers, network } = this.simulation
    const before = this.sent
    this.sent = network.directory.reduce((total, peer) => total + (peer.isServer ? 0 : peer.traffic.sent), 0)
    const parts = share(network.team, [peers.length, this.sent - before, sum(peers.map(peer => peer.linkCount))])
    const [count, up, links] = parts[0].map((_, figure) => sum(parts.map(part => part[figure])))
    return { t, peers: count, ...figures, up: ratio(up, count), links: ratio(links, count) }
  }

  distributions({ drift, ages }: Consistency, discovery: Histogram): Distributions {
    const { peers, now, joins, network } = this.simulation
    const rates = peers.map(({ bytes, meteredSinceMs }) => bytes / Math.max(1, (now - meteredSinceMs) / 1000))
    const up = Histogram.of(share(network.team, rates).flat()).quantiles
    const joinSeconds = joins.figures().seconds.quantiles
    return { drift: drift.quantiles, updateAge: ages.quantiles, up, joinSeconds, discovery: discovery.quantiles }
  }
}
