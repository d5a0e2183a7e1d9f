import { expect, test } from 'vitest'
import { seededRandom } from '../random.js'
import type { Quaternion } from '../types.js'
import {
  NO_ORIENTATION,
  packOrientation,
  packSpin,
  spun,
  turnBetween,
  unpackOrientation,
  unpackSpin
} from './rotation.js'

const random = seededRandom(1)
function anyTurn(): Quaternion {
  const parts = [0, 0, 0, 0].map(() => random() - 0.5)
  return parts.map(part => part / Math.hypot(...parts)) as Quaternion
}
const angle = (a: Quaternion, b: Quaternion): number => Math.hypot(...turnBetween(a, b))

test('an orientation survives packing to within a third of a degree', () => {
  for (const turn of [
    [0, 0, 0, 1] as Quaternion,
    [-1, 0, 0, 0] as Quaternion,
    ...Array.from({ length: 2000 }, anyTurn)
  ]) {
    expect(packOrientation(turn)).not.toBe(NO_ORIENTATION)
    expect(angle(turn, unpackOrientation(packOrientation(turn)))).toBeLessThan(Math.PI / 540)
  }
})

test('any 32 bits unpack to a rotation', () => {
  for (let i = 0; i < 2000; i++) expect(Math.hypot(...unpackOrientation((random() * 2 ** 32) | 0))).toBeCloseTo(1, 9)
})

test('a spin keeps its sign and is clamped', () => {
  expect(unpackSpin(packSpin([-1, 1000, 0.05]))).toEqual([-1, expect.closeTo(25.55), 0.05])
})

test('spinning by the turn between two orientations leads from one to the other', () => {
  expect(spun([0, 0, 0, 1], [0, Math.PI, 0], 0.5)).toEqual(
    [0, Math.SQRT1_2, 0, Math.SQRT1_2].map(x => expect.closeTo(x))
  )
  for (let i = 0; i < 200; i++) {
    const [from, to] = [anyTurn(), anyTurn()]
    expect(angle(spun(from, turnBetween(from, to), 1), to)).toBeLessThan(1e-6)
  }
})
