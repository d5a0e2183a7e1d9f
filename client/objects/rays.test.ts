import { Euler, Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { scramble } from '../../kit/three/hash.js'
import { halfHeight } from '../../kit/three/shapes.js'
import { firstHit, rayBetween, stopShort } from './rays.js'
import type { Shape, Volume } from '../../kit/three/survey.js'

const INSIDE: Record<Shape, (point: Vector3) => boolean> = {
  box: ({ x, y, z }) => Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 0.5,
  sphere: point => point.length() <= 0.5,
  cylinder: ({ x, y, z }) => Math.abs(y) <= 0.5 && Math.hypot(x, z) <= 0.5,
  cone: ({ x, y, z }) => y >= -0.5 && Math.hypot(x, z) <= (0.5 - y) / 2
}

function volume(shape: Shape, centre: Vector3, size: Vector3, turn = new Quaternion()): Volume {
  const rotation: Volume['rotation'] = [turn.x, turn.y, turn.z, turn.w]
  return { shape, position: centre.toArray(), size: size.toArray(), rotation, radius: size.length() / 2 }
}

test.each(['box', 'sphere', 'cylinder', 'cone'] as const)('a ray enters a %s where small steps do', shape => {
  let seed = 1
  const roll = (): number => scramble(seed++) / 2 ** 31 - 1
  const scatter = (reach: number): Vector3 => new Vector3(roll(), roll(), roll()).multiplyScalar(reach)
  const [centre, step] = [new Vector3(1e6, 2, -1e6), 0.002]
  let hits = 0
  for (let trial = 0; trial < 150; trial++) {
    const size = scatter(1).addScalar(1.5)
    const turn = new Quaternion().setFromEuler(new Euler().setFromVector3(scatter(3)))
    const ray = rayBetween(scatter(1).setLength(4).add(centre), scatter(1).add(centre))
    const [back, point] = [turn.clone().invert(), new Vector3()]
    let stepped = 0
    while (stepped < 8 && !INSIDE[shape](ray.at(stepped, point).sub(centre).applyQuaternion(back).divide(size))) {
      stepped += step
    }
    const hit = firstHit(ray, [volume(shape, centre, size, turn)])
    expect(Math.abs((hit?.distance ?? 8) - stepped)).toBeLessThan(2 * step)
    if (hit) hits++
  }
  expect(hits).toBeGreaterThan(30)
  expect(hits).toBeLessThan(150)
})

test('a way stops short of the nearest wall, also from within the margin', () => {
  const walls = [-9, -5, 3].map(z => volume('box', new Vector3(0, 0, z), new Vector3(10, 10, 1)))
  const stop = (z: number): number => stopShort(new Vector3(0, 0, z), new Vector3(0, 0, -20), walls, 0.5).z
  expect(stop(0)).toBeCloseTo(-4)
  expect(stop(-4.2)).toBeCloseTo(-4.5)
  expect(stop(-12)).toBe(-20)
})

test('a tilted box reaches lower than a ball of its size', () => {
  const tilt = new Quaternion().setFromEuler(new Euler(Math.PI / 4, 0, 0))
  const [box, ball] = (['box', 'sphere'] as const).map(shape =>
    volume(shape, new Vector3(), new Vector3(2, 2, 2), tilt)
  )
  expect(halfHeight(box)).toBeCloseTo(Math.SQRT2)
  expect(halfHeight(ball)).toBeCloseTo(1)
})
