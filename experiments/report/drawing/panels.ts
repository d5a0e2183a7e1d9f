// Small bar charts on one scale. Each bar has its figure, and each panel its total, so there is no axis.
import * as Plot from '@observablehq/plot'
import { sum } from '../../../sim/index.js'
import type { Panels } from './chart.js'
import { DEFAULT_WIDTH } from './parts.js'
import { scaleOf } from './scales.js'
import { figure, fitted, LINE_HEIGHT, plain, widestOf } from './text.js'

const PANEL_WIDTH = (2 * DEFAULT_WIDTH) / 3
const GAP = 14

export function panelsPlot({ value, panels, size = [] }: Panels): Plot.PlotOptions {
  const [width = Math.max(DEFAULT_WIDTH, PANEL_WIDTH * Math.min(panels.length, panels.length === 4 ? 2 : 3))] = size
  const columns = Math.max(1, Math.min(panels.length, Math.floor(width / (0.85 * PANEL_WIDTH))))
  const tiers = Array.from({ length: Math.ceil(panels.length / columns) }, (_, tier) => {
    const some = panels.slice(tier * columns, (tier + 1) * columns)
    return Math.max(...some.map(({ bars }) => bars.length)) + 1.8
  })
  const depth = sum(tiers)
  const height = size.at(1) ?? Math.ceil((depth + 1) * LINE_HEIGHT)
  const [across, down] = [width / columns, (height - LINE_HEIGHT) / depth]
  const all = panels.flatMap(({ bars }) => bars)
  const nameOf = ({ name }: { name: string }): string => fitted(name, 0.4 * across)
  const figureOf = (bar: { value: number }): string => figure(bar.value, bar.value < 10 ? 2 : 3)
  const indent = widestOf(all.map(nameOf)) + 8
  const room = across - indent - widestOf(all.map(figureOf)) - GAP
  const values = all.map(bar => bar.value)
  const range = value.range ?? (value.scale === 'linear' ? [0, Math.max(...values)] : undefined)
  const { options } = scaleOf({ ...value, range }, { means: [0, ...values] }, room, true)
  const length = Plot.scale({ x: { ...options, range: [0, room], clamp: true } })
  const marks = panels.map(({ name, look, bars }, at) => {
    const [left, top] = [across * (at % columns), down * sum(tiers.slice(0, Math.floor(at / columns)))]
    const y = (_: unknown, row: number): number => top + (row + 1.7) * down
    const end = (bar: { value: number }): number => left + indent + Number(length.apply(bar.value))
    const total = `${figure(sum(bars.map(bar => bar.value)), 3)} in all`
    const heading = name === '' ? total : `${fitted(name, across - widestOf([total]) - 3 * GAP)}: ${total}`
    return [
      Plot.text([heading], { x: left + 2, y: top + 0.6 * down, textAnchor: 'start', fontWeight: 'bold' }),
      Plot.text(bars, { x: left + indent - 5, y, text: nameOf, textAnchor: 'end' }),
      Plot.ruleY(bars, { x1: left + indent, x2: end, y, stroke: look.colour, strokeWidth: 0.7 * down }),
      Plot.text(bars, { x: end, y, text: figureOf, textAnchor: 'start', dx: 4 })
    ]
  })
  const label = Plot.text([plain(value.label)], { frameAnchor: 'bottom', dy: -5 })
  return {
    width,
    height,
    margin: 0,
    x: { type: 'identity', axis: null },
    y: { type: 'identity', axis: null },
    marks: [marks, label]
  }
}
