import { expect, test } from 'vitest'
import type { Motion, Quaternion, Vector3 } from '../../overlay/index.js'
import { createSimulation, type Settings } from '../../sim/index.js'
import { apart, bytesSentDuring, errorOf, mean, settle, sighting } from './scenes.js'

function pair(settings: Partial<Settings> = {}) {
  const sim = createSimulation({ latencyMs: [50, 50], ...settings })
  const [mover, watcher] = settle(sim, [
    [10, 0, 0],
    [0, 0, 0]
  ])
  return { sim, mover, watcher }
}

/** Once round a circle of 10 m at 5 m/s, telling the overlay what `tell` picks. */
function lap(tell: (motion: Required<Pick<Motion, 'position' | 'velocity' | 'acceleration'>>) => Motion) {
  const { sim, mover, watcher } = pair()
  const at = (t: number): Vector3 => [10 * Math.cos(t / 2), 0, 10 * Math.sin(t / 2)]
  const errors: number[] = []
  const bytes = bytesSentDuring(mover, () => {
    for (let t = 0; t < 12.6; t += 0.1) {
      const [x, , z] = at(t)
      sim.move(mover, tell({ position: at(t), velocity: [-z / 2, 0, x / 2], acceleration: [-x / 4, 0, -z / 4] }))
      sim.runFor(100)
      if (t > 1) errors.push(apart(sighting(watcher, mover)!.position, at(t + 0.1)))
    }
  })
  return { bytes, error: mean(errors) }
}

test('a curve is predicted from velocities, from an acceleration, or from bare positions', () => {
  const straight = lap(motion => ({ ...motion, acceleration: [0, 0, 0] }))
  const turning = lap(({ position, velocity }) => ({ position, velocity }))
  const accelerating = lap(motion => motion)
  const bare = lap(({ position }) => ({ position }))
  expect(straight.error).toBeLessThan(0.1)
  expect(turning.bytes).toBeLessThan(0.5 * straight.bytes)
  expect(turning.error).toBeLessThan(0.1)
  expect(accelerating.bytes).toBeLessThan(0.8 * straight.bytes)
  expect(accelerating.error).toBeLessThan(straight.error)
  expect(bare.bytes).toBeLessThan(straight.bytes)
  expect(bare.error).toBeLessThan(0.1)
})

test('a turn costs no more when it is told at every frame of a display', () => {
  const [slow, quick] = [100, 16].map(stepMs => {
    const { sim, mover } = pair()
    return bytesSentDuring(mover, () => {
      for (let ms = 0; ms < 20_000; ms += stepMs, sim.runFor(stepMs))
        sim.move(mover, { position: mover.position, velocity: [6 * Math.cos(ms / 500), 0, 6 * Math.sin(ms / 500)] })
    })
  })
  expect(quick).toBeLessThan(1.2 * slow)
})

test('a source of velocities that falls silent in a turn is seen going straight on', () => {
  const { sim, mover, watcher } = pair()
  for (let step = 0; step < 10; step++) {
    sim.move(mover, { position: mover.position, velocity: [3 * Math.cos(step / 5), 0, 3 * Math.sin(step / 5)] })
    sim.runFor(100)
  }
  sim.runFor(1000)
  expect(errorOf(watcher, mover)).toBeLessThan(0.2)
})

test('the first reports on a slow link are dated by its own round trip', () => {
  const sim = createSimulation({ maxSpeed: 60, aoi: 500, latencyMs: [150, 150] })
  const [runner, , ...others] = settle(sim, [
    [0, 0, 0],
    [0, 0, 20],
    [0, 0, 40]
  ])
  const watcher = sim.add([0, 0, 60], { via: others[0] })
  sim.move(runner, { position: runner.position, velocity: [50, 0, 0] })
  const errors = Array.from({ length: 80 }, () => (sim.runFor(50), errorOf(watcher, runner))).filter(Number.isFinite)
  expect(errors.length).toBeGreaterThan(20)
  expect(Math.max(...errors)).toBeLessThan(0.5)
})

test('a source of bare positions that falls silent comes to rest where it last was', () => {
  const { sim, mover, watcher } = pair()
  for (let step = 1; step <= 10; step++) {
    sim.move(mover, { position: [10 + 0.5 * step, 0, 0] })
    sim.runFor(100)
  }
  sim.runFor(1000)
  expect(sighting(watcher, mover)).toMatchObject({ position: [15, 0, 0], velocity: [0, 0, 0] })
})

test('a standing avatar costs a few bytes a second, and stays in view', () => {
  const { sim, mover, watcher } = pair()
  expect(bytesSentDuring(mover, () => sim.runFor(60_000)) / 60).toBeLessThan(6)
  expect(sighting(watcher, mover)?.position).toEqual([10, 0, 0])
})

test('a spin is reckoned without updates, and an animation arrives with its phase', () => {
  const { sim, mover, watcher } = pair()
  const still = { position: mover.position, velocity: [0, 0, 0] } as const
  sim.move(mover, { ...still, orientation: [0, 0, 0, 1], angularVelocity: [0, 1, 0], animation: 7 })
  expect(bytesSentDuring(mover, () => sim.runFor(10_000)) / 10).toBeLessThan(15)
  const { orientation, animation, animationSeconds } = sighting(watcher, mover)!
  const expected: Quaternion = [0, Math.sin(5), 0, Math.cos(5)]
  expect(Math.abs(expected.reduce((dot, part, i) => dot + part * orientation![i], 0))).toBeGreaterThan(0.9999)
  expect([animation, animationSeconds]).toEqual([7, expect.closeTo(10, 1)])
})

test('a correction fades in on screen, and a teleport does not', () => {
  const { sim, mover, watcher } = pair({ fadeMs: 200, latencyMs: [150, 150] })
  const largestSteps = (): number[] => {
    const where = () => [false, true].map(smooth => sighting(watcher, mover, smooth)!.position)
    let largest = [0, 0]
    for (let frame = 0; frame < 100; frame++) {
      const before = where()
      sim.runFor(10)
      largest = where().map((position, i) => Math.max(largest[i], apart(position, before[i])))
    }
    expect(where()[1]).toEqual(where()[0])
    return largest
  }
  sim.move(mover, { position: mover.position, velocity: [0, 0, 8] })
  const [raw, smooth] = largestSteps()
  expect(raw).toBeGreaterThan(1)
  expect(smooth).toBeLessThan(0.2)
  sim.teleport(mover, [-20, 0, 0])
  expect(largestSteps()[1]).toBeGreaterThan(25)
})

test('clocks that are hours apart and drift change nothing', () => {
  const { sim, mover, watcher } = pair({ clockSkew: 0.001 })
  expect(Math.abs(mover.now - watcher.now)).toBeGreaterThan(3_600_000)
  sim.runFor(300_000)
  sim.move(mover, { position: mover.position, velocity: [-5, 0, 0] })
  sim.runFor(3000)
  expect(apart(sighting(watcher, mover)!.position, mover.position)).toBeLessThan(0.05)
})

test('an acceleration cannot carry an avatar past the speed limit', () => {
  const { sim, mover, watcher } = pair({ maxSpeed: 3.5 })
  sim.move(mover, { position: mover.position, velocity: [3, 0, 0], acceleration: [10, 0, 0] })
  sim.runFor(5000)
  const { position } = mover.overlay.self(mover.now)
  expect(position[0]).toBeCloseTo(10 + 3.25 + 4 * 3.5)
  expect(apart(sighting(watcher, mover)!.position, position)).toBeLessThan(0.1)
})
