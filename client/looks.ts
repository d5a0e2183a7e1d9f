// How an avatar looks follows from its id alone, so that everyone sees it alike.
import type { Sender } from '../src/browser.js'

export interface Looks {
  /** From 0 to 1, round the colour wheel. */
  hue: number
  boardHue: number
  /** Any whole number; it picks among the hats. */
  hat: number
}

/** Spreads a 32-bit number over all 32 bits. */
export function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x45d9f3b)
  value = Math.imul(value ^ (value >>> 16), 0x45d9f3b)
  return (value ^ (value >>> 16)) >>> 0
}

export function looksOf(id: string): Looks {
  let hash = 0
  for (let i = 0; i < id.length; i++) hash = scramble(hash + id.charCodeAt(i))
  return { hue: (hash & 0xff) / 256, boardHue: ((hash >>> 8) & 0xff) / 256, hat: hash >>> 16 }
}

/** The avatar's colour, light enough to read on a dark panel. */
export function inkOf(id: string, opacity = 1): string {
  return `hsl(${Math.round(looksOf(id).hue * 360)} 90% 76% / ${opacity})`
}

export function nameOf({ id, name }: Sender): string {
  return name.trim() || `Someone ${id.slice(-4)}`
}
