// Means across seeds, with Student's 95% intervals.
import { QUANTILES, rounded, sum } from '../../sim/index.js'
import type { Result } from '../jobs/job.js'
import { boundsOf, type MetricName } from '../scenario/metrics.js'

/** The 97.5th percentile of Student's t, by degrees of freedom from 1. */
const FEW = [12.706, 4.303, 3.182, 2.776, 2.571]
const NORMAL = 1.959964

export interface Estimate {
  count: number
  mean: number
  /** Missing for one value. */
  low?: number
  high?: number
}

/** Over those that are numbers; undefined if none is. The interval leaves out what lies beyond the possible. */
export function estimate(
  given: ReadonlyArray<number | null | undefined>,
  [least, most] = [-Infinity, Infinity]
): Estimate | undefined {
  const values = given.filter(value => typeof value === 'number')
  const count = values.length
  if (count === 0) return undefined
  const mean = sum(values) / count
  if (count === 1) return { count, mean }
  const variance = sum(values.map(value => (value - mean) ** 2)) / (count - 1)
  const half = studentT(count - 1) * Math.sqrt(variance / count)
  return {
    count,
    mean: rounded(mean),
    low: Math.max(least, rounded(mean - half)),
    high: Math.min(most, rounded(mean + half))
  }
}

export function estimateOf(runs: readonly Result[], name: MetricName): Estimate | undefined {
  return estimate(
    runs.map(run => valueOf(run, name)),
    boundsOf(name)
  )
}

/** A run that counts kinds of bytes lists only those that it has sent. */
export function valueOf({ metrics }: Result, name: MetricName): number | null | undefined {
  return name.startsWith('up.') && 'up.framing' in metrics ? (metrics[name] ?? 0) : metrics[name]
}

/** The distribution function of several runs together, each with the same weight. Each list is at `QUANTILES`. */
export function pooled(runs: ReadonlyArray<readonly number[]>): Array<{ x: number; y: number }> {
  const steps = runs.flatMap(values => values.map((x, at) => ({ x, mass: QUANTILES[at] - (QUANTILES[at - 1] ?? 0) })))
  let total = 0
  return steps
    .filter(({ mass }) => mass > 0)
    .sort((a, b) => a.x - b.x)
    .map(({ x, mass }) => ({ x, y: rounded((total += mass) / runs.length) }))
}

/** Beyond the table, by Cornish and Fisher's expansion, which is then good to 0.1%. */
function studentT(degrees: number): number {
  const z = NORMAL
  const terms = [
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384
  ]
  return FEW.at(degrees - 1) ?? terms.reduce((total, term, order) => total + term / degrees ** (order + 1), z)
}
