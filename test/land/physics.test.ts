// Bodies on changed land, in the real Rapier.
import { expect, test } from 'vitest'
import { loadPhysics } from '../../sim/index.js'
import type { ObjectOptions, Vector3 } from '../../src/world/index.js'
import { expectNear, holding, Stage, TRIO, view } from '../objects/stage.js'
import { at, sculpt, stroke } from './brush.js'

const physics = await loadPhysics()
const newStage = (): Stage => new Stage(TRIO, { objects: { physics } })
const body = (position: Vector3, shape: 'box' | 'sphere' = 'box'): ObjectOptions => ({
  position,
  shape,
  body: 'dynamic'
})

function settle(stage: Stage, id: string): Readonly<Vector3> {
  stage.wait(2)
  for (let second = 0; second < 60 && stage.runners(id).length > 0; second++) stage.wait(1)
  stage.wait(1)
  expect(stage.runners(id)).toEqual([])
  const { position } = view(stage.sim.peers[0], id)
  for (const peer of stage.sim.peers) expectNear(view(peer, id).position, position)
  return position
}

test('a sleeping ball rolls into a hollow that another digs beside it, and comes up when that is undone', () => {
  const stage = newStage()
  const [ada, bo] = stage.peers
  const [ball, bystander] = [stage.spawn(ada, body([3, 0.5, 0], 'sphere')), stage.spawn(ada, body([20, 0.5, 0]))]
  expectNear(settle(stage, bystander), [20, 0.5, 0], 0.05)
  const { hash } = holding(ada, bystander)!
  expect(stage.runners(ball)).toEqual([])
  sculpt(bo, [0, 0], -3, 6)
  expectNear(settle(stage, ball), [0, -2.5, 0], 0.5)
  bo.world.undoStroke(bo.now, () => {})
  expect(settle(stage, ball)[1]).toBeCloseTo(0.5, 1)
  expect(holding(ada, bystander)!.hash).toBe(hash)
})

test('a crate rides up on a plateau, and a fast ball does not pass through the floor of a pit', () => {
  const stage = newStage()
  const [ada, bo] = stage.peers
  const crate = stage.spawn(ada, body([20, 0.5, 0]))
  settle(stage, crate)
  stroke(bo, 'flatten', { position: at(20, 0), radius: 6, height: 30 })
  expectNear(settle(stage, crate), [20, 30.5, 0], 0.2)
  stroke(bo, 'flatten', { position: at(-20, 0), radius: 10, height: -60 })
  expect(settle(stage, stage.spawn(ada, body([-20, 150, 0], 'sphere')))[1]).toBeCloseTo(-59.5, 1)
})

test('land that pages in leaves a tower on it asleep, but not a crate that it has left in the air', () => {
  const stage = newStage()
  const [ada] = stage.peers
  stroke(ada, 'flatten', { position: at(4, 4), radius: 6, height: -2 })
  const tower = [0, 1, 2].map(level => stage.spawn(ada, body([4, level - 1.45, 4])))
  const crate = stage.spawn(ada, body([-20, 0.5, 0]))
  settle(stage, crate)
  const hashes = tower.map(id => holding(ada, id)!.hash)
  stage.wait(12)
  for (const peer of stage.peers) stage.sim.teleport(peer, [900, 0, peer.position[2] + peer.position[0] / 2])
  stage.wait(5)
  stroke(ada, 'sculpt', { position: at(-20, 0), radius: 20, by: -1 })
  stage.wait(5)
  const visitor = stage.join([0, 0], 20)
  expect(tower.map(id => holding(visitor, id)!.hash)).toEqual(hashes)
  expect(view(visitor, crate).position[1]).toBeCloseTo(-0.5, 1)
})
