import fc from 'fast-check'
import { Vector3 } from 'three'
import { expect, test } from 'vitest'
import { layoutIn, SIDES } from './layout.js'
import { linkTo, ticketIn } from './link.js'
import { OffAxisCamera, projectionThrough } from './off-axis-camera.js'
import { placesOf } from './plan.js'
import { isScreen } from './wall.js'

const seenOn = (query: string, point: Vector3) =>
  point.clone().applyMatrix4(projectionThrough(layoutIn(query).cornersFor(2)))
const near = (...numbers: number[]) => numbers.map(one => expect.closeTo(one, 6))
const coordinate = fc.integer({ min: -1000, max: 1000 }).map(part => part / 100)

test('tiles have their size, and bezels lie between them', () => {
  const corners = (tile: string) =>
    layoutIn(`wall=2x2&tile=${tile}&width=1&bezel=0.2,0.1&distance=3`)
      .cornersFor(2)
      .flatMap(corner => corner.toArray())
  expect(corners('1,1')).toEqual(near(-1.1, 0.05, -3, -0.1, 0.05, -3, -1.1, 0.55, -3))
  expect(corners('2,2')).toEqual(near(0.1, -0.55, -3, 1.1, -0.55, -3, 0.1, -0.05, -3))
})

test("a screen's corners are the corners of its picture, however it is turned and wherever the eye is", () => {
  const [flat, eye] = [
    [new Vector3(0, 0, -2), new Vector3(3, 0, -2), new Vector3(0, 1, -2)],
    new Vector3(0.3, -0.2, 0.5)
  ]
  fc.assert(
    fc.property(coordinate, coordinate, coordinate, (x, y, angle) => {
      const corners = flat.map(one => one.clone().applyAxisAngle(new Vector3(x, y, 1).normalize(), angle))
      const query = `corners=${corners.flatMap(one => one.toArray()).join()}&eye=${eye.toArray().join()}`
      const seen = corners.map(one => seenOn(query, one.clone().sub(eye).multiplyScalar(7)))
      expect(seen.flatMap(one => [one.x, one.y])).toEqual(near(-1, -1, 1, -1, -1, 1))
    }),
    { seed: 1 }
  )
})

test('every direction is on exactly one side of a CAVE', () => {
  fc.assert(
    fc.property(coordinate, coordinate, coordinate, (x, y, z) => {
      const point = new Vector3(x + 0.001, y + 0.002, z + 0.003).setLength(50)
      const shows = (side: string) =>
        seenOn(`cave=${side}&room=4,2.5,3&eye=0.5,0.4,-0.2`, point)
          .toArray()
          .every(part => Math.abs(part) <= 1)
      expect(SIDES.filter(shows)).toHaveLength(1)
    }),
    { seed: 1 }
  )
})

test("a CAVE's horizon stays level while the leader looks down, and a wall's does not", () => {
  const ahead = (query: string) => {
    const camera = new OffAxisCamera(layoutIn(query), { width: 2, height: 1 })
    camera.rotation.set(-0.5, 2, 0, 'YXZ')
    camera.place([0, 0, 0, ...camera.quaternion.toArray()])
    return camera.getWorldDirection(new Vector3()).toArray()
  }
  expect(ahead('cave=left')).toEqual(near(-Math.sin(2), 0, -Math.cos(2)))
  expect(ahead('wall=1x1&tile=1,1')[1]).toBeCloseTo(Math.sin(-0.5))
})

test.each([
  ['', 'exactly one of'],
  ['wall=3x1&tile=1,1&cave=left', 'exactly one of'],
  ['wall=3&tile=1,1', '"wall" must be columns and rows such as 3x1'],
  ['wall=5x4&tile=1,1', 'at most 16 screens, not "5x4"'],
  ['wall=3x1', '"tile" must be a column and a row from 1,1 to 3,1, and is missing'],
  ['wall=3x1&tile=0,1', 'not "0,1"'],
  ['wall=3x1&tile=1,2', 'not "1,2"'],
  ['wall=3x1&tile=1,1&tile=2,1', '"tile" is given twice'],
  ['wall=3x1&tile=1,1&width=60cm', '"width" must be a number from 0.01 to 1000, not "60cm"'],
  ['wall=3x1&tile=1,1&bezel=', '"bezel" must be 1 or 2 numbers'],
  ['wall=3x1&tile=1,1&bezle=1', '"bezle" is none of wall, tile'],
  ['cave=top', '"cave" must be one of front, left'],
  ['cave=left&room=3,3', '"room" must be 1 or 3 numbers'],
  ['cave=left&eye=-2,0,0', 'The eye is behind this screen'],
  ['cave=left&horizon=flat', '"horizon" must be level or tilted'],
  ['cave=left&delay=100', '"delay" must be a number from 0 to 1'],
  ['corners=1,2,3', '"corners" must be 9 numbers'],
  ['corners=0,0,-1,1,0,-1,1,1,-1', 'corners of a rectangle'],
  ['corners=0,0,-1,0,0,-1,0,1,-1', 'corners of a rectangle'],
  ['corners=1,0,-1,0,0,-1,1,1,-1', 'The eye is behind this screen']
])('?%s is refused', (query, message) => expect(() => layoutIn(query)).toThrow(message))

test('the links of a plan lead to its screens, with their secrets in the fragment', () => {
  const ticket = { leader: 'abc', key: '0f'.repeat(32), invite: 'vorld1-abc' }
  const places = placesOf({ kind: 'wall', columns: '2', rows: '2', bezel: '0.02, 0.03', width: ' ', room: 'unused' })
  const link = new URL(linkTo('http://host.test/a/?ice=stun:s.test:1&other=1#vorld1-x', places[2].query, ticket))
  expect(places[2].name).toBe('Row 2, column 1')
  expect(link.search).toBe('?wall=2x2&tile=1,2&bezel=0.02,0.03&ice=stun:s.test:1')
  expect(ticketIn(link.hash)).toEqual(ticket)
  expect([link, { search: '', hash: link.hash }, new URL('http://host.test/#vorld1-x')].map(isScreen)).toEqual([
    true,
    true,
    false
  ])
  expect(() => ticketIn(link.hash.slice(0, 40))).toThrow('Its "key", after the "#", is missing or damaged')
  expect(placesOf({ kind: 'cave', room: '3,2,3' })[4].query).toBe('cave=floor&room=3,2,3')
  expect(() => placesOf({ kind: 'wall', columns: '1e9', rows: '1' })).toThrow('at most 16 screens')
})
