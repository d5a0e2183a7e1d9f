import { expect, test } from 'vitest'
import { seededRandom } from '../random.js'
import { voronoiCells } from './diagram.js'

const area = (polygon: Array<[number, number]>): number =>
  Math.abs(
    polygon.reduce((sum, [x, z], i) => {
      const [[x0, z0], [nextX, nextZ]] = [polygon[0], polygon[(i + 1) % polygon.length]]
      return sum + (x - x0) * (nextZ - z0) - (nextX - x0) * (z - z0)
    }, 0)
  ) / 2

test.each([1, 2, 3, 40])('the cells of %i sites tile the square, 1,000 km out and a centimetre apart', count => {
  const random = seededRandom(count)
  const sites = Array.from({ length: count }, (): [number, number] => [1e6 + random() / 20, random() / 20 - 1e6])
  const areas = voronoiCells(sites, [1e6, -1e6], 10).map(area)
  expect(Math.min(...areas)).toBeGreaterThan(0)
  expect(areas.reduce((a, b) => a + b)).toBeCloseTo(400, 3)
})

test('a cell ends half way to the next site', () => {
  const cells = voronoiCells(
    [
      [-4, 0],
      [0, 0],
      [2, 0]
    ],
    [0, 0],
    10
  )
  expect(cells.map(area).map(Math.round)).toEqual([160, 60, 180])
})
