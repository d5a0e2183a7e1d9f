import { expect, test } from 'vitest'
import { seededRandom } from '../../../overlay/index.js'
import { distance } from '../../model/maths.js'
import type { Vector3 } from '../../model/objects.js'
import { Spheres, type Sphere } from './spheres.js'

const touch = (a: Sphere<number>, b: Sphere<number>): boolean => distance(a.centre, b.centre) <= a.radius + b.radius
const items = (spheres: Iterable<Sphere<number>>): number[] =>
  [...spheres].map(({ item }) => item).sort((a, b) => a - b)

test.each([
  { side: 6, radius: 0.2, offset: 0 },
  { side: 20, radius: 1, offset: -1e6 },
  { side: 60, radius: 3, offset: 512 }
])('spheres of up to $radius m are found as brute force finds them', ({ side, radius, offset }) => {
  const random = seededRandom(side)
  const all = Array.from({ length: 300 }, (_, item) => ({
    item,
    centre: [0, 0, 0].map(() => offset + side * (random() - 0.5)) as Vector3,
    radius: item % 100 === 0 ? side / 5 : radius * random()
  }))
  const spheres = new Spheres(all)
  for (const one of all)
    expect(items(spheres.touching(one.centre, one.radius))).toEqual(items(all.filter(other => touch(one, other))))

  const joined = new Set([all[0]])
  for (const one of joined) for (const other of all) if (touch(one, other)) joined.add(other)
  const taken = new Set<Sphere<number>>()
  expect(joined.size).toBeGreaterThan(3)
  expect(items(spheres.chain([all[0]], taken))).toEqual(items(joined))
  expect(spheres.chain([...joined], taken)).toEqual([])
})
