// Colours that the colour-blind can tell apart, with dashes and markers for print.
import type { Look } from './chart.js'

/** Okabe and Ito's without their yellow, and then three of Tol's. */
const COLOURS = [
  '#0072b2',
  '#d55e00',
  '#009e73',
  '#cc79a7',
  '#e69f00',
  '#000000',
  '#56b4e9',
  '#882255',
  '#999933',
  '#332288'
]
const GREY = '#555555'
const DASHES = ['none', '7 3', '1.5 3', '8 3 1.5 3', '3.5 3.5', '13 3', '8 3 1.5 3 1.5 3']
const SYMBOLS: Array<Look['symbol']> = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star', 'wye']

export function lookOf(rank: number, variant: number, isGrey: boolean): Look {
  const pattern = (rank + variant) % DASHES.length
  return { colour: isGrey ? GREY : COLOURS[rank % COLOURS.length], dash: DASHES[pattern], symbol: SYMBOLS[pattern] }
}
