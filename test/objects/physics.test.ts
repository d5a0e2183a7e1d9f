// Bodies in the real Rapier.
import { describe, expect, test, vi } from 'vitest'
import { loadPhysics, type SimulatedPeer } from '../../sim/index.js'
import { hillsOf, type ObjectOptions, type Pose, type Vector3 } from '../../src/world/index.js'
import { Body, Space } from '../../src/world/physics/space.js'
import { firstKindIn, expectNear, Stage, TRIO, view } from './stage.js'

const physics = await loadPhysics()
const newStage = (seed = 1): Stage => new Stage(TRIO, { seed, objects: { physics } })
const crate = (position: Vector3): ObjectOptions => ({ position, body: 'dynamic', shared: true })
const feet = (peer: SimulatedPeer): Vector3 => peer.overlay.self(peer.now).position

function expectAtRest(stage: Stage, id: string, position: Readonly<Vector3>, metres = 0.02): void {
  const agreed = view(stage.sim.peers[0], id).position
  expectNear(agreed, position, metres)
  expect(agreed[1]).toBeCloseTo(position[1], 1)
  for (const peer of stage.sim.peers) expectNear(view(peer, id).position, agreed)
  expect(stage.runners(id)).toEqual([])
}

/** Four crates, laid in turn by two peers, on either side of the border between their cells. */
function stack(stage: Stage): string[] {
  const ids = [0, 1, 2, 3].map(level =>
    stage.spawn(stage.peers[level % 2], crate([level % 2 === 0 ? 4.9 : 5.1, level + 0.55, 0]))
  )
  stage.wait(5)
  return ids
}

test('a body is seen to fall, and rests in one place for all, a newcomer included', () => {
  const stage = newStage()
  const [ada, bo] = stage.peers
  const id = ada.world.spawn(ada.now, crate([3, 20, 3]))
  const heights: number[] = []
  stage.wait(6, () => heights.push(bo.world.find(bo.now, id)?.position[1] ?? 20))
  expect(heights.filter(height => height > 1 && height < 19).length).toBeGreaterThan(12)
  expect(Math.min(...heights)).toBeGreaterThan(0)
  stage.join([5, 5])
  expectAtRest(stage, id, [3, 0.5, 3], 1)
})

test('a stack on a cell border stands, and asleep it sends no motion and no record', () => {
  const stage = newStage()
  stack(stage).forEach((id, level) => expectAtRest(stage, id, [level % 2 === 0 ? 4.9 : 5.1, level + 0.5, 0], 0.05))
  const sent = (): number[][] =>
    stage.peers.map(peer => [
      peer.world.stats.written,
      stage.tap(peer).gossip.length,
      stage.tap(peer).payloads.filter(payload => firstKindIn(payload) === 'motion').length
    ])
  const before = sent()
  const bare = newStage()
  const bytes = [stage, bare].map(one => one.bytesDuring(() => one.wait(30)))
  expect(sent()).toEqual(before)
  expect(bytes[0]).toBeLessThan(1.5 * bytes[1])
})

describe('a stack that two peers drop in one moment', () => {
  function expectStanding(stage: Stage): void {
    const ids = [0, 1, 2, 3].map(level => {
      const peer = stage.peers[level % 2]
      return peer.world.spawn(peer.now, crate([level % 2 === 0 ? 4.9 : 5.1, 1.05 * level + 0.55, 0]))
    })
    stage.wait(10)
    ids.forEach((id, level) => expectAtRest(stage, id, [5, level + 0.5, 0], 0.3))
  }

  test('stands', () => expectStanding(newStage()))

  test('falls asleep though its landing leaves it swaying', () => expectStanding(newStage(7)))
})

describe('a stack wakes when its bottom block is', () => {
  function expectCollapse(take: (stage: Stage, peer: SimulatedPeer, id: string) => void): void {
    const stage = newStage()
    const [bottom, ...rest] = stack(stage)
    take(stage, stage.peers[0], bottom)
    stage.wait(10)
    rest.forEach((id, level) => expectAtRest(stage, id, [5, level + 0.5, 0], 0.5))
  }

  test('removed', () => expectCollapse((_, { world, now }, id) => world.remove(now, id)))

  test('put elsewhere', () => expectCollapse((_, { world, now }, id) => world.set(now, id, { position: [-5, 0.5, 0] })))

  test('pulled out', () =>
    expectCollapse((stage, peer, id) => {
      peer.world.grab(peer.now, id)
      stage.carry(peer, id, [4.9, 0.5, -10], 1)
    }))

  test('grabbed and moved away in one jump', () =>
    expectCollapse((_, { world, now }, id) => {
      world.grab(now, id)
      world.move(now, id, { position: [-5, 1, 0] })
    }))
})

test("an avatar pushes a crate that sleeps in another's cell", () => {
  const stage = newStage()
  const [ada, bo] = stage.peers
  const id = stage.spawn(ada, crate([3, 0.5, 0]))
  stage.wait(3)
  stage.walk([bo], [-7.5, 0], 2)
  stage.wait(6)
  const { position } = view(bo, id)
  expect(position[0]).toBeLessThan(1.8)
  expectAtRest(stage, id, position)
})

