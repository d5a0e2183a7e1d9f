import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seededRandom } from '../random.js'
import { delaunayEdges } from './diagram.js'
import { siteX, siteZ } from './site.js'
import { star } from './star.js'

type Point = [x: number, z: number]

function starOf(sites: Point[], index: number): number[] {
  const out = new Int32Array(sites.length)
  const found = star(...sites[index], Float64Array.from(sites.flat()), sites.length, out)
  return [...out.subarray(0, found)].sort((a, b) => a - b)
}

function expectDelaunay(sites: Point[]): void {
  const edges = sites.flatMap((_, a) => starOf(sites, a).map(b => `${a} ${b}`))
  const expected = delaunayEdges(sites).flatMap(([a, b]) => [`${a} ${b}`, `${b} ${a}`])
  expect(edges.sort()).toEqual(expected.sort())
}

test('stars agree with d3-delaunay, from millimetres to kilometres, near the origin and 1,000 km out', () => {
  const layouts = fc.tuple(fc.nat(), fc.nat(60), fc.constantFrom(0.01, 1, 100, 1e5), fc.constantFrom(0, 1e6))
  fc.assert(
    fc.property(layouts, ([seed, more, spread, offset]) => {
      const random = seededRandom(seed)
      expectDelaunay(Array.from({ length: 1 + more }, () => [offset + spread * random(), spread * random() - offset]))
    }),
    { seed: 1, numRuns: 300 }
  )
})

test.each<[string, (i: number) => Point]>([
  ['one square', () => [0, 0]],
  ['one row', i => [8 * i, 0]],
  ['a lattice', i => [10 * (i % 6), 10 * Math.floor(i / 6)]],
  ['one square, 1,000 km out', () => [1_280_000, -1_280_000]]
])('peers on %s of the grid get sites whose stars agree with d3-delaunay', (_, square) => {
  for (let seed = 0; seed < 30; seed++) {
    const random = seededRandom(seed)
    const incarnations = Array.from(
      { length: 36 },
      () => Math.floor(random() * 2 ** 24) * 2 ** 24 + Math.floor(random() * 2 ** 24)
    )
    expectDelaunay(
      incarnations.map((incarnation, i) => [
        siteX(square(i)[0], incarnation, 0.78125),
        siteZ(square(i)[1], incarnation, 0.78125)
      ])
    )
  }
})

test('sites exactly on a line form a chain', () => {
  const line = [3, 0, 4, 1, 2].map((step): Point => [2 * step, -step])
  expect(line.map((_, i) => starOf(line, i))).toEqual([[2, 4], [3], [0], [1, 4], [0, 3]])
})

test('sites exactly on a circle keep their neighbours along it, and its centre borders them all', () => {
  const quarter: Point[] = [
    [5, 0],
    [4, 3],
    [3, 4]
  ]
  const circle = [0, 1, 2, 3].flatMap(turns =>
    quarter.map(
      ([x, z]): Point =>
        (
          [
            [x, z],
            [-z, x],
            [-x, -z],
            [z, -x]
          ] satisfies Point[]
        )[turns]
    )
  )
  circle.forEach((_, i) => expect(starOf(circle, i)).toEqual(expect.arrayContaining([(i + 1) % 12, (i + 11) % 12])))
  expect(starOf([...circle, [0, 0]], 12)).toHaveLength(12)
})

test('a site on the very same point, or with no place, is passed over', () => {
  expect(
    starOf(
      [
        [1, 1],
        [1, 1],
        [NaN, NaN],
        [2, 1]
      ],
      0
    )
  ).toEqual([3])
})
