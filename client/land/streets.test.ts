import { expect, test } from 'vitest'
import { restingBoard } from '../avatar/board.js'
import { BLOCK, keptOutOf, PAVEMENT, planCity, ROAD } from './streets.js'

const level = () => 0

test('houses follow from the seed wherever one comes from, and leave the streets free', () => {
  const housesAround = planCity(7, 100, level)
  const far = housesAround(1e6, -1e6)
  expect(far.length).toBeGreaterThan(50)
  housesAround(0, 0)
  expect(housesAround(1e6, -1e6)).toEqual(far)
  expect(planCity(8, 100, level)(1e6, -1e6)).not.toEqual(far)
  for (const { position, size } of far)
    for (const axis of [0, 2]) {
      const offCentre = Math.abs(position[axis] - BLOCK * Math.round(position[axis] / BLOCK))
      expect(offCentre + size[axis] / 2).toBeLessThanOrEqual(BLOCK / 2 - ROAD / 2 - PAVEMENT)
    }
})

test('a board slides along a house', () => {
  const [house] = planCity(7, 100, level)(0, 0)
  const [x, z] = [house.position[0] - house.size[0] / 2, house.position[2]]
  const moved = { ...restingBoard([x, 0, z + 1], 0), velocity: [5, 0, 5] as [number, number, number] }
  expect(keptOutOf([house], restingBoard([x - 1, 0, z], 0), moved)).toMatchObject({
    position: [x - 1, 0, z + 1],
    velocity: [0, 0, 5]
  })
})

test('a house rises with the ground at its middle, and reaches down into a hollow at its corner', () => {
  const [house] = planCity(7, 100, level)(0, 0)
  const [{ position, size }] = planCity(7, 100, x => (x < house.position[0] - 5 ? -3 : 2))(0, 0)
  expect([position[1] - size[1] / 2, position[1] + size[1] / 2]).toEqual([-3, 2 + house.size[1]])
})
