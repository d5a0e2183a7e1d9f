// What a scenario says of its plots.
import { z } from 'zod'
import { InputError } from '../../sim/index.js'
import { quoted } from '../../src/formats/scene/mistakes.js'
import { respelt, suggestion } from '../../src/formats/scene/suggest.js'
import { DISTRIBUTED, isMetric, METRIC_NAMES, SAMPLED, SHARES, type MetricName } from './metrics.js'

/** As `against`: each case has a row of its own. */
export const EACH_CASE = 'case'
export const BY_KIND = 'up-by-kind'
export const OVER_TIME = SAMPLED.map(name => `${name}-over-time`)
export const DISTRIBUTIONS = Object.keys(DISTRIBUTED).map(name => `${name}-distribution`)
const PLOTS = [...METRIC_NAMES, BY_KIND, ...OVER_TIME, ...DISTRIBUTIONS]
const FINEST = 1e-12

const label = z.string().min(1).max(200)
const name = z.string().min(1).max(200).meta({ examples: PLOTS })
const against = z.string().describe('A swept setting, a metric, or case. Default: the first swept number.')
const size = z
  .array(z.int().min(200).max(4000))
  .min(1)
  .max(2)
  .meta({ title: 'a width and perhaps a height, such as [420, 280]', description: 'In pixels, without the legend.' })
const axis = z
  .strictObject({
    label,
    scale: z.enum(['linear', 'log', 'nines']).describe('nines sets 90%, 99% and 99.9% equally far apart.'),
    range: z
      .array(z.number().min(-1e15).max(1e15))
      .min(2)
      .max(2)
      .meta({ title: 'two numbers, such as [0, 10]', description: 'A share is from 0 to 1.' })
  })
  .partial()
const overview = z.boolean().describe('Also draw it as a panel of overview.svg.')
const plot = z.strictObject({
  plot: name,
  ...z.object({ against, title: label, x: axis, y: axis, size, overview }).partial().shape
})

export const PRESENTATION = z
  .object({
    plots: z
      .array(z.union([name, plot]))
      .min(1)
      .max(1000),
    against,
    labels: z.record(z.string(), label).describe('What to call a metric, a setting, a value, or SETTING=VALUE.'),
    plotSize: size
  })
  .partial()

export type AxisSettings = z.output<typeof axis>
export type PlotSettings = z.output<typeof plot>
export type WrittenPresentation = z.output<typeof PRESENTATION>
export type Presentation = Omit<WrittenPresentation, 'plots'> & { plots?: PlotSettings[] }

/** `swept` are the settings that vary. One that is `fixed` by a flag is no longer plotted against. */
export function presentationOf(
  file: string,
  { plots, against, labels, plotSize }: WrittenPresentation,
  swept: readonly string[],
  fixed: readonly string[]
): Presentation {
  const refuse = (cause: string): never => {
    throw new InputError(`${file}: ${cause}`)
  }
  const known = (word: string, choices: string[], complaint: string): string =>
    respelt(word, choices) ?? (isMetric(word) ? word : refuse(`${complaint} ${suggestion(word, choices)}`))
  const axisOf = (word: string | undefined): string | undefined =>
    word === undefined || fixed.includes(word)
      ? undefined
      : known(word, [...swept, EACH_CASE, ...METRIC_NAMES], '"against" must be a swept setting, a metric, or "case".')
  const checked = (written: string | PlotSettings): PlotSettings => {
    const given = typeof written === 'string' ? { plot: written } : written
    const plot = known(given.plot, PLOTS, `There is no plot ${quoted(given.plot)}.`)
    const settings = { ...given, plot, against: axisOf(given.against) }
    const flaw = flawOf(settings, settings.against ?? axisOf(against))
    return flaw === undefined ? settings : refuse(`In the plot ${quoted(plot)}, ${flaw}.`)
  }
  return { plots: plots?.map(checked), against: axisOf(against), labels, plotSize }
}

function flawOf({ plot, against: own, x = {}, y = {} }: PlotSettings, against = ''): string | undefined {
  if (own !== undefined && !isMetric(plot)) return '"against" has no meaning'
  const mayBeShare = (name: string): boolean => SHARES.includes(name as MetricName) || name.startsWith('own.')
  const shares = [
    isMetric(plot) && mayBeShare(isMetric(against) ? against : plot),
    DISTRIBUTIONS.includes(plot) || mayBeShare(plot.replace(/-over-time$/, ''))
  ]
  for (const [at, { scale, range: [low, high] = [0, 1] }] of [x, y].entries()) {
    const range = `the range of ${'xy'[at]}`
    if (low >= high) return `${range} must rise, as in [0, 10]`
    if ([low, high].some(end => end !== 0 && Math.abs(end) < FINEST)) return `${range} is finer than ${FINEST}`
    if (scale === 'log' && low < 0) return `${range} cannot go below 0 on a log scale`
    if (scale === 'nines' && !shares[at]) return `${'xy'[at]} is no share, and so cannot have the scale "nines"`
    const isShare = scale === 'nines' || (at === 1 && shares[at] && !plot.startsWith('own.'))
    if (isShare && (low < 0 || high > 1)) return `${range} is of a share, and so lies within [0, 1]`
  }
  return undefined
}
