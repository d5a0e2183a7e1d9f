// From the runs of a sweep to what one plot shows. Each gives undefined if there is nothing.
import { sum } from '../../sim/index.js'
import type { Outcome } from '../jobs/sweep.js'
import { boundsOf, DISTRIBUTED, inWords, isMetric, labelOf, RECALLS, SHARES } from '../scenario/metrics.js'
import type { MetricName, SAMPLED } from '../scenario/metrics.js'
import { EACH_CASE, type AxisSettings, type PlotSettings } from '../scenario/presentation.js'
import type { Cases, Group } from './cases.js'
import type { Axis, Chart, Point, Series } from './drawing/chart.js'
import { estimate, estimateOf, pooled, type Estimate } from './statistics.js'
import { metricsOf } from './tables.js'

/** With more, their bands would hide each other. */
const MAX_BANDED = 3
const MAX_KINDS = 7

export function comparison(
  cases: Cases,
  metric: MetricName,
  against: string,
  settings: PlotSettings
): Chart | undefined {
  const isNamed = !isMetric(against) && !cases.isNumber(against)
  if (isNamed) return rows(cases, metric, against, settings)
  const pointOf = ({ swept, runs }: Outcome): Point[] => {
    if (!isMetric(against)) return pointAt(Number(swept[against]), estimateOf(runs, metric))
    const { mean, low: left, high: right } = estimateOf(runs, against) ?? {}
    return mean === undefined ? [] : pointAt(mean, estimateOf(runs, metric)).map(point => ({ ...point, left, right }))
  }
  const x = isMetric(against) ? axisOf(cases, against, settings.x) : { label: cases.label(against), ...settings.x }
  const series = seriesOf(cases.linesAgainst(against), some => some.flatMap(pointOf).sort((a, b) => a.x - b.x))
  return series && { ...settings, form: 'points', x, y: axisOf(cases, metric, settings.y), series }
}

/** A row for each value of `against`, with a mark for each case that has it. */
function rows(cases: Cases, metric: MetricName, against: string, settings: PlotSettings): Chart | undefined {
  const { all, varied } = cases
  const [naming, rest] = against === EACH_CASE ? [varied, []] : [[against], varied.filter(path => path !== against)]
  const named = cases.groupsOf(all, naming)
  const pointOf = (outcome: Outcome): Point[] =>
    pointAt(
      named.findIndex(({ outcomes }) => outcomes.includes(outcome)),
      estimateOf(outcome.runs, metric)
    )
  const groups = rest.length === 0 ? named.map(group => ({ ...group, name: '' })) : cases.groupsOf(all, rest)
  const series = seriesOf(groups, some => some.flatMap(pointOf))
  const heads = named.map(({ name, look }) => ({ name, colour: against === 'protocol' ? look.colour : undefined }))
  const value = axisOf(cases, metric, { ...settings.x, ...settings.y })
  return series && { ...settings, form: 'rows', value, rows: heads, series }
}

export function course(cases: Cases, groups: readonly Group[], settings: PlotSettings): Chart | undefined {
  const metric = settings.plot.split('-')[0] as (typeof SAMPLED)[number]
  const series = seriesOf(groups, ([{ runs }]) => {
    const points = runs[0].samples.flatMap(({ t }, at) =>
      pointAt(
        t,
        estimate(
          runs.map(run => run.samples[at]?.[metric]),
          boundsOf(metric)
        )
      )
    )
    // With two seeds an interval is so wide that it would flatten the curve.
    return runs.length > 2 && groups.length <= MAX_BANDED ? points : points.map(({ x, y }) => ({ x, y }))
  })
  const x: Axis = { label: 'time (s)', scale: 'linear', ...settings.x }
  // On the scale of nines, each single miss would be a spike.
  const y = axisOf(cases, metric, { ...(metric === 'recall' && { scale: 'linear' }), ...settings.y })
  return series && { ...settings, form: 'curves', x, y, series }
}

export function distribution(cases: Cases, groups: readonly Group[], settings: PlotSettings): Chart | undefined {
  const metric = settings.plot.split('-')[0] as keyof typeof DISTRIBUTED
  const series = seriesOf(groups, ([{ runs }]) =>
    pooled(runs.map(run => run.distributions[metric] ?? []).filter(values => values.length > 0))
  )
  const x = { label: cases.label(settings.plot, DISTRIBUTED[metric]), ...settings.x }
  // Most neighbours are listed before they enter, so all that differs is in the tail.
  const y: Axis = {
    label: 'CDF',
    isShare: true,
    base: 0,
    scale: metric === 'discovery' ? 'nines' : 'linear',
    ...settings.y
  }
  return series && { ...settings, form: 'distribution', x, y, series }
}

export function byKind(cases: Cases, groups: readonly Group[], settings: PlotSettings): Chart | undefined {
  const panels = groups.flatMap(({ name, look, outcomes }) => {
    const kinds = metricsOf(outcomes).filter(metric => metric.startsWith('up.'))
    const bars = kinds
      .map(kind => ({
        name: cases.label(kind, inWords(kind.slice(3))),
        value: estimateOf(outcomes[0].runs, kind)?.mean ?? 0
      }))
      .sort((a, b) => b.value - a.value)
    if (bars.length > MAX_KINDS)
      bars.push({ name: 'the rest', value: sum(bars.splice(MAX_KINDS - 1).map(({ value }) => value)) })
    return bars.length === 0 ? [] : { name, look, bars }
  })
  const value = axisOf(cases, 'up', { scale: 'linear', ...settings.x, ...settings.y })
  return panels.length === 0 ? undefined : { ...settings, form: 'panels', value, panels }
}

function axisOf(cases: Cases, metric: MetricName, settings: AxisSettings | undefined): Axis {
  const usual = RECALLS.includes(metric) ? ({ scale: 'nines', base: 0.99 } as const) : { base: 0 }
  const isShare = SHARES.includes(metric) || settings?.scale === 'nines'
  return { label: cases.label(metric, labelOf(metric)), isShare, ...usual, ...settings }
}

function pointAt(x: number, found: Estimate | undefined): Point[] {
  return found ? [{ x, y: found.mean, low: found.low, high: found.high }] : []
}

function seriesOf(groups: readonly Group[], pointsOf: (outcomes: Outcome[]) => Point[]): Series[] | undefined {
  const series = groups.map(({ name, look, outcomes }) => ({ name, look, points: pointsOf(outcomes) }))
  const drawn = series.filter(({ points }) => points.length > 0)
  return drawn.length > 0 ? drawn : undefined
}
