import { Vector3 } from 'three'
import { expect, test } from 'vitest'
import { groundAlong } from './ground-rays.js'
import { rayBetween } from './rays.js'

const ridge = { groundAt: (x: number) => Math.max(0, 4 - Math.abs(x - 20)) }

test('a ray stops at the near side of a ridge, and not at the ground that it ends on', () => {
  const ray = rayBetween(new Vector3(0, 1.25, 0), new Vector3(1, 1.25, 0))
  expect([groundAlong(ray, ridge, 100), groundAlong(ray, ridge, 17)]).toEqual([expect.closeTo(17.25, 1), undefined])
  expect(groundAlong(rayBetween(new Vector3(0, 3, 0), new Vector3(4, 0, 0)), ridge, 5)).toBeUndefined()
})
