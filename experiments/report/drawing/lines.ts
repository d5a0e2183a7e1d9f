// Series against a number.
import * as Plot from '@observablehq/plot'
import { quantile } from '../../../sim/index.js'
import type { Axis, Lines, Point, Series } from './chart.js'
import {
  BOTTOM_MARGIN,
  bottomAxis,
  DEFAULT_WIDTH,
  GRID,
  INSET,
  markerOf,
  overhangOf,
  strokeOf,
  WHISKER
} from './parts.js'
import { scaleOf, type Scale } from './scales.js'
import { FONT_SIZE, LINE_HEIGHT, plain, widestOf, widthOf } from './text.js'

const ASPECT = 2 / 3
const TOP_MARGIN = 6
/** A distribution whose maximum is this many times its median gets a logarithmic axis. */
const LONG_TAIL = 10

export function linesPlot({ form, x: across, y: up, series, size = [] }: Lines): Plot.PlotOptions {
  const [width = DEFAULT_WIDTH, height = Math.round(ASPECT * width)] = size
  const points = series.flatMap(one => one.points)
  const valuesOf = (...keys: Array<keyof Point>): number[] =>
    keys.flatMap(key => points.flatMap(point => point[key] ?? []))
  const tall = height - TOP_MARGIN - BOTTOM_MARGIN
  const y = scaleOf(up, { means: valuesOf('y'), ends: valuesOf('low', 'high') }, tall - 2 * INSET, false)
  const labelLines = Math.ceil(widthOf(up.label) / (tall + BOTTOM_MARGIN / 2))
  const marginLeft = labelLines * LINE_HEIGHT + widestOf(y.ticks.map(y.format)) + 12
  const xs = valuesOf('x')
  const xValues = { means: xs, ends: valuesOf('left', 'right'), marked: form === 'points' ? xs : [] }
  const xAxis = form === 'distribution' ? { scale: tailScaleOf(xs), ...across } : across
  const x = scaleOf(xAxis, xValues, width - marginLeft - 4 * INSET, true)
  const clip = Boolean(across.range ?? up.range)
  const label = {
    frameAnchor: 'left',
    textAnchor: 'middle',
    lineAnchor: 'top',
    rotate: -90,
    dx: 3 - marginLeft
  } as const
  const frame = { width, height, marginLeft, marginRight: Math.max(2, overhangOf(x) - INSET + 2) }
  return {
    ...frame,
    marginTop: TOP_MARGIN,
    marginBottom: BOTTOM_MARGIN,
    inset: INSET,
    x: x.options,
    y: y.options,
    marks: [
      Plot.gridY(y.ticks, GRID),
      bottomAxis(x, across, frame),
      Plot.axisY(y.ticks, { text: y.format, tickSize: 4, label: null }),
      Plot.frame({ anchor: 'left' }),
      Plot.text([plain(up.label)], {
        ...label,
        lineHeight: 1.2,
        lineWidth: labelLines > 1 ? (0.85 * tall) / FONT_SIZE : undefined
      }),
      // The first series is drawn last, so that nothing covers it.
      series.toReversed().map(one => marksOf(one, form, x, y, clip))
    ]
  }
}

function tailScaleOf(values: readonly number[]): Axis['scale'] {
  const positive = values.filter(value => value > 0)
  const median = quantile(positive, 0.5)
  return positive.some(value => value > LONG_TAIL * median) ? 'log' : 'linear'
}

function marksOf(
  { look, points }: Series,
  form: Lines['form'],
  xScale: Scale,
  yScale: Scale,
  clip: boolean
): Plot.Markish[] {
  const channel = (scale: Scale, key: keyof Point) => (point: Point) => scale.at(point[key]!)
  const [x, left, right] = (['x', 'left', 'right'] as const).map(key => channel(xScale, key))
  const [y, low, high] = (['y', 'low', 'high'] as const).map(key => channel(yScale, key))
  const [tall, wide] = [
    points.filter(point => point.low !== point.high),
    points.filter(point => point.left !== point.right)
  ]
  const line = Plot.line(points, {
    x,
    y,
    clip,
    curve: form === 'distribution' ? 'step-after' : 'linear',
    ...strokeOf(look)
  })
  if (form !== 'points')
    return [
      tall.length > 0 ? Plot.areaY(points, { x, y1: low, y2: high, clip, fill: look.colour, fillOpacity: 0.15 }) : null,
      line
    ]
  const whisker = { ...WHISKER, stroke: look.colour, clip }
  return [
    Plot.ruleX(tall, { x, y1: low, y2: high, ...whisker }),
    Plot.ruleY(wide, { y, x1: left, x2: right, ...whisker }),
    line,
    Plot.dot(points, { x, y, clip, ...markerOf(look) })
  ]
}
