// The title and the legend, above a plot. The library's own are HTML, and a file for a paper must be one SVG.
import * as Plot from '@observablehq/plot'
import { sum } from '../../../sim/index.js'
import type { Chart } from './chart.js'
import { markerOf, strokeOf } from './parts.js'
import { fitted, LINE_HEIGHT, widthOf } from './text.js'

const GAP = 14

export function headingPlot(chart: Chart, width: number): Plot.PlotOptions {
  const series = chart.form === 'panels' ? [] : chart.series.filter(({ name }) => name !== '')
  const hasMarkers = chart.form === 'points' || chart.form === 'rows'
  const hasLines = chart.form !== 'rows' && series.some(({ points }) => points.length > 1)
  const sample = hasLines ? 30 : 10
  const names = series.map(({ name }) => fitted(name, width - sample - 2 * GAP))
  const widths = columnsFor(
    names.map(name => sample + 5 + widthOf(name) + GAP),
    width
  )
  const titleLines = chart.title === undefined ? 0 : 1.3
  const entries = series.map(({ look }, at) => {
    const left = (width + GAP - sum(widths)) / 2 + sum(widths.slice(0, at % widths.length))
    const y = (titleLines + Math.floor(at / widths.length) + 0.6) * LINE_HEIGHT
    return [
      hasLines ? Plot.ruleY([y], { x1: left, x2: left + sample, ...strokeOf(look) }) : null,
      hasMarkers ? Plot.dot([[left + sample / 2, y]], markerOf(look)) : null,
      Plot.text([names[at]], { x: left + sample + 5, y, textAnchor: 'start' })
    ]
  })
  const title =
    chart.title && Plot.text([fitted(chart.title, 0.9 * width)], { frameAnchor: 'top', dy: 4, fontWeight: 'bold' })
  const lines = titleLines + Math.ceil(series.length / widths.length)
  const pixels = { type: 'identity', axis: null } as const
  return {
    width,
    height: lines && Math.ceil(lines * LINE_HEIGHT + 4),
    margin: 0,
    x: pixels,
    y: pixels,
    marks: [title || null, entries]
  }
}

/** The widths of the columns that make the fewest, and most even, rows. */
function columnsFor(entries: readonly number[], width: number): number[] {
  for (let rows = 1; rows < entries.length; rows++) {
    const count = Math.ceil(entries.length / rows)
    if (count * GAP > width) continue
    const columns = Array.from({ length: count }, (_, column) =>
      Math.max(...entries.filter((__, at) => at % count === column))
    )
    if (sum(columns) <= width) return columns
  }
  return [Math.max(0, ...entries)]
}
