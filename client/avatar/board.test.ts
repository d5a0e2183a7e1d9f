import fc from 'fast-check'
import { expect, test } from 'vitest'
import { EDGE, glide, glideOver, heldTo, restingBoard, toMotion, type Input } from './board.js'

const idle: Input = { push: 0, turn: 0, fast: false, hop: false }
const ahead: Input = { ...idle, push: 1 }
const start = restingBoard([0, 0, 0], 0)

test('pushing goes where the board faces, and a left turn bends toward -x', () => {
  const straight = glide(start, ahead, 20, 3)
  expect(straight.position[0]).toBeCloseTo(0)
  expect(straight.position[2]).toBeLessThan(-25)
  const turned = glide(straight, { ...ahead, turn: 1 }, 20, 0.7)
  expect(turned.position[0]).toBeLessThan(-1)
  expect(toMotion(turned).orientation?.[1]).toBeGreaterThan(0.5)
})

test('no riding breaks the speed limit, by velocity or by distance covered', () => {
  const axis = fc.constantFrom(-1, 0, 1, 1, 1)
  const input = fc.record({ push: axis, turn: axis, fast: fc.boolean(), hop: fc.boolean() })
  const spans = fc.array(fc.tuple(input, fc.double({ min: 0.001, max: 2, noNaN: true })), { size: 'medium' })
  fc.assert(
    fc.property(fc.constantFrom(0.1, 3.5, 20, 10_000), spans, (limit, ride) => {
      let board = start
      for (const [wanted, seconds] of ride) {
        const next = glide(board, wanted, limit, seconds)
        const covered = Math.hypot(...next.position.map((value, i) => value - board.position[i]))
        if (Math.hypot(...next.velocity) > limit || covered > limit * seconds) return false
        board = next
      }
      return true
    }),
    { seed: 1 }
  )
})

test('a board left alone coasts, then rests exactly', () => {
  const moving = glide(start, { ...ahead, turn: 1 }, 20, 3)
  expect(Math.hypot(...glide(moving, idle, 20, 0.3).velocity)).toBeGreaterThan(3)
  expect(glide(moving, idle, 20, 8)).toMatchObject({ velocity: [0, 0, 0], turnRate: 0 })
})

test('a hop rises and lands', () => {
  const airborne = glide(start, { ...idle, hop: true }, 20, 0.4)
  expect(airborne.position[1]).toBeGreaterThan(1)
  expect(glide(airborne, idle, 20, 0.5).position[1]).toBe(0)
})

test('the ride is the same at 4 and at 144 frames a second, and 1,000 km out', () => {
  const ride = (from: number, rate: number): number[] => {
    let board = restingBoard([from, 0, from], 0)
    for (let frame = 0; frame < 2 * rate; frame++) board = glide(board, { ...ahead, turn: 1 }, 20, 1 / rate)
    return [board.position[0] - from, board.position[2] - from]
  }
  const [slow, smooth] = [ride(0, 4), ride(1e6, 144)]
  expect(Math.hypot(slow[0] - smooth[0], slow[1] - smooth[1])).toBeLessThan(0.05)
})

test('the edge of the world stops the board, and it can ride away again', () => {
  const stopped = glide(restingBoard([0, 0, -EDGE + 1], 0), ahead, 20, 5)
  expect([stopped.position[2], stopped.velocity[2]]).toEqual([-EDGE, 0])
  expect(glide(stopped, { ...idle, push: -1 }, 20, 1).position[2]).toBeGreaterThan(-EDGE + 1)
})

test('a wall takes the speed that runs into it', () => {
  const moving = glide(start, ahead, 20, 2)
  expect(heldTo(moving, { ...moving, position: [0, 0, moving.position[2] - 0.001] })).toEqual(moving)
  expect(heldTo(moving, { position: [0, 0, -5], velocity: [0, 0, 0] })).toMatchObject({
    position: [0, 0, -5],
    velocity: [0, 0, 0]
  })
})

test('a board lands on a raised floor, hops from it, and climbs a step', () => {
  const landed = glide(restingBoard([0, 5, 0], 0), idle, 20, 2, 3)
  expect(landed).toMatchObject({ position: [0, 3, 0], velocity: [0, 0, 0] })
  expect(glide(landed, { ...idle, hop: true }, 20, 0.2, 3).position[1]).toBeGreaterThan(3.5)
  expect(glide(landed, idle, 20, 0.02, 3.4).position[1]).toBeLessThan(3.2)
  expect(glide(landed, idle, 20, 0.5, 3.4).position[1]).toBe(3.4)
})

test('on a slope it keeps to the ground and to the limit, and is faster down than up', () => {
  const ground = (_: number, z: number) => 100 + 0.5 * z
  const speedAlong = (heading: number, fast: boolean) => {
    let board = restingBoard([0, 100, 0], heading)
    for (let step = 0; step < 80; step++) {
      board = glideOver(ground, board, { push: 1, turn: 0, fast, hop: false }, 20, 0.05, board.position[1])
      expect(board.position[1]).toBeCloseTo(ground(0, board.position[2]))
      expect(board.velocity[1]).toBeCloseTo(0.5 * board.velocity[2])
    }
    return Math.hypot(...board.velocity)
  }
  expect(speedAlong(0, false)).toBeGreaterThan(2 * speedAlong(Math.PI, false))
  expect(speedAlong(0, true)).toBeLessThan(20)
})

test('over cliffs and through a hollow it keeps to the ground, and never outruns the limit', () => {
  const ground = (_: number, z: number) => -30 * Math.max(0, Math.min(1, -z - 20, z + 40))
  for (const fast of [false, true]) {
    let board = start
    for (let step = 0; step < 600; step++) {
      const next = glideOver(ground, board, { ...ahead, fast }, 20, 0.05, board.position[1])
      expect(Math.hypot(...next.position.map((part, axis) => part - board.position[axis]))).toBeLessThan(1.1)
      expect(next.position[1]).toBeCloseTo(ground(0, next.position[2]))
      board = next
    }
    expect(board.position[2]).toBeLessThan(-45)
  }
})
