import { Vector3 } from 'three'
import { expect, test } from 'vitest'
import { groundAlong } from '../objects/ground-rays.js'
import { rayBetween } from '../objects/rays.js'
import { ChaseCamera } from './chase.js'

test.each([
  ['in a pit', (z: number) => Math.min(0, -12 + 4 * Math.abs(z))],
  ['behind a ridge', (z: number) => Math.max(0, 7 - 4 * Math.abs(z - 4))]
])('the camera sees a rider %s', (_, profile) => {
  const groundAt = (_x: number, z: number) => profile(z)
  const [camera, head] = [new ChaseCamera(groundAt), new Vector3(0, profile(0) + 2, 0)]
  camera.follow([0, profile(0), 0], { heading: 0, pitch: 0.2, distance: 8.5 }, { walls: [], rooms: [] }, 1)
  const way = camera.position.distanceTo(head)
  expect([way > 8, groundAlong(rayBetween(head, camera.position), { groundAt }, way)]).toEqual([true, undefined])
})
