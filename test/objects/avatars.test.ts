import { expect, test } from 'vitest'
import { loadPhysics } from '../../sim/engine/physics.js'
import type { Behaviours } from '../../src/world/index.js'
import { expectNear, inSight, Stage, view } from './stage.js'

const behaviours: Behaviours = {
  census: {
    drives: ['near'],
    tick: self => self.set({ near: Object.fromEntries(self.avatars(50).map(({ name, props }) => [name, props])) })
  }
}

test("a behaviour reads each avatar's properties, its authority's own included", () => {
  const stage = new Stage(undefined, { objects: { behaviours } })
  const [ada, bo, cy] = stage.peers
  const id = stage.spawn(ada, { position: [1, 0, 1], behaviours: [{ type: 'census' }] })
  ada.overlay.setProps(ada.now, { team: 'red' })
  bo.overlay.setProps(bo.now, { team: 'blue' })
  stage.wait(2)
  expect(view(cy, id).props.near).toEqual({ 'Peer 0': { team: 'red' }, 'Peer 1': { team: 'blue' }, 'Peer 2': {} })
})

test('a peer without an avatar sees, keeps and runs objects, and nothing notices it', async () => {
  const stage = new Stage([[30, 0]], { objects: { behaviours, physics: await loadPhysics() } })
  const { sim, peers } = stage
  const [ada] = peers
  const host = sim.add([0, 0, 0], { hasAvatar: false })
  stage.wait(6)
  const census = stage.spawn(ada, { position: [0, 0, 1], behaviours: [{ type: 'census' }] })
  const trigger = stage.spawn(ada, { position: [0, 0, 0], behaviours: [{ type: 'trigger' }, { type: 'seat' }] })
  const wall = stage.spawn(ada, { position: [0, 1, 3], size: [6, 2, 1], body: 'fixed' })
  const crate = stage.spawn(ada, { position: [0, 0.5, 6], body: 'dynamic' })
  host.world.tell(host.now, trigger, 'sit')
  stage.wait(5)
  expect(stage.runners(census)).toEqual([host.id])
  expect(view(ada, census).props.near).toEqual({ 'Peer 0': {} })
  expect([sim.look(ada), sim.look(host).map(({ id }) => id)]).toEqual([[], [ada.id]])
  expect(inSight(host)).toEqual([census, trigger, wall, crate].sort())

  stage.walk([host], [0, 9], 3)
  stage.wait(2)
  expectNear(host.overlay.self(host.now).position, [0, 0, 9])
  expectNear(view(ada, crate).position, [0, 0.5, 6], 0.05)
  expect([ada.events, host.world.riding]).toEqual([[], null])
})
