// Each case's means across seeds, for a terminal or a program.
import { labelOf, type MetricName } from '../scenario/metrics.js'
import type { Outcome } from '../jobs/sweep.js'
import { estimateOf } from './statistics.js'
import { metricsOf } from './tables.js'
import { shown, shownMetric } from './text.js'

type Means = Partial<Record<MetricName, number | null>>

export function meansOf(outcomes: readonly Outcome[]): Array<{ settings: Outcome['swept']; metrics: Means }> {
  const names = metricsOf(outcomes)
  return outcomes.map(({ swept, runs }) => ({
    settings: swept,
    metrics: Object.fromEntries(names.map(name => [name, estimateOf(runs, name)?.mean ?? null]))
  }))
}

/** A line for each setting and metric, with a column for each case. */
export function formatMeans(outcomes: readonly Outcome[]): string[] {
  const cases = meansOf(outcomes)
  const rows = [
    ...Object.keys(cases[0].settings).map(path => [path, ...cases.map(({ settings }) => shown(settings[path]))]),
    ...metricsOf(outcomes)
      .filter(name => !name.startsWith('up.'))
      .map(name => [labelOf(name), ...cases.map(({ metrics }) => shownMetric(name, metrics[name]))])
  ]
  const widths = rows[0].map((_, column) => Math.max(...rows.map(row => row[column].length)))
  return rows.map(([label, ...cells]) =>
    [label.padEnd(widths[0]), ...cells.map((cell, column) => cell.padStart(widths[column + 1]))].join('  ')
  )
}
