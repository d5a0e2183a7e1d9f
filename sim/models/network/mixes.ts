// Built-in classes of access link. They are round figures for each technology, and no survey's.
import type { LinkClass } from '../../kernel/settings.js'

const MBIT = 125_000

const HOME: LinkClass[] = [
  { name: 'fibre', share: 0.35, up: 50 * MBIT, down: 200 * MBIT, delay: 2, loss: 0.0005 },
  { name: 'cable', share: 0.35, up: 10 * MBIT, down: 100 * MBIT, delay: 7, loss: 0.001 },
  { name: 'dsl', share: 0.25, up: MBIT, down: 16 * MBIT, delay: 12, loss: 0.002 },
  { name: 'slow-dsl', share: 0.05, up: 0.256 * MBIT, down: 2 * MBIT, delay: 20, loss: 0.005 }
]
const MOBILE: LinkClass[] = [
  { name: '5g', share: 0.25, up: 15 * MBIT, down: 100 * MBIT, delay: 10, loss: 0.002 },
  { name: '4g', share: 0.6, up: 5 * MBIT, down: 20 * MBIT, delay: 22, loss: 0.005 },
  { name: '3g', share: 0.15, up: 0.384 * MBIT, down: 2 * MBIT, delay: 50, loss: 0.015 }
]

const part = (mix: LinkClass[], share: number): LinkClass[] => mix.map(one => ({ ...one, share: share * one.share! }))

/** Each class is also a mix by itself. */
export const MIXES: Readonly<Record<string, readonly LinkClass[]>> = {
  home: HOME,
  mobile: MOBILE,
  mixed: [...part(HOME, 0.7), ...part(MOBILE, 0.3)],
  ...Object.fromEntries([...HOME, ...MOBILE].map(one => [one.name, [{ ...one, share: 1 }]]))
}
