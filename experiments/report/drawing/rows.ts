// Means against names: a row for each, with its figure at the right.
import * as Plot from '@observablehq/plot'
import { groupBy } from '../../../src/model/lists.js'
import type { Rows } from './chart.js'
import { BOTTOM_MARGIN, bottomAxis, DEFAULT_WIDTH, GRID, INSET, markerOf, overhangOf, WHISKER } from './parts.js'
import { scaleOf } from './scales.js'
import { figure, fitted, LINE_HEIGHT, percent, widestOf } from './text.js'

/** Between rows, in marks. */
const ROW_GAP = 0.45
const MOST_NAME_SHARE = 0.5
/** Names longer than so many pixels make the plot wider. */
const SHORT_NAME = 90

export function rowsPlot({ value, rows, series, size = [] }: Rows): Plot.PlotOptions {
  const all = series.flatMap(({ look, points }) => points.map(point => ({ ...point, look })))
  const byRow = groupBy(all, ({ x }) => x)
  let depth = 0
  const names: Array<{ place: number; name: string }> = []
  const marks = rows.flatMap(({ name, colour }, row) => {
    const [some, top] = [byRow.get(row) ?? [], depth]
    depth += Math.max(1, some.length) + ROW_GAP
    names.push({ name, place: (top + depth) / 2 })
    return some.map((point, at) => ({
      ...point,
      look: { ...point.look, ...(colour && { colour }) },
      place: top + (1 + ROW_GAP) / 2 + at
    }))
  })
  const roomy = Math.ceil(Math.min(widestOf(rows.map(({ name }) => name)) - SHORT_NAME, DEFAULT_WIDTH))
  const [width = DEFAULT_WIDTH + Math.max(0, roomy), height = Math.ceil(depth * LINE_HEIGHT + BOTTOM_MARGIN)] = size
  const nameOf = ({ name }: { name: string }): string => fitted(name, MOST_NAME_SHARE * width)
  const figureOf = ({ y }: { y: number }): string => (value.isShare ? percent(y) : figure(y, 3))
  const [marginLeft, figures] = [widestOf(names.map(nameOf)) + 10, widestOf(marks.map(figureOf)) + 12]
  const ends = all.flatMap(({ low, high }) => (low === undefined ? [] : [low, high!]))
  const x = scaleOf(value, { means: all.map(({ y }) => y), ends }, width - marginLeft - figures - 2 * INSET, true)
  const [marginRight, clip] = [Math.max(figures, overhangOf(x)), value.range !== undefined]
  const frame = { width, height, marginLeft: Math.max(marginLeft, overhangOf(x)), marginRight }
  return {
    ...frame,
    marginTop: 0,
    marginBottom: BOTTOM_MARGIN,
    x: { ...x.options, inset: INSET },
    y: { domain: [depth, 0], axis: null },
    marks: [
      Plot.ruleY(marks, { y: 'place', ...GRID, strokeDasharray: '1 3' }),
      bottomAxis(x, value, frame),
      Plot.text(names, { y: 'place', text: nameOf, frameAnchor: 'left', textAnchor: 'end', dx: -6 }),
      Plot.text(marks, { y: 'place', text: figureOf, frameAnchor: 'right', dx: marginRight - 2 }),
      marks.map(({ place, y, low, high, look }) => [
        low === high
          ? null
          : Plot.ruleY([place], { x1: x.at(low!), x2: x.at(high!), ...WHISKER, stroke: look.colour, clip }),
        Plot.dot([[x.at(y), place]], { ...markerOf(look), clip })
      ])
    ]
  }
}
