// An axis' scale, range and ticks. Unless a scenario sets the range, it holds every value and interval.
import type { ScaleOptions } from '@observablehq/plot'
import type { Axis } from './chart.js'
import { figure, percent, widthOf } from './text.js'

/** Values that span more than this factor get a logarithmic axis. */
const LOG_SPAN = 25
/** A logarithmic axis that holds 0 has at most this many decades above it. */
const MAX_DECADES = 4
/** The scale of nines always tells this share from the whole. */
const LEAST_NINES = 1e-3
/** Its last tick before the whole is no finer than this, which is about one miss in a few samples. */
const MOST_NINES = 1e-4
const TICK_GAP = 30

export interface Scale {
  options: ScaleOptions
  /** What to plot for a value. */
  at: (value: number) => number
  ticks: number[]
  format: (tick: number) => string
}

export interface Values {
  means: readonly number[]
  /** Of their intervals. */
  ends?: readonly number[]
  /** Ticks to prefer, if they have room. */
  marked?: readonly number[]
}

// A long run has more points than a call can take as arguments.
const leastOf = (values: readonly number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity)
const mostOf = (values: readonly number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity)
const tidy = (value: number): number => Number(value.toPrecision(12))
const decadeOf = (value: number): number => tidy(10 ** Math.floor(Math.log10(value) + 1e-9))
/** The nearest of 1, 2, 5, 10 and so on. */
const roundUp = (value: number): number =>
  [1, 2, 5, 10].map(lead => tidy(lead * decadeOf(value))).find(step => step >= tidy(value))!
const roundDown = (value: number): number =>
  [5, 2, 1].map(lead => tidy(lead * decadeOf(value))).find(step => step <= tidy(value)) ?? value

export function scaleOf(axis: Axis, values: Values, pixels: number, isAcross: boolean): Scale {
  const { means, ends = [], marked = [] } = values
  const all = [...means, ...ends]
  const kind = kindOf(axis, means, all)
  const at = kind === 'nines' ? (value: number): number => tidy(1 - value) : (value: number): number => value
  const format = (tick: number): string => (axis.isShare ? percent(at(tick), 10) : figure(tick, 12))
  const gapFor = (a: number, b: number): number =>
    isAcross ? (widthOf(format(a)) + widthOf(format(b))) / 2 + 10 : TICK_GAP
  const range = axis.range?.map(at).sort((a, b) => a - b)
  const { options, place, choices } =
    kind === 'linear'
      ? linear(range, axis.base === undefined ? all : [axis.base, ...all])
      : logarithmic(range, means.map(at), all.map(at), kind === 'nines')
  const [low, high] = options.domain
  const areApart = (a: number, b: number): boolean =>
    (pixels * (place(b) - place(a))) / (place(high) - place(low)) >= gapFor(a, b)
  const hasRoom = (ticks: number[]): boolean =>
    ticks.length > 1 && ticks.slice(1).every((tick, rank) => areApart(ticks[rank], tick))
  const own = marked.every(value => value === Number(value.toPrecision(4))) ? [...new Set(marked.map(at))] : []
  const ticks = [own.sort((a, b) => a - b), ...choices]
    .map(some => some.filter(tick => tick >= low && tick <= high))
    .find(hasRoom)
  return { options: { ...options, reverse: kind === 'nines' }, at, ticks: ticks ?? [low, high], format }
}

function kindOf({ scale, range }: Axis, means: readonly number[], all: readonly number[]): Required<Axis>['scale'] {
  const least = Math.min(leastOf(all), range?.[0] ?? 0)
  // A protocol's own metric may be anything.
  if (least < 0 || (scale === 'nines' && mostOf(all) > 1)) return 'linear'
  return scale ?? (leastOf(means) > 0 && mostOf(means) / leastOf(means) > LOG_SPAN ? 'log' : 'linear')
}

interface Layout {
  options: ScaleOptions & { domain: number[] }
  /** Grows as the distance along the axis does. */
  place: (value: number) => number
  /** Sets of ticks, the densest first. */
  choices: number[][]
}

function linear(range: number[] | undefined, all: readonly number[]): Layout {
  const [least, most] = range ?? [leastOf(all), mostOf(all)]
  const span = most - least || Math.abs(most) || 1
  const steps = [8, 6, 4, 3, 2].map(count => roundUp(span / count))
  const [first, last] = [Math.floor(tidy(least / steps[0])), Math.ceil(tidy(most / steps[0]))]
  const domain = range ?? [first, Math.max(last, first + 1)].map(count => tidy(count * steps[0]))
  const choices = steps.map(step =>
    Array.from({ length: 12 }, (_, at) => tidy((Math.floor(domain[0] / step) + at) * step))
  )
  return { options: { type: 'linear', domain }, place: value => value, choices }
}

/** 0 has no logarithm, so an axis that must show it turns linear below its lowest tick. */
function logarithmic(range: number[] | undefined, means: number[], all: number[], isNines: boolean): Layout {
  const high = range?.[1] ?? roundUp(Math.max(mostOf(all), isNines ? LEAST_NINES : 0) || 1)
  const low = range?.[0] ?? (isNines || leastOf(all) === 0 ? 0 : roundDown(leastOf(all) / 1.001))
  const least = leastOf(means.filter(value => value > 0))
  const smallest = Math.min(high, isNines ? Math.max(MOST_NINES, Math.min(10 * least, LEAST_NINES)) : least)
  const first = decadeOf(low || Math.max(smallest, high / 10 ** MAX_DECADES))
  const decades = Array.from(
    { length: Math.ceil(Math.log10(high) - Math.log10(first)) + 1 },
    (_, power) => first * 10 ** power
  )
  const choices = [
    ...[[1, 2, 5], [1, 3], [1]].map(leads => decades.flatMap(decade => leads.map(lead => lead * decade))),
    ...[2, 3].map(skip => decades.filter((_, power) => power % skip === skip - 1))
  ].map(ticks => [0, ...ticks.map(tidy)])
  if (low > 0) return { options: { type: 'log', domain: [low, high] }, place: Math.log, choices }
  const constant = first / 4
  return {
    options: { type: 'symlog', constant, domain: [0, high] },
    place: value => Math.log1p(value / constant),
    choices
  }
}
