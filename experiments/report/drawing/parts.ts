// What the forms of plot have in common.
import * as Plot from '@observablehq/plot'
import type { Axis, Look } from './chart.js'
import type { Scale } from './scales.js'
import { fitted, FONT_SIZE, widthOf } from './text.js'

export const DEFAULT_WIDTH = 420
export const BOTTOM_MARGIN = 42
export const INSET = 7
export const GRID = { stroke: '#e2e2e2', strokeOpacity: 1 }
export const WHISKER = { strokeWidth: 1, marker: 'tick' } as const

type Frame = Record<'width' | 'marginLeft' | 'marginRight', number>

export function strokeOf({ colour, dash }: Look): Plot.MarkOptions {
  return { stroke: colour, strokeDasharray: dash, strokeWidth: 1.7, strokeLinecap: 'butt' }
}

export function markerOf({ colour, symbol }: Look): Plot.DotOptions {
  return { fill: colour, symbol, r: 4 }
}

/** Half of the last tick's text stands out. */
export function overhangOf({ ticks, format }: Scale): number {
  return Math.max(widthOf(format(ticks[0])), widthOf(format(ticks.at(-1)!))) / 2
}

export function bottomAxis(
  { ticks, format }: Scale,
  axis: Axis,
  { width, marginLeft, marginRight }: Frame
): Plot.Markish[] {
  const label = fitted(axis.label, width)
  // A long label moves left, where the margin has room.
  const dx = Math.min(0, (width - marginLeft + marginRight - widthOf(label)) / 2)
  const below = { frameAnchor: 'bottom', lineAnchor: 'top', dy: BOTTOM_MARGIN - FONT_SIZE - 4 } as const
  return [
    Plot.gridX(ticks, GRID),
    Plot.axisX(ticks, { text: format, tickSize: 4, label: null }),
    Plot.frame({ anchor: 'bottom' }),
    Plot.text([label], { ...below, dx })
  ]
}
