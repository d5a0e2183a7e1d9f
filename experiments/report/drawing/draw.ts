// Draws charts with Observable Plot, as an SVG file that needs nothing else.
import * as Plot from '@observablehq/plot'
import { parseHTML } from 'linkedom/worker'
import { sum } from '../../../sim/index.js'
import type { Chart } from './chart.js'
import { headingPlot } from './heading.js'
import { linesPlot } from './lines.js'
import { panelsPlot } from './panels.js'
import { rowsPlot } from './rows.js'
import { FONT_SIZE, plain } from './text.js'

const SVG = 'http://www.w3.org/2000/svg'
const INK = '#222222'
const COLUMNS = 2
const GAP = 28

/** Several become the panels of one figure. */
export function draw(charts: readonly Chart[]): string {
  const { document } = parseHTML('<!doctype html><html><body></body></html>') as { document: Document }
  const element = (name: string, attributes: Record<string, string | number>): Element => {
    const made = document.createElementNS(SVG, name)
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value))
    return made
  }
  /** Without the library's style sheet, which many programs that place an SVG ignore. */
  const groupOf = (options: Plot.PlotOptions, left: number, top: number): Element => {
    const group = element('g', { transform: `translate(${left},${top})` })
    group.append(...[...Plot.plot({ ...options, document }).children].filter(({ localName }) => localName !== 'style'))
    return group
  }
  const panels = charts.map(panelOf)
  const across = Math.max(...panels.map(({ body }) => body.width!)) + GAP
  const depths = Array.from({ length: Math.ceil(panels.length / COLUMNS) }, (_, row) => {
    const some = panels.slice(row * COLUMNS, (row + 1) * COLUMNS)
    return Math.max(...some.map(({ heading, body }) => heading.height! + body.height!)) + GAP
  })
  const groups = panels.flatMap(({ heading, body }, at) => {
    const [left, top] = [across * (at % COLUMNS), sum(depths.slice(0, Math.floor(at / COLUMNS)))]
    return [groupOf(heading, left, top), groupOf(body, left, top + heading.height!)]
  })
  const [width, height] = [across * Math.min(COLUMNS, panels.length) - GAP, sum(depths) - GAP]
  const font = { 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': FONT_SIZE, 'text-anchor': 'middle' }
  const svg = element('svg', {
    xmlns: SVG,
    role: 'img',
    viewBox: `0 0 ${width} ${height}`,
    width,
    height,
    ...font,
    color: INK,
    fill: INK
  })
  const title = element('title', {})
  title.textContent = plain(charts.map(titleOf).join('; '))
  svg.append(title, element('rect', { width, height, fill: '#ffffff' }), ...groups)
  return `${svg.outerHTML}\n`
}

function panelOf(chart: Chart): Record<'heading' | 'body', Plot.PlotOptions> {
  const body = chart.form === 'rows' ? rowsPlot(chart) : chart.form === 'panels' ? panelsPlot(chart) : linesPlot(chart)
  return { heading: headingPlot(chart, body.width!), body }
}

function titleOf(chart: Chart): string {
  return chart.title ?? ('value' in chart ? chart.value.label : `${chart.y.label}, against ${chart.x.label}`)
}
