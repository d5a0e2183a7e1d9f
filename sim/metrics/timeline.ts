// How a run goes from second to second, and how its figures are spread.
import type { Consistency } from './consistency.js'
import { Histogram, ratio } from './histogram.js'
import type { Metered } from './traffic.js'
import { sum } from './statistics.js'

/** `up` is bytes for each peer in the second before. */
export type Sample = { t: number; peers: number } & Record<'recall' | 'drift' | 'up' | 'links', number | null>

/** Each at `QUANTILES`. `up` is over the peers that are there at the end. */
export type Distributions = Record<'drift' | 'updateAge' | 'up' | 'joinSeconds', number[]>

/** What a timeline reads of the simulation. */
interface Source {
  readonly now: number
  readonly peers: readonly Metered[]
  readonly network: { directory: ReadonlyArray<{ isServer: boolean; traffic: { sent: number } }> }
  readonly joins: { seconds: Histogram }
}

export class Timeline {
  private sent = 0

  constructor(private readonly simulation: Source) {}

  sample(t: number, accuracy: Pick<Sample, 'recall' | 'drift'>): Sample {
    const { peers, network } = this.simulation
    const before = this.sent
    this.sent = sum(network.directory.map(peer => (peer.isServer ? 0 : peer.traffic.sent)))
    const [up, links] = [this.sent - before, sum(peers.map(peer => peer.linkCount))]
    return { t, peers: peers.length, ...accuracy, up: ratio(up, peers.length), links: ratio(links, peers.length) }
  }

  distributions({ drift, ages }: Consistency): Distributions {
    const { peers, now, joins } = this.simulation
    const up = new Histogram()
    for (const { bytes, meteredSinceMs } of peers) up.add(bytes / Math.max(1, (now - meteredSinceMs) / 1000))
    return { drift: drift.quantiles, updateAge: ages.quantiles, up: up.quantiles, joinSeconds: joins.seconds.quantiles }
  }
}
