import fc from 'fast-check'
import { Mesh, Raycaster, Vector3 } from 'three'
import { expect, test, vi } from 'vitest'
import type { GroundSquare, Peer } from '../../src/browser.js'
import { Relief } from './relief.js'

const RADIUS = 48

/** Flat within each half of a square, between the heights of its corners. */
const faceted = (side: number, cornerAt: (column: number, row: number) => number) => (x: number, z: number) => {
  const [column, row] = [Math.floor(x / side), Math.floor(z / side)]
  const [u, v, at] = [x / side - column, z / side - row, (i: number, j: number) => cornerAt(column + i, row + j)]
  const [corner, across, down] = u + v <= 1 ? [at(0, 0), u, v] : [at(1, 1), 1 - v, 1 - u]
  return corner + across * (at(1, 0) - corner) + down * (at(0, 1) - corner)
}
const HILLS = faceted(4, (column, row) => 3 * Math.sin(column) * Math.cos(row / 2))

/** Ground as the library gives it, with changes that are set point by point. */
function fakeLand(form: 'level' | 'hills', radius = RADIUS) {
  const [bare, changes] = [form === 'hills' ? HILLS : () => 0, new Map<string, number>()]
  const squares = new Map<string, GroundSquare>()
  let tell: (square: GroundSquare) => void
  const rise = faceted(1, (x, z) => changes.get(`${x},${z}`) ?? 0)
  const groundAt = vi.fn((x: number, z: number) => bare(x, z) + rise(x, z))
  const on = ((_: string, listener: typeof tell) => ((tell = listener), () => {})) as Peer['on']
  const mesh = new Mesh()
  const surface = { groundAt, paintAt: () => null, on, changedGround: () => [...squares.values()] }
  const relief = new Relief(mesh, surface, { radius, form })
  return {
    mesh,
    groundAt,
    show(x: number, z: number) {
      for (let frame = 0; frame < 3; frame++) relief.centreOn(x, z)
      mesh.updateMatrixWorld()
    },
    raise(x: number, z: number, by: number) {
      const square = { x: 16 * Math.floor(x / 16) - 1, z: 16 * Math.floor(z / 16) - 1, size: 17 }
      changes.set(`${x},${z}`, by)
      squares.set(`${square.x},${square.z}`, square)
      tell(square)
    },
    pageOut() {
      const gone = [...squares.values()]
      for (const held of [changes, squares]) held.clear()
      for (const square of gone) tell(square)
    }
  }
}

function hitsAt(mesh: Mesh, x: number, z: number) {
  const hits = new Raycaster(new Vector3(x, 200, z), new Vector3(0, -1, 0)).intersectObject(mesh)
  return hits.map(({ point, object }) => [point.y, object === mesh])
}

/** The edges near a place that only one triangle has. */
function openEdges(mesh: Mesh, x: number, z: number): string[] {
  const open = new Set<string>()
  for (const { geometry, matrixWorld } of [mesh, ...mesh.children] as Mesh[]) {
    const [index, corners] = [geometry.index!, geometry.getAttribute('position')]
    const cornerAt = (at: number) =>
      new Vector3().fromBufferAttribute(corners, index.getX(at)).applyMatrix4(matrixWorld)
    for (let at = 0; at < Math.min(index.count, geometry.drawRange.count); at++) {
      const ends = [cornerAt(at), cornerAt(at % 3 === 2 ? at - 2 : at + 1)]
      if (ends.some(end => Math.hypot(end.x - x, end.z - z) > RADIUS - 16)) continue
      const [from, to] = ends.map(end => end.toArray().join())
      if (!open.delete(`${to} ${from}`)) open.add(`${from} ${to}`)
    }
  }
  return [...open]
}

test.each(['level', 'hills'] as const)('%s land is drawn once, as high as it is, and with no crack', form => {
  const offset = fc.integer({ min: -20, max: 20 })
  const points = fc.array(fc.tuple(offset, offset, fc.integer({ min: -9, max: 9 })), { minLength: 1, maxLength: 12 })
  fc.assert(
    fc.property(fc.constantFrom(0, 144, -900_000), points, (middle, raised) => {
      const land = fakeLand(form)
      const check = (x: number, z: number) => {
        land.show(x, z)
        for (const [dx, dz] of raised) {
          const [atX, atZ] = [middle + dx + 0.31, middle + dz - 0.17]
          expect(hitsAt(land.mesh, atX, atZ)).toEqual([[expect.closeTo(land.groundAt(atX, atZ), 3), true]])
        }
        expect(openEdges(land.mesh, x, z)).toEqual([])
      }
      land.show(middle, middle)
      for (const [dx, dz, by] of raised) land.raise(middle + dx, middle + dz, by)
      check(middle, middle)
      check(middle + 5, middle - 3)
      land.pageOut()
      check(middle, middle)
      expect(land.mesh.children).toEqual([])
    }),
    { seed: 1, numRuns: 12 }
  )
})

test('a frame in which nothing has changed reads no ground, and far tiles are let go', () => {
  const land = fakeLand('level', 1000)
  land.raise(8, 8, 3)
  land.show(0, 0)
  expect([land.mesh.children.length > 0, hitsAt(land.mesh, 700, -650)]).toEqual([true, [[0, true]]])
  land.groundAt.mockClear()
  land.show(1, 1)
  land.show(400, 0)
  expect([land.groundAt.mock.calls.length, land.mesh.children.length]).toEqual([0, 0])
  land.show(0, 0)
  expect(hitsAt(land.mesh, 8.1, 8.1)).toEqual([[expect.closeTo(2.4), true]])
})
