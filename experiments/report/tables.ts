// The results as tidy CSV: a column for each swept setting and each figure, and a row for each observation.
import Papa from 'papaparse'
import { QUANTILES } from '../../sim/index.js'
import { METRIC_NAMES, SAMPLED, type MetricName } from '../scenario/metrics.js'
import type { Outcome } from '../jobs/sweep.js'
import { estimateOf, valueOf } from './statistics.js'
import { shown } from './text.js'

/** Those that some run has: the fixed ones, and then the rest by name. */
export function metricsOf(outcomes: readonly Outcome[]): MetricName[] {
  const found = new Set(
    outcomes.flatMap(({ runs }) => runs.flatMap(({ metrics }) => Object.keys(metrics) as MetricName[]))
  )
  return [...new Set([...METRIC_NAMES.filter(name => found.has(name)), ...[...found].sort()])]
}

/** By the names of their files. */
export function tablesOf(outcomes: readonly Outcome[]): Record<string, string> {
  const [paths, metrics] = [Object.keys(outcomes[0].swept), metricsOf(outcomes)]
  const table = (columns: string[], rowsOf: (outcome: Outcome) => unknown[][]): string => {
    const data = outcomes.flatMap(outcome => {
      const settings = Object.values(outcome.swept).map(value => (Array.isArray(value) ? shown(value) : value))
      return rowsOf(outcome).map(row => [...settings, ...row])
    })
    return `${Papa.unparse({ fields: [...paths, ...columns], data }, { newline: '\n', escapeFormulae: true }).trimEnd()}\n`
  }
  const sampled = ['t', 'peers', ...SAMPLED] as const
  return {
    'results.csv': table(['seed', ...metrics], ({ runs }) =>
      runs.map(run => [run.seed, ...metrics.map(name => valueOf(run, name))])
    ),
    'summary.csv': table(['metric', 'seeds', 'mean', 'low', 'high'], ({ runs }) =>
      metrics.flatMap(name => {
        const found = estimateOf(runs, name)
        return found ? [[name, found.count, found.mean, found.low, found.high]] : []
      })
    ),
    'over-time.csv': table(['seed', 't', 'alive', ...sampled.slice(2)], ({ runs }) =>
      runs.flatMap(({ seed, samples }) => samples.map(sample => [seed, ...sampled.map(name => sample[name])]))
    ),
    'distributions.csv': table(['seed', 'metric', 'quantile', 'value'], ({ runs }) =>
      runs.flatMap(({ seed, distributions }) =>
        Object.entries(distributions).flatMap(([name, values]) =>
          values.map((value, at) => [seed, name, QUANTILES[at], value])
        )
      )
    )
  }
}
