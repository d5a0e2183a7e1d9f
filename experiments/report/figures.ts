// Chooses the plots for a sweep: each metric against what was swept, the kinds of bytes, the course of runs, and distributions.
import type { Outcome } from '../jobs/sweep.js'
import { isMetric } from '../scenario/metrics.js'
import { BY_KIND, DISTRIBUTIONS, EACH_CASE, OVER_TIME } from '../scenario/presentation.js'
import type { PlotSettings, Presentation } from '../scenario/presentation.js'
import { Cases } from './cases.js'
import { byKind, comparison, course, distribution } from './charts.js'
import type { Chart } from './drawing/chart.js'
import { metricsOf } from './tables.js'

const DEFAULT_METRICS = ['recall', 'drift', 'up', 'down', 'links', 'joinSeconds', 'objectRecall', 'bodyError', 'lost']
/** Drawn whether or not the scenario lists them. */
const ALWAYS = [BY_KIND, ...OVER_TIME.filter(name => !/^(links|islands)/.test(name)), ...DISTRIBUTIONS]
/** More curves are drawn only if each is a line of its own. */
const FEW_CURVES = 9
const MAX_CURVES = 12

export interface Figure {
  /** Of its file. */
  name: string
  section: string
  /** Its panels. None if the scenario asks for what no run has. */
  charts: Chart[]
}

export function figuresOf({ plots, against, labels, plotSize }: Presentation, outcomes: readonly Outcome[]): Figure[] {
  const cases = new Cases(outcomes, labels)
  const axis = against ?? defaultAxis(cases)
  const few = fewOf(cases, axis)
  const scope = few.length < outcomes.length ? `, for ${few.length} of the ${outcomes.length} cases` : ''
  const chartOf = (settings: PlotSettings): [section: string, chart: Chart | undefined] => {
    const { plot } = settings
    if (isMetric(plot)) return ['Means', comparison(cases, plot, settings.against ?? axis, settings)]
    const groups = cases.groupsOf(few, cases.varied)
    if (plot === BY_KIND) return [`Bytes by kind${scope}`, byKind(cases, groups, settings)]
    if (OVER_TIME.includes(plot)) return [`Over time${scope}`, course(cases, groups, settings)]
    return [`Distributions${scope}`, distribution(cases, groups, settings)]
  }
  const usual = plots || outcomes.length === 1 ? [] : defaultMetrics(outcomes)
  const unasked = [...usual, ...ALWAYS].filter(name => !plots?.some(({ plot }) => plot === name))
  const uses = new Map<string, number>()
  const panels: Chart[] = []
  const figures = [...(plots ?? []), ...unasked.map((plot): PlotSettings => ({ plot }))].flatMap(settings => {
    const [section, chart] = chartOf({ size: plotSize, ...settings })
    const name = settings.against === undefined ? settings.plot : `${settings.plot}-against-${settings.against}`
    const use = uses.set(name, (uses.get(name) ?? 0) + 1).get(name)!
    if (chart && settings.overview) panels.push(chart)
    if (!chart && !plots?.includes(settings)) return []
    return { name: use > 1 ? `${name}-${use}` : name, section, charts: chart ? [chart] : [] }
  })
  return panels.length > 0 ? [{ name: 'overview', section: 'Overview', charts: panels }, ...figures] : figures
}

function defaultMetrics(outcomes: readonly Outcome[]): string[] {
  return [...DEFAULT_METRICS, ...metricsOf(outcomes).filter(name => name.startsWith('own.'))]
}

function defaultAxis(cases: Cases): string {
  const isEverywhere = (path: string): boolean => cases.all.every(({ swept }) => swept[path] !== undefined)
  return (
    cases.varied.find(path => cases.isNumber(path)) ??
    (cases.varied.every(isEverywhere) ? cases.varied.at(0) : undefined) ??
    EACH_CASE
  )
}

/** All cases, or the last of each line if they would be too many curves. */
function fewOf(cases: Cases, axis: string): readonly Outcome[] {
  const { all } = cases
  if (all.length <= FEW_CURVES) return all
  const lines = cases.linesAgainst(axis)
  return (lines.length > 1 ? lines.map(({ outcomes }) => outcomes.at(-1)!) : all).slice(0, MAX_CURVES)
}
