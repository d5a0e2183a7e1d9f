import { expect, test } from 'vitest'
import type { Vector3 } from '../../world/index.js'
import { add, distance, rotate } from '../../model/maths.js'
import { FROZEN } from './pdu/types.js'
import { reckon, type Reckonable } from './dead-reckoning.js'

const [SPEED, GAIN, RATE, SECONDS] = [20, 3, 0.4, 5]
const ANGLE = RATE * SECONDS
const START: Vector3 = [100, 200, 300]

// It faces +y, and turns to its right, which is -x.
const common = { appearance: 0, location: START, orientation: [Math.PI / 2, 0, 0], angularVelocity: [0, 0, RATE] }
const inWorld = { ...common, velocity: [0, SPEED, 1], acceleration: [-GAIN, 0, 0] }
const inBody = { ...common, velocity: [SPEED, 0, 1], acceleration: [GAIN, SPEED * RATE, 0] }

const line = [0, SPEED * SECONDS, SECONDS]
const parabola = [(-GAIN * SECONDS ** 2) / 2, SPEED * SECONDS, SECONDS]
const helix = [(-SPEED / RATE) * (1 - Math.cos(ANGLE)), (SPEED / RATE) * Math.sin(ANGLE), SECONDS]
/** A circle's involute, on top of the helix. */
const spiral = [
  helix[0] - (GAIN / RATE ** 2) * (Math.sin(ANGLE) - ANGLE * Math.cos(ANGLE)),
  helix[1] + (GAIN / RATE ** 2) * (Math.cos(ANGLE) + ANGLE * Math.sin(ANGLE) - 1),
  SECONDS
]

test.each([
  [1, 'static', inWorld, [0, 0, 0], 0],
  [2, 'FPW', inWorld, line, 0],
  [3, 'RPW', inWorld, line, ANGLE],
  [4, 'RVW', inWorld, parabola, ANGLE],
  [5, 'FVW', inWorld, parabola, 0],
  [6, 'FPB', inBody, helix, 0],
  [7, 'RPB', inBody, helix, ANGLE],
  [8, 'RVB', inBody, spiral, ANGLE],
  [9, 'FVB', inBody, spiral, 0]
])('algorithm %i, %s', (algorithm, _, given, way, turned) => {
  const state = { ...given, algorithm } as Reckonable
  const { position, rotation, velocity } = reckon(state, SECONDS)
  expect(distance(position, add(START, way as Vector3))).toBeLessThan(1e-9)
  expect(distance(rotate(rotation, [1, 0, 0]), [-Math.sin(turned), Math.cos(turned), 0])).toBeLessThan(1e-9)
  expect(distance(reckon(state, SECONDS + 1e-4).position, add(position, velocity, 1e-4))).toBeLessThan(1e-6)
  expect(reckon({ ...state, appearance: FROZEN }, SECONDS).position).toEqual(START)
})

test('an entity that hardly turns goes as one that does not', () => {
  const after = (rate: number): Readonly<Vector3> =>
    reckon({ ...inBody, algorithm: 8, angularVelocity: [0, 0, rate] } as Reckonable, SECONDS).position
  for (const rate of [1e-12, 1e-7, 1.9e-5, 2.1e-5]) expect(distance(after(rate), after(0))).toBeLessThan(0.02)
})
