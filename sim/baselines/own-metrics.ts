// The metrics that a protocol declares and records.
import { InputError } from '../kernel/errors.js'
import { share, type Team } from '../kernel/team.js'
import { ratio, rounded } from '../metrics/histogram.js'
import { misuse, shown } from './misuse.js'
import type { Address, Aggregate, Protocol } from './protocol.js'

const MAX_METRICS = 64
const NAME = /^[a-z][a-z\d]{0,39}$/i

interface Tally {
  count: number
  sum: number
  max: number
}

const AGGREGATES: Record<Aggregate, (tally: Tally, peerSeconds: number) => number | null> = {
  rate: ({ sum }, peerSeconds) => ratio(sum, peerSeconds),
  sum: ({ sum }) => rounded(sum),
  mean: ({ sum, count }) => ratio(sum, count),
  max: ({ max, count }) => (count > 0 ? rounded(max) : null)
}

/** Names become keys, columns and labels. */
export function checkMetrics({ metrics = {} }: Protocol): void {
  if (typeof metrics !== 'object' || !metrics || Array.isArray(metrics) || Object.keys(metrics).length > MAX_METRICS)
    throw new InputError(`a protocol has at most ${MAX_METRICS} metrics, given as in { retries: 'rate' }`)
  for (const [name, aggregate] of Object.entries(metrics)) {
    if (!NAME.test(name))
      throw new InputError(`a metric's name is a letter and up to 39 letters or digits, not ${shown(name)}`)
    if (!Object.hasOwn(AGGREGATES, aggregate))
      throw new InputError(
        `the metric ${name} is one of ${Object.keys(AGGREGATES).join(', ')}, not ${shown(aggregate)}`
      )
  }
}

export class OwnMetrics {
  /** Kept for each address and added up in their order, so that rounding does not depend on who ran on which thread. */
  private readonly tallies: Map<string, Map<Address, Tally>>

  constructor(
    private readonly declared: Readonly<Record<string, Aggregate>>,
    private readonly team: Team
  ) {
    this.tallies = new Map(Object.keys(declared).map(name => [name, new Map()]))
  }

  record(address: Address, metric: string, value: number): void {
    const tallies = this.tallies.get(metric)
    if (!tallies) throw misuse(`${shown(metric)} is not among the protocol's metrics`)
    if (!Number.isFinite(value)) throw misuse(`the metric ${metric} takes a finite number, not ${shown(value)}`)
    tallies.set(address, added(tallies.get(address) ?? NOTHING, { count: 1, sum: value, max: value }))
  }

  reset(): void {
    for (const tallies of this.tallies.values()) tallies.clear()
  }

  /** Of all threads. */
  figures(peerSeconds: number): Record<string, number | null> {
    const parts = share(this.team, this.tallies)
    const figures = Object.entries(this.declared).map(([name, aggregate]) => {
      const tallies = parts.flatMap(part => [...part.get(name)!]).sort(([a], [b]) => a - b)
      return [name, AGGREGATES[aggregate](tallies.map(([, tally]) => tally).reduce(added, NOTHING), peerSeconds)]
    })
    return Object.fromEntries(figures)
  }
}

const NOTHING: Tally = { count: 0, sum: 0, max: -Infinity }

function added(a: Tally, b: Tally): Tally {
  return { count: a.count + b.count, sum: a.sum + b.sum, max: Math.max(a.max, b.max) }
}
