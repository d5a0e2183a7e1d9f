// The plan of the land `city`: square blocks between streets, and the houses that a seed puts on them.
import type { Vector3 } from '../../src/browser.js'
import type { Board } from '../avatar/board.js'
import { scramble } from '../../kit/three/hash.js'
import type { Volume } from '../../kit/three/survey.js'

/** From one street's middle to the next. The origin is the middle of a block. */
export const BLOCK = 56
export const ROAD = 9
export const PAVEMENT = 3.5
const LOT = (BLOCK - ROAD - 2 * PAVEMENT) / 2
const RIDER_RADIUS = 0.5
/** Where along each side the ground under a house is measured. */
const FOOTINGS = [-0.5, -0.25, 0, 0.25, 0.5]

export interface House extends Volume {
  /** Any whole number; it picks among the colours. */
  paint: number
}

/** Open blocks have no houses: the middle five are left to the scene, and a fifth of the rest to visitors. */
export function isOpenBlock(seed: number, column: number, row: number): boolean {
  return Math.abs(column) + Math.abs(row) <= 1 || scramble(scramble(seed + column) + row) % 5 === 0
}

type HeightAt = (x: number, z: number) => number

/** It stands on the ground at its middle, and has cellars down to the lowest that its walls meet. */
function founded(x: number, z: number, [width, height, depth]: Vector3, heightAt: HeightAt): Omit<House, 'paint'> {
  const floor = heightAt(x, z)
  const bottom = Math.min(...FOOTINGS.flatMap(i => FOOTINGS.map(j => heightAt(x + i * width, z + j * depth))))
  const size: Vector3 = [width, floor + height - bottom, depth]
  const position: Vector3 = [x, bottom + size[1] / 2, z]
  return { shape: 'box', position, rotation: [0, 0, 0, 1], size, radius: Math.hypot(...size) / 2 }
}

function housesOn(seed: number, column: number, row: number, heightAt: HeightAt): House[] {
  if (isOpenBlock(seed, column, row)) return []
  return [0, 1, 2, 3].map(lot => {
    const chance = scramble(scramble(scramble(seed + lot + 1) + column) + row)
    const storeys = 2 + (chance % 4) + (chance % 7 === 0 ? 5 : 0)
    const size: Vector3 = [LOT - 2 * ((chance >>> 8) % 3), 3.5 * storeys + 1, LOT - 2 * ((chance >>> 12) % 3)]
    // Each stands in its corner of the block, and what it lacks of its lot is an alley.
    const across = (lot & 1 ? 1 : -1) * (LOT - size[0] / 2)
    const down = (lot & 2 ? 1 : -1) * (LOT - size[2] / 2)
    return { ...founded(column * BLOCK + across, row * BLOCK + down, size, heightAt), paint: chance >>> 16 }
  })
}

/** Returns a function that lists the houses within `range` of a place, and some more. */
export function planCity(seed: number, range: number, heightAt: HeightAt): (x: number, z: number) => House[] {
  const reach = Math.ceil(range / BLOCK)
  let planned = { column: NaN, row: NaN, houses: [] as House[] }
  return (x, z) => {
    const [column, row] = [Math.round(x / BLOCK), Math.round(z / BLOCK)]
    if (column === planned.column && row === planned.row) return planned.houses
    planned = { column, row, houses: [] }
    for (let i = -reach; i <= reach; i++)
      for (let j = -reach; j <= reach; j++) planned.houses.push(...housesOn(seed, column + i, row + j, heightAt))
    return planned.houses
  }
}

/** A board slides along a house. One that was put inside may ride out. */
export function keptOutOf(houses: readonly House[], before: Board, after: Board): Board {
  const depthIn = ({ position, size }: House, board: Board, axis: number): number =>
    size[axis] / 2 + RIDER_RADIUS - Math.abs(board.position[axis] - position[axis])
  const house = houses.find(one => [0, 1, 2].every(axis => depthIn(one, after, axis) > 0))
  const axis = house && [0, 2].find(side => depthIn(house, before, side) <= 0)
  if (axis === undefined) return after
  return {
    ...after,
    position: after.position.with(axis, before.position[axis]) as Vector3,
    velocity: after.velocity.with(axis, 0) as Vector3
  }
}
