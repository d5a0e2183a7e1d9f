// Means across seeds, with Student's 95% intervals.
import { rounded, sum } from '../../sim/index.js'

/** The 97.5th percentile of Student's t, by degrees of freedom from 1. */
const FEW = [12.706, 4.303, 3.182, 2.776, 2.571]
const NORMAL = 1.959964

interface Estimate {
  count: number
  mean: number
  /** Missing for one value. */
  low?: number
  high?: number
}

/** Over those that are numbers; undefined if none is. */
export function estimate(given: ReadonlyArray<number | null | undefined>): Estimate | undefined {
  const values = given.filter(value => typeof value === 'number')
  const count = values.length
  if (count === 0) return undefined
  const mean = sum(values) / count
  if (count === 1) return { count, mean }
  const variance = sum(values.map(value => (value - mean) ** 2)) / (count - 1)
  const half = studentT(count - 1) * Math.sqrt(variance / count)
  return { count, mean: rounded(mean), low: rounded(mean - half), high: rounded(mean + half) }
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
