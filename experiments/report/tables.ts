// The results as tidy CSV: a column for each swept setting and each figure, and a row for each observation.
import Papa from 'papaparse'
import { QUANTILES } from '../../sim/index.js'
import { METRIC_NAMES, type MetricName } from '../scenario/metrics.js'
import type { Value } from '../scenario/read.js'
import type { Outcome } from '../jobs/sweep.js'
import { estimate } from './statistics.js'

export function shown(value: Value | undefined): string {
  return Array.isArray(value) ? value.join(':') : String(value ?? '')
}

/** Those that some run has. */
export function metricsOf(outcomes: readonly Outcome[]): MetricName[] {
  return METRIC_NAMES.filter(name => outcomes.some(({ runs }) => runs.some(({ metrics }) => name in metrics)))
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
  const sampled = ['t', 'peers', 'recall', 'drift', 'up', 'links'] as const
  return {
    'results.csv': table(['seed', ...metrics], ({ runs }) =>
      runs.map(run => [run.seed, ...metrics.map(name => run.metrics[name])])
    ),
    'summary.csv': table(['metric', 'seeds', 'mean', 'low', 'high'], ({ runs }) =>
      metrics.flatMap(name => {
        const found = estimate(runs.map(run => run.metrics[name]))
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
