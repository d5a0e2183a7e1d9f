// What one writer has done to one patch, as grids of whole numbers. Layers merge in any order: rises add up, and of
// levels and paints the one with the highest rank stands.
import { ensure } from '../../model/lists.js'
import { clamped } from '../../model/maths.js'
import type { Json } from '../../model/objects.js'
import { MAX_LAYER_RISE } from './limits.js'

export const CENTIMETRES = 100

/** Row by row, a number for each point of a patch. */
export type Grid = readonly number[]

export interface Grids {
  /** Centimetres. */
  readonly rise: Grid
  /** Centimetres on top of all rises. It is no sum, or two who flatten one hill at once would leave a pit. */
  readonly level: Grid
  readonly levelRank: Grid
  /** One more than the colour's 24 bits, and 0 for none. */
  readonly paint: Grid
  readonly paintRank: Grid
}

export type GridName = keyof Grids
export const REGISTERS = [
  ['level', 'levelRank'],
  ['paint', 'paintRank']
] as const
/** Those that change together. Each group fits one edit, whatever it holds. */
export const GROUPS: ReadonlyArray<readonly GridName[]> = [['rise'], ...REGISTERS]
/** Of any number in a grid but a rank, either way. */
export const MAX_VALUE = 2 ** 24
/** Far above any that will count. */
const MAX_RANK = 2 ** 40

const blanks = new Map<number, Grids>()

export function blank(side: number): Grids {
  return ensure(blanks, side, () => zeros(side))
}

function zeros(side: number): Record<GridName, number[]> {
  const grid = Array.from({ length: side * side }, () => 0)
  return { rise: grid, level: [...grid], levelRank: [...grid], paint: [...grid], paintRank: [...grid] }
}

/** A layer with the points at which it does not count. */
export interface Masked {
  readonly grids: Partial<Grids>
  readonly isBarred?: readonly boolean[]
}

/** Ranks above `topRank` do not count. */
export function merged(layers: readonly Masked[], side: number, topRank: number): Grids {
  if (layers.length === 0) return blank(side)
  const sum = zeros(side)
  for (const { grids, isBarred } of layers) {
    grids.rise?.forEach((rise, at) => {
      if (!isBarred?.[at]) sum.rise[at] += clamped(rise, MAX_LAYER_RISE * CENTIMETRES)
    })
    for (const [name, rankName] of REGISTERS) {
      grids[rankName]?.forEach((rank, at) => {
        const value = grids[name]?.[at] ?? 0
        if (rank <= 0 || rank > topRank || isBarred?.[at]) return
        if ((rank - sum[rankName][at] || value - sum[name][at]) <= 0) return
        sum[rankName][at] = rank
        sum[name][at] = value
      })
    }
  }
  return sum
}

/** The lowest that does not count yet, or infinity. */
export function nextRankIn(layers: readonly Masked[], topRank: number): number {
  let next = Infinity
  for (const { grids } of layers)
    for (const [, rankName] of REGISTERS)
      for (const rank of grids[rankName] ?? []) if (rank > topRank && rank < next) next = rank
  return next
}

/** Each number less what its neighbours predict. Slopes and even areas become runs of small ones, which deflate well. */
export function encoded(grid: Grid, side: number): number[] {
  return grid.map((value, at) => value - predicted(grid, at, side))
}

/** The grids among a layer's properties. One that is malformed or out of range counts as missing. */
export function gridsIn(props: Readonly<Record<string, Json>>, side: number): Partial<Grids> {
  const maxOf = (name: GridName): number => (REGISTERS.some(([, rank]) => rank === name) ? MAX_RANK : MAX_VALUE)
  const entries = GROUPS.flat().map(name => [name, decoded(props[name], side, maxOf(name))] as const)
  return Object.fromEntries(entries.filter(([, grid]) => grid))
}

function decoded(residuals: Json | undefined, side: number, max: number): Grid | undefined {
  if (!Array.isArray(residuals) || residuals.length !== side * side) return undefined
  const grid: number[] = []
  for (const residual of residuals) {
    if (typeof residual !== 'number' || !Number.isInteger(residual)) return undefined
    const value = residual + predicted(grid, grid.length, side)
    if (Math.abs(value) > max) return undefined
    grid.push(value)
  }
  return grid
}

/** The plane through the points to the left, above, and above left. */
function predicted(grid: Grid, at: number, side: number): number {
  const [hasLeft, hasAbove] = [at % side > 0, at >= side]
  return (
    (hasLeft ? grid[at - 1] : 0) + (hasAbove ? grid[at - side] : 0) - (hasLeft && hasAbove ? grid[at - side - 1] : 0)
  )
}
