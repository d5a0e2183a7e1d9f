import fc from 'fast-check'
import { expect, test } from 'vitest'
import { AVATAR_RADIUS } from '../../model/limits.js'
import { distance, rotate, UPRIGHT } from '../../model/maths.js'
import type { Quaternion, Vector3 } from '../../model/objects.js'
import { slide, type Wall } from './walls.js'

const between = (min: number, max: number) => fc.nat(1000).map(share => min + ((max - min) * share) / 1000)
const box = (position: Vector3, half: Vector3): Wall => ({ position, half, rotation: UPRIGHT, isRound: false })
const WALL = box([0, 1.5, 0], [0.1, 1.5, 10])

test('no walk leaves a closed room, however thin its walls and however it is turned', () => {
  const targets = fc.array(fc.tuple(between(-12, 12), between(-12, 12)), { minLength: 1, maxLength: 5 })
  fc.assert(
    fc.property(between(0, Math.PI), between(0.0005, 0.5), between(1, 4), targets, (angle, thin, half, ways) => {
      const rotation: Quaternion = [0, Math.sin(angle), 0, Math.cos(angle)]
      const walls = [half, -half]
        .flatMap(side => [box([side, 1.5, 0], [thin, 1.5, half]), box([0, 1.5, side], [half, 1.5, thin])])
        .map(wall => ({ ...wall, position: rotate(rotation, wall.position), rotation }))
      let feet: Readonly<Vector3> = [0, 0, 0]
      for (const [x, z] of ways) {
        feet = slide(walls, feet, [x, 0, z])
        const inRoom = rotate([0, -rotation[1], 0, rotation[3]], feet)
        expect(Math.max(...inRoom.map(Math.abs))).toBeLessThan(half - thin - AVATAR_RADIUS + 0.01)
      }
    }),
    { seed: 1, numRuns: 60 }
  )
})

test('an avatar slides along a wall, and round a pillar', () => {
  expect(distance(slide([WALL], [-1, 0, 0], [3, 0, 4]), [-0.5, 0, 4])).toBeLessThan(0.01)
  const pillar = { ...box([0, 1.5, 0], [1, 1.5, 1]), isRound: true }
  expect(slide([pillar], [-3, 0, 0], [0, 0, 0])[0]).toBeCloseTo(-1.4, 2)
  expect(slide([pillar], [-3, 0, 0.9], [5, 0, 0.9])[0]).toBeGreaterThan(2)
})

test('it steps over a kerb, walks under a lintel, and gets out of a wall that has closed on it', () => {
  const to: Vector3 = [3, 0, 0]
  expect(slide([box([0, 0.2, 0], [1, 0.2, 5])], [-3, 0, 0], to)).toBe(to)
  expect(slide([box([0, 2.5, 0], [1, 0.5, 5])], [-3, 0, 0], to)).toBe(to)
  expect(slide([WALL], [0, 0, 0], to)).toBe(to)
})

test('a gap narrower than the avatar stops it', () => {
  const posts = (gap: number): Wall[] => [1, -1].map(side => box([0, 1.5, side * (5 + gap / 2)], [0.1, 1.5, 5]))
  expect(slide(posts(0.6), [-2, 0, 0], [2, 0, 0])[0]).toBeLessThan(0)
  expect(slide(posts(1), [-2, 0, 0], [2, 0, 0])[0]).toBe(2)
})

test('a long way in a fast world does not stride across a wall', () => {
  for (const metres of [100, 500, 1300, 9000]) expect(slide([WALL], [-1, 0, 0], [metres, 0, 0])[0]).toBeLessThan(0)
})
