// Where each key lies on the ring that shards divide among them.
import { sha256 } from '@noble/hashes/sha2.js'
import { utf8ToBytes } from '@noble/hashes/utils.js'
import { BoundedMap } from '../model/bounded-map.js'

/** A key's home gives the upper 31 bits of its position. A region's objects spread over the lower 16. */
export const HOME_SPAN = 2 ** 16
export const RING = 2 ** 31 * HOME_SPAN
const MAX_CACHED = 16_384

export interface Range {
  readonly low: number
  /** The first position beyond it. */
  readonly high: number
}

const homes = new BoundedMap<string, number>(MAX_CACHED)

export function startOf(home: string): number {
  return homes.ensure(home, () => (new DataView(sha256(utf8ToBytes(home)).buffer).getUint32(0) >>> 1) * HOME_SPAN)
}

/** The second part of every key is its home: a person, a region, a plot, or the first part of a name. */
export function positionOf(key: string): number {
  const [kind, home = '', root = ''] = key.split('/', 3)
  return startOf(home) + (kind === 'o' ? Number.parseInt(root.slice(0, 4), 16) || 0 : 0)
}

export function covers({ low, high }: Range, position: number): boolean {
  return low <= position && position < high
}

export function overlaps(a: Range, b: Range): boolean {
  return a.low < b.high && b.low < a.high
}

export const WHOLE_RING: Range = { low: 0, high: RING }

/** Of the ring, from 0 to 1. */
export function shareCoveredBy(ranges: readonly Range[]): number {
  let [covered, reached] = [0, 0]
  for (const { low, high } of ranges.toSorted((a, b) => a.low - b.low)) {
    covered += Math.max(0, high - Math.max(low, reached))
    reached = Math.max(reached, high)
  }
  return covered / RING
}

/** All positions of the home that this one is in. */
export function homeRange(position: number): Range {
  const low = position - (position % HOME_SPAN)
  return { low, high: low + HOME_SPAN }
}

export function pointRange(position: number): Range {
  return { low: position, high: position + 1 }
}
