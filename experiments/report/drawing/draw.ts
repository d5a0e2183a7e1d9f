// Draws a chart with Observable Plot, as an SVG file that needs nothing else.
import * as Plot from '@observablehq/plot'
import { parseHTML } from 'linkedom/worker'
import type { Chart } from './chart.js'
import { headingPlot } from './heading.js'
import { linesPlot } from './lines.js'
import { panelsPlot } from './panels.js'
import { rowsPlot } from './rows.js'
import { FONT_SIZE, plain } from './text.js'

const SVG = 'http://www.w3.org/2000/svg'
const INK = '#222222'

export function draw(chart: Chart): string {
  const { document } = parseHTML('<!doctype html><html><body></body></html>') as { document: Document }
  const element = (name: string, attributes: Record<string, string | number>): Element => {
    const made = document.createElementNS(SVG, name)
    for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value))
    return made
  }
  /** Without the library's style sheet, which many programs that place an SVG ignore. */
  const groupOf = (options: Plot.PlotOptions, top: number): Element => {
    const group = element('g', { transform: `translate(0,${top})` })
    group.append(...[...Plot.plot({ ...options, document }).children].filter(({ localName }) => localName !== 'style'))
    return group
  }
  const body = chart.form === 'rows' ? rowsPlot(chart) : chart.form === 'panels' ? panelsPlot(chart) : linesPlot(chart)
  const heading = headingPlot(chart, body.width!)
  const [width, height] = [body.width!, heading.height! + body.height!]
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
  title.textContent = plain(
    chart.title ?? ('value' in chart ? chart.value.label : `${chart.y.label}, against ${chart.x.label}`)
  )
  svg.append(
    title,
    element('rect', { width, height, fill: '#ffffff' }),
    groupOf(heading, 0),
    groupOf(body, heading.height!)
  )
  return `${svg.outerHTML}\n`
}