test.each(['steps', 'glides'])('a wall stops an avatar that %s, as others see it too', how => {
  const stage = newStage()
  const [ada, bo] = stage.peers
  const wall = stage.spawn(bo, { position: [5, 1.5, 0], size: [0.2, 3, 10], body: 'fixed' })
  if (how === 'steps') stage.walk([ada], [8, 0], 4)
  else stage.sim.move(ada, { position: ada.position, velocity: [10, 0, 0] })
  stage.wait(3)
  expectNear(feet(ada), [4.5, 0, 0], 0.05)
  expectNear(stage.sim.look(bo).find(({ id }) => id === ada.id)!.position, [4.5, 0, 0], 0.1)
  bo.world.remove(bo.now, wall)
  stage.wait(1)
  stage.sim.move(ada, { position: [7, 0, 0], velocity: [0, 0, 0] })
  expectNear(feet(ada), [7, 0, 0])
})

test.each([0, 2])('a body that is thrown %i s after its grab flies in an arc, and stops at a wall', seconds => {
  const stage = newStage()
  const [ada, bo, cy] = stage.peers
  stage.spawn(ada, { position: [20.5, 5, 5], size: [1, 10, 10], body: 'fixed' })
  const id = stage.spawn(ada, crate([2, 0.5, 5]))
  bo.world.grab(bo.now, id)
  stage.wait(seconds)
  bo.world.release(bo.now, id, { position: [2, 1, 5], velocity: [12, 10, 0] })
  const path: Array<Readonly<Vector3>> = []
  stage.wait(10, () => path.push(view(cy, id).position))
  expect(Math.max(...path.map(([, y]) => y))).toBeCloseTo(1 + 10 ** 2 / (2 * 9.81), 0)
  expect(Math.max(...path.map(([x]) => x))).toBeLessThan(20.5)
  expectAtRest(stage, id, [18, 0.5, 5], 4)
})

test('a body falls on when its authority crashes', () => {
  const stage = newStage()
  const [ada] = stage.peers
  const id = ada.world.spawn(ada.now, crate([2, 30, 2]))
  stage.wait(1.5)
  expect(stage.runners(id)).toEqual([ada.id])
  stage.sim.crash(ada)
  stage.wait(20)
  expectAtRest(stage, id, [2, 0.5, 2], 1)
})

test('bodies that sleep beside a restless one do not make its steps coarse', () => {
  const stage = new Stage([[0, 0]], { objects: { physics } })
  const [ada] = stage.peers
  const step = vi.spyOn(Space.prototype, 'step')
  for (const x of [3.9, 6.1]) ada.world.spawn(ada.now, { position: [x, 0.5, 5], body: 'dynamic' })
  ada.world.spawn(ada.now, { position: [5, 0.8, 5], body: 'dynamic', shape: 'sphere', bounce: 1 })
  stage.wait(4)
  expect([ada.world.stats.running, step.mock.lastCall]).toEqual([3, [1]])
  step.mockRestore()
})

test('on hills a crate rests on the slope, and a ball rolls down it', () => {
  const scene = { gravity: 9.81, land: 'snow' as const, objects: [] }
  const stage = new Stage(
    [
      [0, -70],
      [10, -70],
      [0, -60]
    ],
    { objects: { physics, scene } }
  )
  const ground = hillsOf('snow', 0)!
  const box = stage.spawn(stage.peers[0], { ...crate([3, ground(3, -75) + 1, -75]), friction: 2 })
  const ball = stage.spawn(stage.peers[0], { ...crate([-3, ground(-3, -75) + 1, -75]), shape: 'sphere' })
  stage.wait(4)
  const [resting, rolling] = [box, ball].map(id => view(stage.peers[1], id).position)
  expect(resting[2]).toBeLessThan(-73)
  expect(rolling[2]).toBeGreaterThan(-68)
  for (const [x, y, z] of [resting, rolling]) expect(Math.abs(y - ground(x, z) - 0.55)).toBeLessThan(0.15)
})

test.each([900, 9000])('a body that is thrown at %i m/s keeps that speed, and a wall stops it', speed => {
  const stepsOf = (wall?: ObjectOptions): number[] => {
    const stage = newStage()
    const [ada] = stage.peers
    if (wall) stage.spawn(ada, wall)
    const id = stage.spawn(ada, crate([2, 0.5, 5]))
    ada.world.grab(ada.now, id)
    stage.wait(2)
    const pose = vi.spyOn(Body.prototype, 'pose')
    ada.world.release(ada.now, id, { position: [2, 8, 5], velocity: [speed, 0, 0] })
    stage.wait(0.5)
    const xs = pose.mock.results.map(({ value }) => (value as Pose).position[0])
    pose.mockRestore()
    return xs
  }
  const free = stepsOf()
  expect(30 * (free[4] - free[3])).toBeCloseTo(speed, 0)
  expect(Math.max(...stepsOf({ position: [20.5, 10, 5], size: [1, 20, 10], body: 'fixed' }))).toBeLessThan(20.5)
})
