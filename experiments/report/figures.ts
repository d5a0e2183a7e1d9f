// Chooses the plots for a sweep: each metric against what was swept, then the course of runs and their distributions.
import { QUANTILES } from '../../sim/index.js'
import { METRICS, type MetricName } from '../scenario/metrics.js'
import type { Scenario, Value } from '../scenario/read.js'
import type { Outcome } from '../jobs/sweep.js'
import type { Plot, Point } from './plot.js'
import { estimate } from './statistics.js'
import { metricsOf, shown } from './tables.js'
import { groupBy } from '../../src/model/lists.js'

const DEFAULT_PLOTS: MetricName[] = [
  'recall',
  'drift',
  'up',
  'down',
  'links',
  'joinSeconds',
  'objectRecall',
  'bodyError',
  'lost'
]
const SHARES = ['recall', 'objectRecall']
const MAX_CURVES = 9
const SAMPLED = { recall: METRICS.recall, drift: METRICS.drift, up: METRICS.up }
const DISTRIBUTED = { drift: 'drift (m)', updateAge: 'update age (s)', up: METRICS.up, joinSeconds: 'join time (s)' }

export interface Section {
  title: string
  /** By the names of their files. */
  plots: Array<[name: string, plot: Plot]>
}

export function sectionsOf(scenario: Scenario, outcomes: readonly Outcome[]): Section[] {
  const valuesOf = (path: string): unknown[] => [...new Set(outcomes.map(({ swept }) => shown(swept[path])))]
  const varied = Object.keys(outcomes[0].swept).filter(path => valuesOf(path).length > 1)
  const isNumber = (path: string): boolean => outcomes.every(({ swept }) => typeof swept[path] === 'number')
  const axis = scenario.against ?? varied.find(isNumber) ?? varied.at(0)
  const isMetric = axis !== undefined && !(axis in outcomes[0].swept)
  // When plotted against a metric, each line joins the swept values in order.
  const others = varied.filter(path =>
    isMetric ? outcomes.every(({ swept }) => typeof swept[path] === 'string') : path !== axis
  )
  const groups = groupsOf(outcomes, others)
  const kindOf = (path: string): AxisKind => (isMetric ? 'metric' : isNumber(path) ? 'number' : 'category')
  const plots = axis === undefined ? [] : comparisons(scenario, groups, axis, kindOf(axis))
  const last = [...groups.values()].map(some => some.at(-1)!)
  const isFew = outcomes.length <= MAX_CURVES
  const curves = [...groupsOf(isFew ? outcomes : last.slice(0, MAX_CURVES), varied)]
  const scope = isFew ? '' : ', for the last case of each line above'
  return [
    { title: `Against ${axis}`, plots },
    { title: `Over time${scope}`, plots: courses(curves) },
    { title: `Distributions${scope}`, plots: distributions(curves) }
  ]
    .map(({ title, plots }) => ({
      title,
      plots: plots.map(withoutEmpty).filter(([, { series }]) => series.length > 0)
    }))
    .filter(({ plots }) => plots.length > 0)
}

type AxisKind = 'metric' | 'number' | 'category'
type Groups = Iterable<[name: string, outcomes: Outcome[]]>

function groupsOf(outcomes: readonly Outcome[], paths: readonly string[]): Map<string, Outcome[]> {
  const wordsFor = (path: string, value: Value | undefined): string | string[] =>
    value === undefined ? [] : typeof value === 'string' ? value : `${path.split('.').at(-1)} ${shown(value)}`
  return groupBy(outcomes, ({ swept }) => paths.flatMap(path => wordsFor(path, swept[path])).join(', '))
}

type Run = Outcome['runs'][number]

function pointAt(x: number | undefined, runs: Run[], valueOf: (run: Run) => number | null | undefined): Point[] {
  const found = estimate(runs.map(valueOf))
  return found && x !== undefined ? [{ x, y: found.mean, low: found.low, high: found.high }] : []
}

function comparisons({ plots }: Scenario, groups: Groups, axis: string, kind: AxisKind): Section['plots'] {
  const isMetric = kind === 'metric'
  const outcomes = [...groups].flatMap(([, some]) => some)
  const categories = kind !== 'category' ? undefined : [...new Set(outcomes.map(({ swept }) => shown(swept[axis])))]
  const xOf = ({ swept, runs }: Outcome): number | undefined => {
    if (isMetric) return estimate(runs.map(({ metrics }) => metrics[axis as MetricName]))?.mean
    return categories?.indexOf(shown(swept[axis])) ?? Number(swept[axis])
  }
  const xLabel = isMetric ? METRICS[axis as MetricName] : axis
  return (plots ?? DEFAULT_PLOTS.filter(name => metricsOf(outcomes).includes(name))).map(name => {
    const pointOf = (outcome: Outcome): Point[] => pointAt(xOf(outcome), outcome.runs, run => run.metrics[name])
    const series = [...groups].map(([label, some], rank) => ({
      name: label,
      rank,
      points: some.flatMap(pointOf).sort((a, b) => a.x - b.x)
    }))
    return [
      name,
      { xLabel, yLabel: METRICS[name], style: 'points', categories, isShare: SHARES.includes(name), series }
    ]
  })
}

/** With two seeds an interval is so wide that bands would hide the curves. */
function seriesOf(curves: Groups, pointsOf: (runs: Run[]) => Point[]): Plot['series'] {
  return [...curves].map(([name, [{ runs }]], rank) => {
    const points = pointsOf(runs)
    return { name, rank, points: runs.length > 2 ? points : points.map(({ x, y }) => ({ x, y })) }
  })
}

function courses(curves: Groups): Section['plots'] {
  return Object.entries(SAMPLED).map(([key, yLabel]) => {
    const series = seriesOf(curves, runs =>
      runs[0].samples.flatMap(({ t }, at) => pointAt(t, runs, run => run.samples[at][key as keyof typeof SAMPLED]))
    )
    return [`${key}-over-time`, { xLabel: 'time (s)', yLabel, style: 'curves', isShare: SHARES.includes(key), series }]
  })
}

function distributions(curves: Groups): Section['plots'] {
  return Object.entries(DISTRIBUTED).map(([key, yLabel]) => {
    const valueAt = (at: number) => (run: Run) => run.distributions[key as keyof typeof DISTRIBUTED]?.[at]
    const series = seriesOf(curves, runs => QUANTILES.flatMap((share, at) => pointAt(100 * share, runs, valueAt(at))))
    return [`${key}-distribution`, { xLabel: 'percentile', yLabel, style: 'curves', series }]
  })
}

function withoutEmpty([name, plot]: [string, Plot]): [string, Plot] {
  return [name, { ...plot, series: plot.series.filter(({ points }) => points.length > 0) }]
}
