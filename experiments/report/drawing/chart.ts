// What one plot shows, apart from how it is drawn.
import type { SymbolName } from '@observablehq/plot'
import type { AxisSettings } from '../../scenario/presentation.js'

/** Without a scale or a range, they follow from the values. */
export interface Axis extends AxisSettings {
  label: string
  /** Shown as a percentage. */
  isShare?: boolean
  /** A linear axis holds this too. */
  base?: number
}

export interface Look {
  colour: string
  dash: string
  symbol: SymbolName
}

/** `low` to `high` is the interval of y, and `left` to `right` that of x. */
export interface Point extends Partial<Record<'low' | 'high' | 'left' | 'right', number>> {
  x: number
  y: number
}

/** One with no name is not in the legend. */
export interface Series {
  name: string
  look: Look
  points: readonly Point[]
}

interface Framed {
  title?: string
  /** The width, and perhaps the height, in pixels. */
  size?: readonly number[]
}

/** `points` have markers and whiskers, and `curves` have bands. */
export interface Lines extends Framed {
  form: 'points' | 'curves' | 'distribution'
  x: Axis
  y: Axis
  series: readonly Series[]
}

/** It lies on its side, so that names have room. Each x is a place in `rows`. */
export interface Rows extends Framed {
  form: 'rows'
  value: Axis
  /** A row's colour goes before its series'. */
  rows: ReadonlyArray<{ name: string; colour?: string }>
  series: readonly Series[]
}

/** Small bar charts on one scale. */
export interface Panels extends Framed {
  form: 'panels'
  value: Axis
  panels: ReadonlyArray<{ name: string; look: Look; bars: ReadonlyArray<{ name: string; value: number }> }>
}

export type Chart = Lines | Rows | Panels
