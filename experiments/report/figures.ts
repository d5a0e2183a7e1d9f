// Chooses the plots for a sweep: each metric against what was swept, then the course of runs and their distributions.
import { QUANTILES } from '../../sim/index.js'
import { METRICS, type MetricName } from '../scenario/metrics.js'
import type { Scenario } from '../scenario/read.js'
import type { Outcome } from '../jobs/sweep.js'
import type { Plot, Point } from './plot.js'
import { estimate } from './statistics.js'
import { metricsOf, shown } from './tables.js'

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
  const plots = axis === undefined ? [] : comparisons(scenario, groups, axis, isMetric, isMetric || isNumber(axis))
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

type Groups = Iterable<[name: string, outcomes: Outcome[]]>

function groupsOf(outcomes: readonly Outcome[], paths: readonly string[]): Map<string, Outcome[]> {
  const groups = new Map<string, Outcome[]>()
  for (const outcome of outcomes) {
    const words = paths.flatMap(path => {
      const value = outcome.swept[path]
      return value === undefined ? [] : typeof value === 'string' ? value : `${path.split('.').at(-1)} ${shown(value)}`
    })
    groups.set(words.join(', '), [...(groups.get(words.join(', ')) ?? []), outcome])
  }
  return groups
}

/** With two seeds an interval is so wide that bands would hide the curves. */
function onCurve(x: number, values: ReadonlyArray<number | null | undefined>): Point[] {
  return pointAt(x, values).map(point => (values.length > 2 ? point : { x, y: point.y }))
}

function pointAt(x: number | undefined, values: ReadonlyArray<number | null | undefined>): Point[] {
  const found = estimate(values)
  return found && x !== undefined ? [{ x, y: found.mean, low: found.low, high: found.high }] : []
}

function comparisons(
  { plots }: Scenario,
  groups: Groups,
  axis: string,
  isMetric: boolean,
  isNumber: boolean
): Section['plots'] {
  const outcomes = [...groups].flatMap(([, some]) => some)
  const categories = isNumber ? undefined : [...new Set(outcomes.map(({ swept }) => shown(swept[axis])))]
  const xOf = ({ swept, runs }: Outcome): number | undefined => {
    if (isMetric) return estimate(runs.map(({ metrics }) => metrics[axis as MetricName]))?.mean
    return categories?.indexOf(shown(swept[axis])) ?? Number(swept[axis])
  }
  const xLabel = isMetric ? METRICS[axis as MetricName] : axis
  return (plots ?? DEFAULT_PLOTS.filter(name => metricsOf(outcomes).includes(name))).map(name => {
    const pointOf = (outcome: Outcome): Point[] =>
      pointAt(
        xOf(outcome),
        outcome.runs.map(({ metrics }) => metrics[name])
      )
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

function courses(curves: Groups): Section['plots'] {
  return Object.entries(SAMPLED).map(([key, yLabel]) => {
    const series = [...curves].map(([name, [{ runs }]], rank) => ({
      name,
      rank,
      points: runs[0].samples.flatMap(({ t }, at) =>
        onCurve(
          t,
          runs.map(({ samples }) => samples[at][key as keyof typeof SAMPLED])
        )
      )
    }))
    return [`${key}-over-time`, { xLabel: 'time (s)', yLabel, style: 'curves', isShare: SHARES.includes(key), series }]
  })
}

function distributions(curves: Groups): Section['plots'] {
  return Object.entries(DISTRIBUTED).map(([key, yLabel]) => {
    const series = [...curves].map(([name, [{ runs }]], rank) => ({
      name,
      rank,
      points: QUANTILES.flatMap((share, at) =>
        onCurve(
          100 * share,
          runs.map(run => run.distributions[key as keyof typeof DISTRIBUTED]?.[at])
        )
      )
    }))
    return [`${key}-distribution`, { xLabel: 'percentile', yLabel, style: 'curves', series }]
  })
}

function withoutEmpty([name, plot]: [string, Plot]): [string, Plot] {
  return [name, { ...plot, series: plot.series.filter(({ points }) => points.length > 0) }]
}
